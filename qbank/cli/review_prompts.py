"""The conversation of `qbank review`."""

import sys
from collections.abc import Sequence
from fractions import Fraction

from rich.console import Console
from rich.padding import Padding
from rich.rule import Rule
from rich.text import Text

from qbank.errors import QbankError, printable
from qbank.exams.printing.paper import set_out
from qbank.grading.decisions.decision import AUTO, read_mark
from qbank.grading.results import AWAITING, MANUAL, PartResult
from qbank.grading.review import Review, ReviewItem
from qbank.render.terminal.convert import to_terminal
from qbank.render.terminal.plain import to_plain
from qbank.reports.case_wording import TYPED_REPLIES, choices_in_words, described, ignored
from qbank.reports.feedback import (
    VERDICTS,
    marks_of,
    options_markdown,
)
from qbank.reports.summary import one_line
from qbank.submissions.scanned import BLANK
from qbank.submissions.submission import IGNORE, Case
from qbank.tables.csv_out import printed

MOST_SHOWN = 8


class ReviewEnded(Exception):
    """The instructor has stopped, or the input has ended."""


class Prompts:
    def __init__(self, review: Review) -> None:
        self.review = review
        self.console = Console(markup=False, highlight=False, emoji=False)
        self.last_question = ""

    def say(self, text: str, style: str = "") -> None:
        self.console.print(Text(printable(text), style), soft_wrap=True)

    def ask(self, prompt: str) -> str:
        self.console.print(Text(prompt, "bold"), end=" ")
        line = sys.stdin.readline()
        if not sys.stdin.isatty():
            self.say(line.strip())
        if not line:
            raise ReviewEnded
        return line.strip()

    def choose(self, keys: str) -> str:
        """The reply to an offer of these keys, which is empty for a skip."""
        self.say(f"{keys}  s skip  q quit", "dim")
        reply = self.ask(">")
        if reply.lower() in ("q", "quit"):
            raise ReviewEnded
        return "" if reply.lower() in ("s", "skip") else reply

    def settle_submissions(self) -> None:
        """One decision may raise another, as when a matched file turns out to be a second."""
        seen: set[str] = set()
        while cases := [c for c in self.review.submissions() if c.fingerprint not in seen]:
            seen.add(cases[0].fingerprint)
            self.console.print(
                Rule(Text(f"Submission {len(seen)} of {len(seen) + len(cases) - 1}"))
            )
            self._settle(cases[0])

    def _settle(self, case: Case) -> None:
        self.say(case.why[0].upper() + case.why[1:], "yellow")
        # Letters, because a student's ID may itself be 1 or 2.
        choices = dict(zip("abcdefgh", case.choices, strict=False))
        for submission in () if case.kind == "conflict" else case.submissions[:MOST_SHOWN]:
            self.say(f"  {described(submission, case.submissions)}")
        for page in case.pages:
            self.say(f"  {page.source}: see {self.review.folder / page.picture}")
        words = choices_in_words(case, {each.id: each.name for each in self.review.work.roster})
        for letter, choice in choices.items():
            self.say(f"  {letter}  {words[choice]}")
        keys = ["a letter"] if choices else []
        if case.kind in TYPED_REPLIES:
            keys.append(TYPED_REPLIES[case.kind])
        if case.kind == "stray":
            keys = ["r PART VALUE read a part as this"]
        offer = f"{', or '.join(keys)}  i ignore {ignored(case)}".strip()
        extras = self.review.extras()
        if several := case in extras and len(extras) > 1:
            offer += f"  all ignore the {len(extras):,} such files of students who have a grade"
        while reply := self.choose(offer):
            try:
                key, rest = _first_word(reply)
                if case.kind == "stray" and key in ("r", "read"):
                    self._read_part(case.students[0], *_first_word(rest))
                    continue
                if several and reply.lower() == "all":
                    self.review.match(extras, IGNORE)
                elif case.kind == "repeated-page" and key in choices and rest:
                    self.review.match([case], f"{choices[key]} {rest}")
                else:
                    self.review.match([case], {**choices, "i": IGNORE}.get(reply.lower(), reply))
                self.say("Saved.", "green")
                return
            except QbankError as error:
                self.say(str(error), "red")

    def _read_part(self, student: str, part: str, reading: str) -> None:
        answers = self.review.answers(student, part) if reading else []
        if len(answers) != 1:
            raise QbankError("Name one part and its value, as in 'r 1a 0.783'.")
        self._tell(answers, self.review.decide(answers, reading=reading))

    def walk(self, groups: Sequence[Sequence[ReviewItem]]) -> None:
        waiting, done = list(reversed(groups)), 0
        if not groups:
            self.say("There are no answers to review.")
        while waiting:
            group = waiting.pop()
            title = f"Answer {done + 1} of {done + len(waiting) + 1} · part {group[0].label}"
            self.console.print(Rule(Text(title)))
            if self._decide(group, *self._show(group)):
                done += 1
            else:
                waiting += [[answer] for answer in reversed(group)]

    def _show(self, group: Sequence[ReviewItem]) -> tuple[PartResult, Fraction]:
        """Print the question and answer. Returns the result, and what its rubric adds up to."""
        answer = group[0]
        question = self.review.work.question(answer.script, answer.label)
        part = self.review.marked(answer)
        written = part.by_hand
        problem = set_out(question, solved=written)
        item = next(item for item in problem.parts if item.label == answer.label)
        asked = [f"**{problem.title}**", problem.text, f"**{item.label}** {item.part.prompt}"]
        asked += options_markdown(item.options)
        asked += ["**Model answer**", problem.solution] if written else []
        if (markdown := "\n\n".join(asked)) != self.last_question:
            self.console.print(to_terminal(markdown))
        else:
            self.say("(The same question as above.)", "dim")
        self.last_question = markdown
        self.say("")
        for other in group[:MOST_SHOWN]:
            student, marked = other.script.student, self.review.marked(other)
            key = "" if written or other.box else f"   key {marked.answer}"
            if key and marked.accepted not in ("", marked.answer):
                key += f" (accepted: {marked.accepted})"
            self.say(f"{one_line(student.id)}  {one_line(student.name)}{key}", "bold")
        if len(group) > MOST_SHOWN:
            self.say(f"and {len(group) - MOST_SHOWN:,} more")
        if box := answer.box:
            for picture in (box.picture, *box.continued):
                self.say(f"scanned: {self.review.folder / picture}")
            self.say(f"its page: {self.review.folder / box.page_picture}")
            self.say("read as:")
        else:
            self.say("typed:" if len(group) == 1 else f"all {len(group):,} typed:")
        typed = printable(part.typed) or "(nothing)"
        self.console.print(Padding.indent(Text(typed, "cyan"), 4))
        if answer.reason:
            self.say(answer.reason, "yellow")
        if part.status not in AWAITING and not part.unseen:
            self.say(f"Now: {_outcome(part)} {part.comment}")
        return part, question.rubric_marks

    def _decide(self, group: Sequence[ReviewItem], part: PartResult, rubric: Fraction) -> bool:
        """Ask for a decision. Returns False if the group is to be taken one by one."""
        keys = [f"m MARK [COMMENT] (out of {printed(part.max)})"]
        scaled = rubric not in (0, part.max)
        if scaled:
            keys.append(f"p POINTS [COMMENT] (out of the rubric's {printed(rubric)})")
        if not part.by_hand:
            keys.append("r VALUE read it as this")
        box = group[0].box
        suggestion = box.suggestion if box and box.state != "essay" else ""
        if suggestion:
            keys.append("y yes, that is what it says")
        if box:
            keys.append("b it is blank")
        if part.automatic_status not in AWAITING:
            keys.append("a automatic mark")
        if len(group) > 1:
            keys.append("e each in turn")
        while reply := self.choose("  ".join(keys)):
            key, rest = _first_word(reply)
            try:
                if key in ("e", "each") and len(group) > 1:
                    return False
                if key in ("m", "mark") and rest:
                    self.set_mark(group, *_first_word(rest))
                elif key in ("p", "points") and rest and scaled:
                    points, comment = _first_word(rest)
                    mark = read_mark(points.rstrip(",:;"), rubric) / rubric * part.max
                    self._tell(group, self.review.decide(group, mark=mark, comment=comment))
                elif key in ("r", "read") and rest:
                    self._tell(group, self.review.decide(group, reading=rest))
                elif key in ("y", "yes") and suggestion:
                    self._tell(group, self.review.decide(group, reading=suggestion))
                elif key in ("b", "blank") and box:
                    self._tell(group, self.review.decide(group, reading=BLANK))
                elif key in ("a", AUTO):
                    self.set_mark(group, AUTO, rest)
                else:
                    # A bare number could be a mark or a reading, and a guess could cost marks.
                    raise QbankError("Start with a key, as in 'm 1.5 Good method' or 'r 0.783'.")
                break
            except QbankError as error:
                self.say(str(error), "red")
        return True

    def set_mark(self, answers: Sequence[ReviewItem], text: str, comment: str) -> None:
        labels = list(dict.fromkeys(answer.label for answer in answers))
        if len(labels) != 1:
            among = f", such as {labels[0]}" if labels else " of this student's sheet"
            raise QbankError(f"A mark is for one part. Name one{among}.")
        mark: Fraction | None = None
        if text.lower() != AUTO:
            worth = self.review.work.worth(answers[0].script, labels[0])
            mark = read_mark(text.rstrip(",:;"), worth)
        self._tell(answers, self.review.decide(answers, mark=mark, comment=comment))

    def _tell(self, group: Sequence[ReviewItem], parts: Sequence[PartResult]) -> None:
        for answer, part in list(zip(group, parts, strict=True))[:MOST_SHOWN]:
            self.say(f"Saved. {one_line(answer.script.student.id)}: {_outcome(part)}", "green")


def _first_word(text: str) -> tuple[str, str]:
    first, _, rest = text.partition(" ")
    return first.lower(), rest.strip()


def _outcome(part: PartResult) -> str:
    status = part.status
    words = "your mark" if status == MANUAL else VERDICTS[status].lower()
    why = to_plain(part.why) if status == "wrong" else ""
    return f"{marks_of([part])}, {words}. {why}".strip()
