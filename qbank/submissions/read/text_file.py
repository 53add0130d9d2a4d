"""One student's answers as lines of text, such as `1a: 0.74`.

A file that the HTML page saved is read literally:

    saved file = "format: qbank answers 2", details, answers
    detail     = ("student" | "sheet" | "name" | "saved") ": " text
    answer     = label ": " text, then any lines that are indented by two spaces

Any other file was typed, as is a saved one that no longer has that shape. Each line of a typed
file is the first of these that fits:

    more       an indented or empty line under an answer
    comment    `# ...`
    detail     `student: S001`, `Roll No: 7`... A second student's opens another paper.
    answer     a label in any form that `label_line` knows, and text: `1a: 0.74`, `Q1(a) 0.74`,
               `b) 0.78` under 1a. Short answers may stand side by side, `1a: 0.74, 1b: 0.78`,
               unless the later part has a line of its own.
    greeting   `Thank you`, under a finished answer
    more       any other line under an answer
    title      what `titles` is sure is no answer
    unplaced   anything else. A person must look at it.

An essay takes every line, until one comes that can only be something else:

    a label    of a part that has no other line, if it stands alone, or before a mere value, or is
               punctuated as labels are. The next point of a numbered list is never a label.
    a detail   that the paper lacks and that has the look of an ID, code or time, with no prose
               after it; or the details of another student, after which the labels start again.

It then gives back the comments that the blank answer file has above the next label.

A line that an answer took, but that may have been meant as something else, stays in the answer and
is also shown to a person: as a stray if its part has no line, and otherwise as unplaced.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from string import ascii_lowercase

from qbank.submissions.read.dashes import with_signs
from qbank.submissions.read.entries import DETAILS, Detail, detail_of, looks_genuine
from qbank.submissions.read.label_line import (
    LabelLine,
    after_label,
    is_value,
    label_line,
    undecorated,
)
from qbank.submissions.read.own_file import Reader, Result
from qbank.submissions.read.titles import is_greeting
from qbank.submissions.submission import Origin
from qbank.tables.grid import tidy
from qbank.tables.headers import IDS, WHO, Labels, Role, fold

_FORMAT = "format: qbank answers 2"
_SAVED_DETAILS = ("student", "sheet", "name", "saved")
_LATE_DETAILS = (*IDS, Role.NAME, Role.SHEET, Role.TIME)  # `First: ...` may be part of an answer
_SHORT_LABEL = re.compile(r"\(?(?:[a-z]\)? ?\(?)?(?:[a-z]|[ivx]+)[).:]")
_LETTER = re.compile(r"(\(?([a-z]))[).:].*")
_MARK_IN_A_LINE = re.compile(r"[:)=]")
_OPENS_A_LABEL = re.compile(r"(?i)[(*]*(?:q[a-z]*[. ]*)?\d{1,3}[.) (]*[a-z](?![a-z])")
_GAP = re.compile(r"[,;\s]\s*")
_LONGEST_BESIDE = 30  # characters in an answer that another may follow on its line
_POINT = re.compile(r"\s*(\d{1,3})([.):])\s")
_NAMED_VALUE = re.compile(r"[^\W\d][^:]{0,40}:(.*)")
_AFTER_A_PROMPT = re.compile(r"#.*?\([^()]*\)[\s:=]*(\S.*(?<!\)))")
_QUESTION_HEADING = re.compile(r"#(\D{1,30})(\d{1,3}[a-z]?)\.(?!\d)")


def read_text(text: str, labels: Labels, origin: Origin) -> Result:
    lines = textwrap.dedent(text.replace("\xa0", " ")).rstrip().split("\n")
    reader = Reader(labels)
    if entries := _saved_entries(lines, labels):
        for key, value in entries:
            reader.add(key, value)
    else:
        _TypedFile(lines, labels).read_into(reader)
    return reader.result(origin, len(lines))


def _saved_entries(lines: list[str], labels: Labels) -> list[tuple[str, str]] | None:
    """The details and answers, or None unless the file is just as the page saves it."""
    if lines[0].rstrip() != _FORMAT:
        return None
    entries: dict[str, list[str]] = {}
    last = ""
    for line in lines[1:]:
        key, colon, text = line.partition(":")
        expected = key in labels.known or (key in _SAVED_DETAILS and last not in labels.known)
        if last in labels.known and (line.startswith("  ") or not line):
            entries[last].append(line[2:].rstrip())
        elif colon and expected and key not in entries:
            entries[key], last = [text.rstrip()], key
        else:
            return None
    return [(key, tidy("\n".join(typed))) for key, typed in entries.items()]


@dataclass
class _Line:
    number: int
    raw: str
    text: str
    detail: Detail | None
    opening: LabelLine | None
    following: "_Line | None" = None
    """The next line that is not empty, a comment or a detail."""
    label_recurs: bool = False
    """Whether a later line has the same label, before another essay or student begins."""
    is_point: bool = False
    """Whether it goes on with a numbered list in an essay."""

    @property
    def is_indented(self) -> bool:
        return self.raw.startswith(("  ", "\t"))

    @property
    def is_comment(self) -> bool:
        return self.text.startswith("#")

    @property
    def plain_label(self) -> str:
        """The label, if it is punctuated as one and is no bare number."""
        opening = self.opening
        if opening and opening.mark and not opening.is_number and not self.is_indented:
            return opening.label
        return ""


@dataclass
class _Answer:
    opening: LabelLine
    more: list[_Line] = field(default_factory=list)
    last_points: dict[str, int] = field(default_factory=dict)
    """The number that a list has reached, by the mark that follows its numbers."""

    @property
    def text(self) -> str:
        more = (line.raw.removeprefix("  ").rstrip() for line in self.more)
        return tidy("\n".join([self.opening.text, *more])) or self.opening.otherwise

    @property
    def has_begun(self) -> bool:
        return bool(self.opening.text.strip()) or any(line.text for line in reversed(self.more))

    def count_point(self, text: str) -> bool:
        """Whether `text` starts a numbered list or is its next point, which is then counted."""
        point = _POINT.match(text)
        if not point or int(point[1]) not in (1, self.last_points.get(point[2], 0) + 1):
            return False
        self.last_points[point[2]] = int(point[1])
        return True


@dataclass
class _Paper:
    """The lines of one student."""

    details: list[Detail] = field(default_factory=list)
    given: dict[Role, str] = field(default_factory=dict)
    answers: list[_Answer] = field(default_factory=list)
    labelled: set[str] = field(default_factory=set)
    comments: list[_Line] = field(default_factory=list)
    loose: list[_Line] = field(default_factory=list)
    first_detail: int = 0
    first_answer: int = 0

    def contradicts(self, detail: Detail) -> bool:
        known = self.given.get(detail.role)
        return detail.role in WHO and known is not None and fold(known) != fold(detail.value)


class _TypedFile:
    def __init__(self, lines: list[str], labels: Labels) -> None:
        self.labels = labels
        self.lines = [self._parse(number, raw) for number, raw in enumerate(lines, 1)]
        self.plainly_labelled = {line.plain_label for line in self.lines}
        self.papers = [_Paper()]
        self.current: _Answer | None = None
        self.empty: list[int] = []
        self._look_ahead()
        for line in self.lines:
            self._take(line)

    def _parse(self, number: int, raw: str) -> _Line:
        text = tidy(raw)
        detail = detail_of(undecorated(text, self.labels))
        return _Line(number, raw, text, detail, label_line(text, self.labels))

    def _look_ahead(self) -> None:
        following = None
        ahead: set[str] = set()
        for line in reversed(self.lines):
            line.following = following
            line.label_recurs = bool(line.opening and line.opening.label in ahead)
            if line.plain_label in self.labels.written or _names_a_student(line):
                ahead = set()
            ahead.add(line.plain_label)
            if line.text and not line.is_comment and not line.detail:
                following = line

    # Deciding what each line is.

    def _take(self, line: _Line) -> None:
        answer, paper = self.current, self.papers[-1]
        if answer and (line.is_indented or not line.text):
            answer.count_point(line.text)
            answer.more.append(line)
        elif answer and answer.opening.label in self.labels.written:
            self._take_in_essay(line, answer)
        elif not line.text:
            self.empty.append(line.number)
        elif line.is_comment:
            paper.comments.append(line)
        elif line.detail and line.detail.role in (_LATE_DETAILS if answer else DETAILS):
            self._add_detail(line, line.detail)
        elif (opening := self._opening(line)) and self._may_be_label(opening):
            self._add_answers(line, opening)
        elif answer and not (answer.has_begun and is_greeting(line.text)):
            answer.more.append(line)
        else:
            paper.loose.append(line)
            self.current = None

    def _take_in_essay(self, line: _Line, essay: _Answer) -> None:
        line.is_point = essay.count_point(line.text)
        if line.detail and self._detail_ends_essay(line, line.detail):
            self._add_detail(line, line.detail)
        elif (opening := self._opening(line)) and self._label_ends_essay(line, opening, essay):
            self._give_back_comments(essay, opening.label)
            self._add_answers(line, opening)
        else:
            line.opening = self._opening(line)
            essay.more.append(line)

    def _opening(self, line: _Line) -> LabelLine | None:
        """The line's label, which may be `a)` under the heading `Q1`, or `b)` under 1a."""
        above, letter = self.current, _LETTER.fullmatch(line.text)
        if above and (opening := self._in_sub_question(line, above)):
            return opening
        if not above or not letter or (line.opening and line.opening.decorated):
            return line.opening
        label = above.opening.label
        parts = self.labels.by_question.get(_question(label), [])
        at = parts.index(label) + 1 if label in parts else 0
        # Under a label with nothing after it, `b) slight` is that part's answer.
        if at < len(parts) and parts[at].endswith(letter[2]) and above.has_begun == bool(at):
            return after_label(parts[at], letter[1], line.text[letter.end(1) :])
        return line.opening

    def _in_sub_question(self, line: _Line, above: _Answer) -> LabelLine | None:
        """A later label of the same question without its start: `(b)`, `b(ii)` or just `(ii)`."""
        label, labels = above.opening.label, self.labels
        if not (labels.by_sub and _SHORT_LABEL.match(line.text)):
            return None
        number, sub = _question(label), label.partition("(")[0]
        parts = labels.by_question.get(number, [])
        later = parts[parts.index(label) + 1 :] if label in parts else parts
        for start in (sub, number) if sub in labels.by_sub else (number,):
            found = label_line(f"{start} {line.text}", labels)
            is_sub = found and found.label != sub and f"{found.label}(i)" in later
            if found and (found.label in later or is_sub):
                written = found.written.removeprefix(start).strip()
                return replace(found, written=written, mark=found.mark or ")")
        return None

    def _may_be_label(self, opening: LabelLine) -> bool:
        """False for what is more of the last answer, as `2x = 4` and `3 folds` are."""
        known = opening.label in self.labels.known or opening.label in self.labels.by_sub
        mark = opening.mark
        if opening.is_number:
            is_new = known and opening.label not in self.papers[-1].labelled
            is_marked = not mark.endswith(("-", "–", "—")) if mark else self._is_next(opening)
            return ":" in mark or (is_new and is_marked and bool(opening.text.strip()))
        if known:
            return bool(mark) or opening.text[:1] in ("", " ")
        is_closed = ":" in mark or (opening.written + mark).endswith((")", "."))
        return is_closed or not opening.written[0].isdigit()

    def _is_next(self, opening: LabelLine) -> bool:
        """Whether `4 C` follows `3c 0.28`, in a paper that puts only a space after its labels."""
        above, order = self.current, self.labels.all
        if not above or above.opening.mark or not above.has_begun or opening.text[:1] != " ":
            return False
        if above.opening.label in self.labels.written or above.opening.label not in order:
            return False
        at = order.index(above.opening.label) + 1
        return (
            list(order[at : at + 1]) == [opening.label]
            and opening.label not in self.plainly_labelled
        )

    def _label_ends_essay(self, line: _Line, opening: LabelLine, essay: _Answer) -> bool:
        if line.is_point or line.label_recurs or not self._may_be_label(opening):
            return False
        if not self._lacks_a_line(opening.label, self.papers[-1]):
            return False
        if not opening.text.strip():
            return True
        if opening.label not in self.labels.known:
            return False
        same_style = opening.style == essay.opening.style
        if is_value(opening.text):
            return same_style or opening.mark.endswith((":", ":-", ")", "."))
        if opening.mark == ":" and opening.written.lower() == opening.label:
            return same_style or not opening.decorated
        if self.labels.heading_of(opening.label) == self.labels.heading_of(essay.opening.label):
            # A pool gave some sheets an essay here and others several parts, so `b) ...` may be
            # either. It is a part if what stands above it is no essay.
            return len(essay.more) < 3 and is_value(essay.text)
        return same_style and bool(opening.mark)

    def _detail_ends_essay(self, line: _Line, detail: Detail) -> bool:
        paper, following = self.papers[-1], line.following
        label = following.opening.label if following and following.opening else None
        if paper.contradicts(detail):
            opened_the_paper = detail.role is paper.details[0].role
            return label in paper.labelled and (opened_the_paper or looks_genuine(detail))
        no_prose_follows = not following or following.plain_label in self.labels.known
        is_missing = paper.given.keys().isdisjoint(IDS if detail.role in IDS else [detail.role])
        return no_prose_follows and is_missing and looks_genuine(detail)

    def _lacks_a_line(self, label: str, paper: _Paper) -> bool:
        """Whether the exam has this part, or question, and the paper has not labelled it."""
        parts = self.labels.parts_of(label)
        return bool(parts) and paper.labelled.isdisjoint(parts)

    def _give_back_comments(self, essay: _Answer, next_label: str) -> None:
        """The blank file has a heading and a prompt above a question, and a prompt above a part."""
        start = len(essay.more)
        while start and _is_comment_or_empty(essay.more[start - 1]):
            start -= 1
        question = self.labels.heading_of(next_label)
        if question != self.labels.heading_of(essay.opening.label):
            headings = [
                at
                for at in range(start, len(essay.more))
                if _heads(question, essay.more[at : at + 2])
            ]
            # The blank file's own heading has an empty line above it.
            spaced = [at for at in headings if at and not essay.more[at - 1].text]
            start = (spaced or headings or [len(essay.more)])[-1]
        self.papers[-1].comments += [line for line in essay.more[start:] if line.text]
        del essay.more[start:]

    def _add_detail(self, line: _Line, detail: Detail) -> None:
        if self.papers[-1].answers and self.papers[-1].contradicts(detail):
            self.papers.append(_Paper())
        paper = self.papers[-1]
        paper.details.append(detail)
        paper.first_detail = paper.first_detail or line.number
        if detail.value:
            paper.given.setdefault(detail.role, detail.value)
        self.current = None

    def _add_answers(self, line: _Line, opening: LabelLine) -> None:
        paper = self.papers[-1]
        paper.first_answer = paper.first_answer or line.number
        for piece in self._side_by_side(opening):
            self.current = _Answer(piece)
            self.current.count_point(piece.text)
            paper.answers.append(self.current)
            paper.labelled.add(piece.label)

    def _side_by_side(self, opening: LabelLine) -> Iterator[LabelLine]:
        """`1a: 0.74, 1b: 0.78` as two answers, but `1a: see 1b: 0.78` as one."""
        labels = self.labels
        if _MARK_IN_A_LINE.search(opening.text) and opening.label in labels.known:
            for label in labels.all[labels.all.index(opening.label) + 1 :]:
                found = self._next_on_the_line(opening, label)
                if not found or label in self.plainly_labelled:
                    break
                text, separator, following = found
                is_listed = separator in ",;\t" and opening.label not in labels.written
                if text.strip() and not is_value(text) and not is_listed:
                    break
                yield replace(opening, text=text.rstrip(",; "))
                opening = following
        yield opening

    def _next_on_the_line(
        self, opening: LabelLine, label: str
    ) -> tuple[str, str, LabelLine] | None:
        """An answer, a separator and this label. After `1a)`, that may be `1b)` or just `b)`."""
        is_essay = opening.label in self.labels.written
        is_bracketed = (opening.written + opening.mark).endswith(")") and not is_essay
        question = _question(label)
        for gap in _GAP.finditer(opening.text):
            text, rest = opening.text[: gap.start()], opening.text[gap.end() :]
            if len(text) > _LONGEST_BESIDE:
                break
            # Among letters, `b)` may be an option.
            may_be_short = question == _question(opening.label) and not is_essay
            if may_be_short and re.search(r"\d", text) and _LETTER.fullmatch(rest):
                rest = question + rest
            found = label_line(rest, self.labels)
            if not found or found.label != label or found.is_number:
                continue
            if " " in found.written and " " not in opening.written:
                continue  # In `(a) 2 (b) 5`, the 2 is an answer.
            is_marked = found.mark == ":" or (
                found.mark == opening.mark and found.mark and not is_essay
            )
            is_closed = is_bracketed and (found.written + found.mark).endswith(")")
            if (is_marked or is_closed) and text.count("(") <= text.count(")"):
                return text, gap[0][0], found
        return None

    # Handing over what was found, with the doubts.

    def read_into(self, reader: Reader) -> None:
        reader.skipped["empty"] = self.empty
        for at, paper in enumerate(self.papers):
            if at:
                reader.next_student()
            for detail in paper.details:
                reader.add(detail.heading, detail.value)
            for label, text in self._answers(paper):
                reader.add_answer(label, text)
            for line in paper.loose:
                reader.leave(
                    "line",
                    line.number,
                    line.text,
                    above_answers=not 0 < paper.first_answer < line.number,
                    above_details=line.number < paper.first_detail,
                )
            for answer in paper.answers:
                self._report_doubts(answer, paper, reader)
            self._report_comments(paper, reader)

    def _answers(self, paper: _Paper) -> Iterator[tuple[str, str]]:
        answers = [(answer.opening, answer.text) for answer in paper.answers]
        short = [each for each in answers if each[0].label not in self.labels.written]
        signed = with_signs(short, dashed_details=any(detail.dashed for detail in paper.details))
        for opening, text in answers:
            yield opening.label, text if opening.label in self.labels.written else next(signed)

    def _report_doubts(self, answer: _Answer, paper: _Paper, reader: Reader) -> None:
        own = answer.opening
        for found in () if own.label in self.labels.written else self._labels_inside(own.text):
            if self._lacks_a_line(found.label, paper):
                reader.add_answer(f"{found.label} inside {own.label}", found.text.strip())
        for line in answer.more:
            opening = line.opening
            if opening and self._lacks_a_line(opening.label, paper):
                spaced = not self.lines[line.number - 2].text
                # Under a short answer, `6 It overfits` is likelier another answer than more of it.
                is_short = answer.opening.label not in self.labels.written and not line.is_indented
                is_apart = is_short and not opening.mark and opening.text[:1] == " "
                if is_apart or _may_answer_its_part(line, opening, answer, spaced):
                    place = f"{opening.label} inside {answer.opening.label}"
                    reader.add_answer(place, opening.text.strip() or line.text)
            elif not line.is_indented and self._is_doubtful(line, answer, paper):
                reader.show(f"line {line.number}: {line.text}")

    def _labels_inside(self, text: str) -> Iterator[LabelLine]:
        """Each label, other than a bare number, that a value follows in the middle of a line."""
        for gap in _GAP.finditer(text):
            rest = text[gap.end() : gap.end() + 3 * _LONGEST_BESIDE]
            found = label_line(rest, self.labels) if _OPENS_A_LABEL.match(rest) else None
            if not found or found.is_number:
                continue
            value = r"\s*[-–−(.\dA-Z]" if found.mark else r"\s+[-–−.\dA-Z]"
            if re.match(value, found.text):
                yield found

    def _is_doubtful(self, line: _Line, answer: _Answer, paper: _Paper) -> bool:
        """Whether the line may be a second answer to a part, a detail, or a value under a name."""
        if (opening := line.opening) and not line.is_point:
            if opening.mark and opening.style == answer.opening.style:
                return True
            is_known_value = opening.label in self.labels.known and is_value(opening.text)
            is_plain = not opening.is_number and not opening.decorated
            return is_plain and (":" in opening.mark or is_known_value)
        if answer.opening.label not in self.labels.written:
            named = _NAMED_VALUE.fullmatch(line.text)
            return bool(named and is_value(named[1]) and answer.opening.text.strip())
        if line.detail and line.detail.role in WHO:
            is_new = fold(line.detail.value) not in map(fold, paper.given.values())
            return is_new and (looks_genuine(line.detail) or paper.given.keys().isdisjoint(IDS))
        return False

    def _report_comments(self, paper: _Paper, reader: Reader) -> None:
        """An answer may be typed after a prompt, or after a `#`."""
        filled = {answer.opening.label for answer in paper.answers if answer.text}
        for line in paper.comments:
            reader.skipped["comment"].append(line.number)
            below = self.lines[line.number].opening if line.number < len(self.lines) else None
            typed = len(line.text) < 500 and _AFTER_A_PROMPT.fullmatch(line.text)
            if typed and below and below.label not in filled:
                reader.add_answer(f"the comment above {below.label}", typed[1])
            elif not _QUESTION_HEADING.match(line.text):
                inside = label_line(line.text.lstrip("# "), self.labels)
                is_part = inside and inside.label in self.labels.known and not inside.is_number
                if inside and is_part and inside.label not in filled and is_value(inside.text):
                    reader.show(f"line {line.number}: {line.text}")


def _may_answer_its_part(line: _Line, opening: LabelLine, inside: _Answer, spaced: bool) -> bool:
    """For a line in another answer, whose label has no line of its own."""
    if not opening.is_number:
        return True
    if not opening.mark:
        return bool(re.fullmatch(r" +-?[\w.,/%]+", opening.text)) and is_value(opening.text)
    if line.is_indented and not spaced:
        return False
    in_a_list = line.is_point or not opening.label[-1].isalpha()
    return not in_a_list or is_value(opening.text) or opening.style == inside.opening.style


def _names_a_student(line: _Line) -> bool:
    return bool(line.detail and line.detail.role in WHO and looks_genuine(line.detail))


def _question(label: str) -> str:
    return label.partition("(")[0].rstrip(ascii_lowercase)


def _is_comment_or_empty(line: _Line) -> bool:
    return not line.text or (line.is_comment and not line.is_indented)


def _heads(question: str, lines: list[_Line]) -> bool:
    """`# Question 3. Trees`. An exam may use another word, and then a prompt must follow."""
    heading = _QUESTION_HEADING.match(lines[0].text)
    if not heading or heading[2] != question:
        return False
    return heading[1].strip() == "Question" or (len(lines) > 1 and lines[1].is_comment)
