"""Questions about whole papers and pages, as the desk's page is given them."""

from collections.abc import Mapping

from msgspec import Struct

from qbank.errors import printable
from qbank.reports.case_wording import TYPED_REPLIES, choices_in_words, described, ignored
from qbank.submissions.submission import IGNORE, Case

MOST_SHOWN = 12
ALL_EXTRAS = "ignore all"


class ScanPicture(Struct, frozen=True):
    source: str
    page: str
    id_box: str


class CaseCard(Struct, frozen=True):
    id: str
    kind: str
    why: str
    submissions: list[str]
    pictures: list[ScanPicture]
    choices: list[tuple[str, str]]
    """Each reply, with what it means."""
    suggested: bool
    """Whether the first choice is likely enough for Enter to take it."""
    typed_reply: str
    """What else may be typed, if anything."""
    found_by: str
    """For a missing page, the reply to a stray one after which this case no longer arises."""
    pile: str = "cases"
    open: bool = True


def case_card(case: Case, names: Mapping[str, str], extras: int) -> CaseCard:
    """`extras` counts the `Review.extras`, if this case is one of them."""
    pages = case.pages or tuple(page for each in case.submissions for page in each.pages)
    submissions = () if case.kind == "conflict" else case.submissions[:MOST_SHOWN]
    choices = {**choices_in_words(case, names), IGNORE: f"ignore {ignored(case)}"}
    if extras > 1:
        choices[ALL_EXTRAS] = f"ignore all {extras:,} such files of students who have a grade"
    return CaseCard(
        id=case.fingerprint,
        kind=case.kind,
        why=printable(case.why[0].upper() + case.why[1:]),
        submissions=[printable(described(each, case.submissions)) for each in submissions],
        pictures=[
            ScanPicture(printable(page.source), page.picture, page.id_picture) for page in pages
        ],
        choices=[(choice, printable(words)) for choice, words in choices.items()],
        suggested=case.kind == "unknown-id" and bool(case.students),
        typed_reply=TYPED_REPLIES.get(case.kind, ""),
        found_by=case.found_by,
    )
