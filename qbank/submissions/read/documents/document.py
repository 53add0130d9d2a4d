"""What each kind of document is turned into, and the submission that it then gives."""

from dataclasses import dataclass, replace

from qbank.submissions.read.own_file import NoAnswers, Reader, Result
from qbank.submissions.read.text_file import read_text
from qbank.submissions.submission import Origin, Submission
from qbank.tables import limits
from qbank.tables.headers import Labels
from qbank.tables.limits import check_limit

NO_ANSWERS = (
    "no typed answers were found in it. They need lines such as '1a: 0.74'. If it has answers, "
    "type them into a text file."
)


@dataclass(frozen=True)
class Document:
    text: str = ""
    """Lines to read as a typed file, where there are no `boxes`."""
    boxes: tuple[tuple[str, str], ...] = ()
    """The details and answers in one of qbank's own sheets."""
    unread: tuple[str, ...] = ()
    """Pictures, ink and anything else that a person must look at."""


def read_document(document: Document, labels: Labels, origin: Origin) -> Result:
    """A document with no answers is no blank paper, as they may be in a form that was not seen."""
    size = len(document.text) + sum(len(text) for _, text in document.boxes)
    check_limit(size, limits.MAX_STUDENT_FILE_BYTES, "characters")
    try:
        if document.boxes:
            reader = Reader(labels)
            for key, value in document.boxes:
                reader.add(key, value)
            found, account = reader.result(origin, len(document.boxes))
        else:
            found, account = read_text(document.text, labels, origin)
    except NoAnswers as error:
        raise _no_answers(error.whose) from error
    if not any(each.answers for each in found):
        raise _no_answers(found[0])
    return [replace(each, unplaced=(*each.unplaced, *document.unread)) for each in found], account


def _no_answers(details: Submission) -> NoAnswers:
    """An unread document's fingerprint depends on its bytes, and not on the details inside."""
    whose = Submission(details.origin)
    for id in filter(None, (*details.ids, details.sheet)):
        whose = whose.with_inferred(id)
    return NoAnswers(whose, NO_ANSWERS)
