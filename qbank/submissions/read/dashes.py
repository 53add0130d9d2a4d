"""Whether a dash after a label is punctuation or a minus sign, judged from the whole paper.

Where the student's other lines do not tell, the answer is given both ways, for a person to read.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from qbank.submissions.read.label_line import LabelLine

_UNSIGNED = re.compile(r"[\d.√]|\((?![A-Ha-h]\))|[a-z](?![^=]*=)\S*\d")
_SURELY_PUNCTUATION = re.compile(r"(?i). ?(?:[-–—−]|\(?(?:[a-h]|(?-i:[A-H]+))(?![\w^*/+]| ?[-+]))")
# A dash is the student's habit if it is on more than this many lines for each that lacks it.
_HABIT = 4


def with_signs(
    answers: Sequence[tuple[LabelLine, str]], *, dashed_details: bool = False
) -> Iterator[str]:
    """The text of each short answer. `dashed_details` says that the paper has `Name:- Asha`."""
    given = [(opening, text) for opening, text in answers if text]
    leading = [text for opening, text in given if _opens_with_dash(opening, text)]
    dashed = len(leading) + sum(_ends_in_dash(opening) for opening, _ in given)
    undashed = Counter(each.mark for each, text in given if not _opens_with_dash(each, text))
    leads_with_dashes = len(leading) > max(2, _HABIT * (len(given) - dashed)) or any(
        map(_SURELY_PUNCTUATION.match, leading)
    )
    uses_dashes = dashed_details or any(
        opening.mark == ":-" or (_ends_in_dash(opening) and not _UNSIGNED.match(text))
        for opening, text in given
    )
    for opening, text in answers:
        # `1a) -0.5` looks so like a negative number that only lines of its own form count.
        is_doubted = leads_with_dashes or (uses_dashes and not _is_set_apart(opening, ")."))
        if is_doubted and _opens_with_dash(opening, text):
            yield f"{text[1:].lstrip()} or {text}"
        elif _ends_in_dash(opening) and _UNSIGNED.match(text):
            # A dash may be a minus sign where the label would be complete without it.
            bare = opening.mark[:-1].strip()
            is_complete = undashed[bare] or (opening.written + bare).endswith((")", "."))
            is_habit = dashed > max(1, _HABIT * undashed[bare])
            yield f"{text} or -{text}" if is_complete and not is_habit else text
        else:
            yield text


def _opens_with_dash(opening: LabelLine, text: str) -> bool:
    """As in `1a:-0.74`, `1a -0.74` and `1a: - 0.74`, where the dash was left in the answer."""
    if _ends_in_dash(opening) or not re.match(r"[-–—]\s*\S", text):
        return False
    is_plainly_a_sign = _is_set_apart(opening, ":=\t") or (opening.mark and not opening.text)
    return text[1].isspace() or not is_plainly_a_sign


def _is_set_apart(opening: LabelLine, marks: str) -> bool:
    """Whether the label ends in one of these marks, and a space or tab parts it from the answer."""
    is_spaced = opening.text.startswith(" ") or opening.mark.endswith(("\t", "="))
    return is_spaced and opening.mark.endswith(tuple(marks))


def _ends_in_dash(opening: LabelLine) -> bool:
    """As in `1a - 0.74`, `1a:- 0.74` and `1a) - 0.74`, where the label's mark took the dash."""
    return bool(re.fullmatch(r"[.:) ]*[-–—]", opening.mark))
