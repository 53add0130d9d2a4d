"""A web page: the answer page as a browser saved it, or any other."""

import email
import email.policy
import html
import re

from qbank.submissions.read.documents.document import Document
from qbank.tables.grid import text_of
from qbank.tables.limits import UnreadableFile
from qbank.tables.web_text import plain_text

# A browser saves a page's elements, but not what was typed into them. So answers.js keeps the whole
# answer file in an attribute of the form.
_ANSWERS = re.compile(r'\sdata-answers="([^"]*)"')
_ANSWER_PAGE = re.compile(r'\sdata-store="qbank:')


def web_page(raw: bytes) -> Document:
    page = text_of(raw)
    if not _ANSWER_PAGE.search(page):
        pictures = ("it has a picture",) if re.search(r"(?i)<(img|svg|canvas)\b", page) else ()
        return Document(plain_text(page), unread=pictures)
    if answers := _ANSWERS.search(page):
        return Document(html.unescape(answers[1]))
    raise UnreadableFile(
        "it is the answer page without what was typed into it. The student's browser should still "
        "have the answers: ask them to open the page, and press the button at its foot."
    )


def web_archive(raw: bytes) -> Document:
    """A page that was saved as a single file, which has the form of an email."""
    try:
        parts = email.message_from_bytes(raw, policy=email.policy.default).walk()
        page = next(part for part in parts if part.get_content_type() == "text/html")
    except (StopIteration, RecursionError) as error:
        raise UnreadableFile("it holds no web page. Type its answers into a text file.") from error
    content = page.get_payload(decode=True)
    return web_page(content if isinstance(content, bytes) else b"")
