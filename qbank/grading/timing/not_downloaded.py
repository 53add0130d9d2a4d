"""Students wait, rather than being absent or late, if Moodle has work of theirs that we lack."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from qbank.submissions.match.cases import Cases
from qbank.submissions.match.directory import Directory
from qbank.submissions.submission import IGNORE, Case, Matching, Participant, fingerprint_of
from qbank.words import listed


def awaiting_download(
    matching: Matching, rows: Sequence[Participant], people: Directory, decisions: Mapping[str, str]
) -> Matching:
    """The matching, with one case for these rows of the worksheet."""
    whose = [(row, people.exactly(row.email) or people.named(row.name)) for row in rows]
    students = tuple(sorted({who for _, found in whose for who in found}))
    if not students:
        return matching
    lacking = [who for who in matching.absent if who in students]
    why = (
        f"Moodle's worksheet lists an upload by {listed(lacking or students, 12)} that may be in "
        "no zip, so the zip seems older. Download all submissions again, and grade them with the "
        "worksheet."
    )
    times = sorted((row.number, row.handed_in.text) for row in rows if row.handed_in)
    case = Case("not-downloaded", fingerprint_of("not-downloaded", times), why, (), students)
    cases = Cases(decisions)
    if cases.choice(case).lower() == IGNORE:
        return replace(matching, decided=(*matching.decided, case.fingerprint))
    cases.ask(case)
    return replace(
        matching,
        cases=(*matching.cases, *cases.open()),
        waiting=(*matching.waiting, *lacking),
        absent=tuple(who for who in matching.absent if who not in students),
    )
