"""How the terminal and the desk word a question about a submission, and its choices."""

from collections.abc import Mapping, Sequence

from qbank.reports.summary import one_line
from qbank.submissions.submission import (
    ACCEPT,
    AND_THE_REST,
    AS_BLANK,
    COMBINE,
    EACH,
    Case,
    Submission,
)

_CHOICES = {
    EACH: "mark each: they are different people's",
    ACCEPT: "mark it as it stands",
    COMBINE: "combine them: each part's last answer counts",
    AS_BLANK: "count its boxes as blank",
}
TYPED_REPLIES = {
    "unknown": "an ID or sheet code",
    "ambiguous": "an ID or sheet code",
    "disagreement": "an ID or sheet code",
    "unknown-id": "an ID",
    "stray-page": "'ID page N', or an ID alone for extra writing",
    "repeated-page": "'LETTER is ID' if that one is another student's",
    "late": "a number of days",
}
"""What settles each kind of case, besides its own choices."""


def choices_in_words(case: Case, names: Mapping[str, str]) -> dict[str, str]:
    """What each of the case's choices means. `names` are the students', by ID."""
    words = _CHOICES | {page.id: f"{page.source} counts" for page in case.pages}
    if case.pages:
        words[EACH] = "they are different people's: ask page by page"
    if case.kind == "conflict":
        words |= {each.fingerprint: described(each, case.submissions) for each in case.submissions}
        for each in case.submissions:
            rest = "with the parts that it leaves out taken from the rest"
            words[each.fingerprint + AND_THE_REST] = f"{one_line(str(each.origin), 200)}, {rest}"

    def meaning(choice: str) -> str:
        if choice in names:
            return f"{choice}  {one_line(names[choice])}"
        plain = choice if case.pages else choice.replace(" on ", ", marked against sheet ")
        return words.get(choice, plain)

    return {choice: meaning(choice) for choice in case.choices}


def ignored(case: Case) -> str:
    """What is left out if the case is ignored."""
    whole = "them all" if len(case.sources) > 1 else "it"
    if case.kind in ("late", "undated"):
        return "the lateness"
    if case.kind == "missing-page":
        return "it, and decide its parts one by one"
    if case.kind == "not-downloaded":
        return "what was not downloaded"
    return "the rest of that text" if case.kind == "stray" else whole


def described(submission: Submission, among: Sequence[Submission]) -> str:
    """A submission in a line, with any answers that tell it from the others."""
    labels = dict.fromkeys(label for other in among for label in other.answers)
    differing = [a for a in labels if len({other.answers.get(a) for other in among}) > 1]
    answers = "; ".join(f"{a}: {submission.answers.get(a, '-')}" for a in differing or labels)
    facts = (
        str(submission.origin),
        *submission.ids,
        submission.name,
        submission.sheet,
        submission.time.text if submission.time else "",
    )
    shown = one_line(" · ".join(filter(None, facts)), 200)
    return f"{shown}\n       {one_line(answers, 200)}" if answers else shown
