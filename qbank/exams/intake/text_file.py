"""One student's answers as lines of text, such as `1a: 0.74`."""

import html
import re
import textwrap
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from string import ascii_lowercase

from qbank.exams.intake.entries import DETAIL, DETAILS
from qbank.exams.intake.grid import tidy
from qbank.exams.intake.habits import undecorated, without_dashes
from qbank.exams.intake.headers import IDS, NAMES, Labels, Role, role_of
from qbank.exams.intake.own_file import Reader, Result
from qbank.exams.intake.submission import Origin

_LATE_DETAILS = (*IDS, Role.NAME, Role.SHEET, Role.TIME)  # `First: ...` may be part of an essay
_AFTER_AN_ESSAY = (Role.STUDENT, Role.SHEET, Role.TIME)  # so may `Name: max_depth`
# What may stand between a label and its answer. A dash needs a space, or it is a minus sign.
_SEPARATOR = re.compile(r"(?:\s*\([^()]*\)(?=\s*:))?(?:\.|\s*\))?(?:\s*[:=：]|\s*[-–—]\s|\t)?")
_AFTER_A_PROMPT = re.compile(r"#.*?\([^()]*\)[\s:=]*(\S.*(?<!\)))")
_HEADING = re.compile(r"#\D{1,30}(\d{1,3})\.(?!\d)")
_NUMBERED = re.compile(r"(\d{1,3})([.)]) ")
_CHOSEN = re.compile(r"(?i)(?:q[a-z]*[. ]*)?(\d{1,3})([.) ]*)(\([a-z]\)(?:[ ,&]+\([a-z]\))*)\.?")


@dataclass
class _Entry:
    key: str
    lines: list[str]
    is_answer: bool = True
    opening: str = ""
    """The line that began it."""
    otherwise: str = ""
    """The answer, if no other follows."""
    comments: list[int] = field(default_factory=list)
    """The numbers of the last lines, if each is empty or starts with `#`."""


class _Lines:
    def __init__(self, text: str, labels: Labels) -> None:
        lines = textwrap.dedent(text.replace("\xa0", " ")).rstrip().split("\n")
        self.lines, self.labels = without_dashes(lines, labels), labels
        self.entries = [_Entry("", [], is_answer=False)]
        self.answered: set[str] = set()
        self.whose: list[Role] = []  # the ways in which the file has named a student, in order
        self.comments: list[int] = []
        self.empty: list[int] = []
        self.unused: list[int] = []
        # For each line, the next part that is plainly labelled after it.
        self.following = [""] * (len(lines) + 1)
        for at in reversed(range(len(lines))):
            found = _answer_line(self.lines[at], labels, labels.known)
            self.following[at] = found[0] if found else self.following[at + 1]
        for number, line in enumerate(self.lines, 1):
            self._take(number, line)
        for entry in self.entries:
            self._drop_headings(entry)

    def _take(self, number: int, line: str) -> None:
        last = self.entries[-1]
        in_essay = last.key in self.labels.written
        # An essay's own bullets hide no label, unless its label had one too.
        is_bare = in_essay and undecorated(last.opening, self.labels) == last.opening
        plain = tidy(line if is_bare else undecorated(line, self.labels))
        if in_essay and (not plain or line.startswith("#")):
            last.lines.append(plain)
            last.comments.append(number)
        elif last.is_answer and (not plain or line.startswith(("  ", "\t"))):
            self._go_on(line.removeprefix("  ").rstrip())
        elif not plain:
            self.empty.append(number)
        elif plain.startswith("#") and not in_essay:
            self.comments.append(number)
        elif (detail := DETAIL.fullmatch(plain)) and role_of(detail[1]) in self._details(number):
            self.entries.append(_Entry(detail[1], [detail[2]], is_answer=False))
            role = role_of(detail[1])
            if role and role in (*IDS, *NAMES) and role not in self.whose and detail[2].strip():
                self.whose.append(role)
            self.answered = set()
        elif in_essay and _is_a_point(plain, last):
            self._go_on(plain)
        elif answers := self._answers(plain):
            answers[0].opening = line
            self.entries += answers
            self.answered.update(one.key for one in answers)
        elif last.is_answer:
            self._go_on(plain)
        else:
            self.unused.append(number)

    def _go_on(self, text: str) -> None:
        self.entries[-1].lines.append(text)
        self.entries[-1].comments.clear()

    def _details(self, number: int) -> tuple[Role, ...]:
        """Those that this line may give."""
        last = self.entries[-1]
        if not last.is_answer:
            return DETAILS
        same_student = self.following[number] not in self.answered
        if last.key not in self.labels.written or not self.whose or not same_student:
            return _LATE_DETAILS
        # What opened the file opens another student's answers, and a missing ID may come last.
        return (*_AFTER_AN_ESSAY, self.whose[0], *(IDS if set(IDS).isdisjoint(self.whose) else ()))

    def _answers(self, line: str) -> list[_Entry]:
        last, labels = self.entries[-1], self.labels
        if last.is_answer and (lettered := _lettered_line(line, labels, last.key, last.lines)):
            return [_Entry(lettered[0], [lettered[1]])]
        chosen = _CHOSEN.fullmatch(line)
        if chosen and len(parts := labels.by_question.get(chosen[1], [])) == 1:
            if chosen[3].lower() != "(a)":
                return [_Entry(parts[0], [chosen[3]])]
            # `2. (a)` is a choice, unless it heads an answer on the next line.
            return [_Entry(parts[0], [""], otherwise=chosen[3] * bool(chosen[2]))]
        found = _answer_line(line, labels, self.answered)
        pairs = _side_by_side(*found, labels) if found else ()
        return [_Entry(label, [typed]) for label, typed in pairs]

    def misplaced(self) -> Iterator[tuple[str, str]]:
        """What may be an unanswered part's answer, with where it was found."""
        labelled = {entry.key for entry in self.entries}
        filled = {one.key for one in self.entries if one.otherwise or "".join(one.lines).strip()}
        for entry in self.entries:
            for above, line in pairwise(map(str.strip, entry.lines)):
                bare = undecorated(line, self.labels)
                label, typed = _answer_line(bare, self.labels, set()) or ("", "")
                in_a_list = above and _NUMBERED.match(line)
                if label in self.labels.known and label not in labelled and not in_a_list:
                    yield f"{label} inside {entry.key}", typed.strip()
        for above, line in pairwise(self.lines):
            if typed_there := len(above) < 500 and _AFTER_A_PROMPT.fullmatch(above.strip()):
                label, _ = _answer_line(line, self.labels, set()) or ("", "")
                if label and label not in filled:
                    yield f"the comment above {label}", typed_there[1]

    def _drop_headings(self, essay: _Entry) -> None:
        """The comments that the blank file has over a later question are no part of an essay."""
        for at in range(-len(essay.comments), 0):
            heading = _HEADING.match(essay.lines[at])
            if heading and int(heading[1]) > int(essay.key.rstrip(ascii_lowercase)):
                self.comments += [n for n in essay.comments[at:] if self.lines[n - 1].strip()]
                del essay.lines[at:]
                return


def read_text(text: str, labels: Labels, origin: Origin) -> Result:
    found = _Lines(text, labels)
    reader = Reader(labels, unused=found.unused)
    for entry in found.entries[1:]:
        reader.add(entry.key, tidy("\n".join(entry.lines)) or entry.otherwise)
    if len(reader.students) == 1:
        reader.students[0].typed += found.misplaced()
    read = len(found.lines) - len(found.comments) - len(found.empty)
    return reader.result(origin, read, comment=found.comments, empty=found.empty)


def read_online_text(page: str, labels: Labels, origin: Origin) -> Result:
    """What a student pasted into an LMS's text box, which comes down as a web page."""
    lines = re.sub(r"(?i)<br[^<>]*>\n?|</(p|div|li|h\d|title)>\s*", "\n", page)
    return read_text(html.unescape(re.sub(r"<[^<>]*>", "", lines)), labels, origin)


def _is_a_point(line: str, essay: _Entry) -> bool:
    """`2) ...` under `1) ...` goes on with a list, unless that is how the parts are labelled."""
    point, label = _NUMBERED.match(line), _NUMBERED.match(essay.opening)
    if not point or (label and label[2] == point[2]):
        return False
    before = f"{int(point[1]) - 1}{point[2]} "
    return point[1] == "1" or any(above.lstrip().startswith(before) for above in essay.lines[-50:])


def _answer_line(line: str, labels: Labels, answered: Container[str]) -> tuple[str, str] | None:
    """The label and answer, unless the line is more of the last answer, as `2x = 4` may be."""
    line = re.sub(r"^(\d+[.)])([A-Z])$", r"\1 \2", line)  # `3.B` is a choice, not part 3b
    label, rest = labels.opening(line) or ("", line)
    separator = _SEPARATOR.match(rest)
    mark = separator[0].strip(" ") if separator else ""
    written = line[: len(line) - len(rest)]
    if not label:
        return None
    if written.isdigit():  # a bare number may as well be a value, or a point in a list
        is_label = mark.endswith(":") or (
            label in labels.known
            and label not in answered
            and bool(mark and rest[1:].strip())
            and not mark.endswith(("-", "–", "—"))
        )
    elif label in labels.known:
        is_label = bool(mark) or not rest or rest[0] == " "
    else:
        is_label = mark.endswith((":", ")", ".")) or not line[0].isdigit() or written[-1] == ")"
    return (label, rest[separator.end() if separator else 0 :]) if is_label else None


def _lettered_line(
    line: str, labels: Labels, above: str, typed: list[str]
) -> tuple[str, str] | None:
    """`a) 0.74` under the heading `Q1`, or `b) 0.78` under the answer to 1a."""
    found = re.fullmatch(r"\(?([a-z])[).:] *(.*)", line)
    parts = labels.by_question.get(above.rstrip(ascii_lowercase), [])
    at = parts.index(above) + 1 if above in parts else 0
    # Under a label with nothing after it, `b) slight` is that part's answer.
    if found and at < len(parts) and parts[at].endswith(found[1]) and any(typed) == bool(at):
        return parts[at], found[2]
    return None


def _side_by_side(label: str, text: str, labels: Labels) -> Iterator[tuple[str, str]]:
    """`1a: 0.74, 1b: 0.78`. Only a short answer ends at the next label, as an essay may cite it."""
    later = labels.all[labels.all.index(label) + 1 :] if label in labels.known else ()
    for following in later if ":" in text else ():
        found = re.match(rf"(?i)(.{{0,30}}?)[,;\s]\s*{following} ?:", text)
        if not found:
            break
        yield label, found[1].rstrip(",; ")
        label, text = following, text[found.end() :]
    yield label, text
