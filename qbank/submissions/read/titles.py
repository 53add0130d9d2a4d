"""Text in a student's file that could not be an answer, so that no person need look at it.

These patterns are narrow on purpose. A title that they miss costs the instructor a glance, but an
answer that they take for a title costs a student marks.
"""

import re

_LONGEST = 100  # characters
_GREETING = re.compile(
    r"(?i)(?:(?:hi|hello|dear|respected|good (?:morning|afternoon|evening))(?:,? [^\W\d]+\.?){0,3}"
    r"|(?:many )?thanks|thank you(?: (?:very|so) much)?(?:,? (?:sir|ma'?am|madam|professor))?"
    r"|(?:best|kind) (?:regards|wishes)|regards|(?:yours )?sincerely|sent from my \w+"
    r"|[-=_*~ ]{3,})[ ,.!]*"
)
_HEADING = re.compile(
    r"(?i)(?:date|course|subject|section|division|branch|department|semester|college|university"
    r"|instructor|teacher|professor|title|exam)(?: (?:code|name|title))? ?:.*"
    r"|format: qbank answers 2"
)
_NAMES_THE_PAPER = re.compile(
    r"(?i)\b(?:answers|answer (?:sheet|file)|solutions|exam(?:ination)?|mid-?(?:term|sem)|quiz"
    r"|(?:class|unit) test|assignment|homework|coursework|semester|university|college)\b"
)
_MAY_ANSWER = re.compile(
    r"\d[.,/]\d|[%=]|\b[A-H]\b|\b\d+[a-z]\b|\b[Qq]\d|:\W*\d"
    r"|(?i:\b(?:answers|solutions)(?:\W+\d|\s*:\s*\S| (?:are|were) (?!below|attached)\w))"
)
_DATE = re.compile(r"\b(?:\d\d?[./]\d\d?[./]\d{4}|\d{4}-\d\d-\d\d)\b")


def is_greeting(text: str) -> bool:
    """`Dear Dr Rao,`, `Thank you` or a ruled line."""
    return len(text) <= _LONGEST and bool(_GREETING.fullmatch(text))


def is_title(text: str, *, heads_the_file: bool = False) -> bool:
    """`My answers`, `CS 229 midterm` or `Course: ML`.

    Above the student's own details, a few words that name no paper are a title too.
    """
    if len(text) > _LONGEST:
        return False
    if is_greeting(text) or _HEADING.fullmatch(text):
        return True
    if _MAY_ANSWER.search(_DATE.sub("", text)):
        return False
    is_phrase = 1 < len(text.split()) <= 8 and text[0].isupper() and not re.search(r":|\.$", text)
    return bool(_NAMES_THE_PAPER.search(text)) or (heads_the_file and is_phrase)
