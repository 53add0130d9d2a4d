"""The questions that matching has for the instructor, and the answers that it has been given."""

from collections.abc import Mapping
from dataclasses import replace

from qbank.submissions.submission import IGNORE, Case, Note


class Cases:
    """Collects the open cases, the notes, and the decisions that applied."""

    def __init__(self, decisions: Mapping[str, str]) -> None:
        self._decisions = decisions
        self._open: dict[str, list[Case]] = {}
        self.notes: set[Note] = set()
        self.decided: set[str] = set()

    def trial(self) -> "Cases":
        """The same decisions, with cases and notes that are thrown away unless adopted."""
        return Cases(self._decisions)

    def adopt(self, trial: "Cases") -> None:
        for fingerprint, copies in trial._open.items():
            self._open.setdefault(fingerprint, []).extend(copies)
        self.notes |= trial.notes
        self.decided |= trial.decided

    def choice(self, case: Case) -> str:
        """What the instructor decided, or nothing."""
        return self._decisions.get(case.fingerprint, "").strip()

    def applied(self, case: Case, student: str, what: str) -> None:
        self.decided.add(case.fingerprint)
        self.note(student, f"as decided, {what}")

    def note(self, student: str, text: str, *, routine: bool = False) -> None:
        self.notes.add(Note(student, text, routine))

    def note_which_counts(self, student: str, text: str) -> None:
        self.notes.add(Note(student, text, of_resubmission=True))

    def ask(self, case: Case) -> bool:
        """Leave the case open and return True, unless the instructor chose to ignore it."""
        choice = self.choice(case)
        if choice.lower() == IGNORE:
            what = "the text that no part takes in " if case.kind == "stray" else ""
            whose = case.uploader or "".join(case.students[:1])
            student = "" if case.kind == "other-exam" else whose
            for source in case.sources:
                self.applied(case, student, f"ignored {what}{source}")
            return False
        if choice:
            case = replace(case, why=f"{case.why} The decision '{choice}' does not settle this.")
        self._open.setdefault(case.fingerprint, []).append(case)
        return True

    def is_open(self, case: Case) -> bool:
        return case.fingerprint in self._open

    def open(self) -> list[Case]:
        """Copies of one submission raise one case, which lists them all."""
        return [
            replace(copies[-1], submissions=tuple(s for case in copies for s in case.submissions))
            for copies in self._open.values()
        ]
