"""Whether a dash after a label is punctuation or a minus sign, judged from the whole paper.

Where the student's other lines do not tell, the answer is given both ways, for a person to read.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from qbank.submissions.read.label_line import LabelLine

_UNSIGNED = re.compile(r"[\d.(√]|[a-z](?![^=]*=)\S*\d")
_SPACED_DASH = re.compile(r"[-–—]\s")
# A dash is the student's habit if it is on more than this many lines for each that lacks it.
_HABIT = 4


def with_signs(
    answers: Sequence[tuple[LabelLine, str]], *, dashed_details: bool = False
) -> Iterator[str]:
    """The text of each short answer. `dashed_details` says that the paper has `Name:- Asha`."""
    openings = [opening for opening, text in answers if text]
    leading = sum(_opens_with_dash(opening, text) for opening, text in answers)
    joins_dashes = (
        dashed_details
        or 2 < leading == len(openings)
        or any(opening.mark == ":-" for opening in openings)
        or any(opening.mark == "-" and opening.text.isalpha() for opening in openings)
    )
    dashed = leading + sum(map(_ends_in_dash, openings))
    undashed = Counter(opening.mark for opening, text in answers if _UNSIGNED.match(text))
    for opening, text in answers:
        if joins_dashes and _opens_with_dash(opening, text):
            yield f"{text[1:].lstrip()} or {text}"
        elif _ends_in_dash(opening) and _UNSIGNED.match(text):
            # A dash may be a minus sign where the label would be complete without it.
            bare = opening.mark[:-1].strip()
            is_complete = undashed[bare] or bare or opening.written.endswith(")")
            is_habit = dashed > max(1, _HABIT * undashed[bare])
            yield f"{text} or -{text}" if is_complete and not is_habit else text
        else:
            yield text


def _opens_with_dash(opening: LabelLine, text: str) -> bool:
    """As in `1a:-0.74`, `1a -0.74` and `1a: - 0.74`, where the dash was left in the answer."""
    gap = {":": "", ")": "", "": " "}.get(opening.mark)
    touches = gap is not None and re.match(rf"{gap}[-–—]\S", opening.text)
    return bool(touches or (_SPACED_DASH.match(text) and not _ends_in_dash(opening)))


def _ends_in_dash(opening: LabelLine) -> bool:
    """As in `1a - 0.74` and `1a) - 0.74`, where the dash was taken as part of the label's mark."""
    return bool(re.fullmatch(r"[.) ]*[-–—]", opening.mark))
