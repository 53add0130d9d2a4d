"""The ways in which people write a label before an answer, judged from one line alone."""

import re
from dataclasses import dataclass

from qbank.tables.headers import Labels, role_of

_BULLET = re.compile(r"[-*•–] +")
_LIST_MARKER = re.compile(r"(?:\d{1,3}|[a-z])[.)]\s+(?=(Q?\d{1,3} ?(?:[a-z]|\([a-z]\)))[:)])")
_BRACKETED = re.compile(r"^\((\d{1,3})([a-zA-Z])\)(?![\^*/])")
_BOLD = re.compile(r"\*\*([^*]{1,30})\*\*")
_SEPARATOR = re.compile(
    r"""
    (?:\s*\((?![^()]*\d[.,/]\d)(?=[^()]*[^\W\d]\w)[^()]*\)(?=\s*:))?  # 1a (accuracy):
    (?P<mark>
        (?:\.|\s*\))?
        (?: \s*:-(?=\s+\S)                       # 1a:- 0.74
          | \s*:?-(?=-[\d.]|[A-H](?:\W+[A-H])*$) # a dash that cannot be a minus sign
          | \s*[:=：] | [ ]*[-–—]\s | \t
        )?
    )""",
    re.VERBOSE,
)
_NUMBER = r"(?P<written>(?:q[a-z]*[. ]*)?(?P<number>\d{1,3}))"
_IN_CELLS = re.compile(rf"(?i){_NUMBER}\t+(?P<text>.*)")
_CHOSEN = re.compile(
    rf"(?i){_NUMBER}(?P<gap>[-–.) ]*)"
    r"(?P<text>(?P<first>\(?[a-z]{1,2}\)?)(?P<rest>(?:(?:[-,&> ]| and )+\(?[a-z]\)?)*))\.?"
)
_WORD = re.compile(r"(?i)\b(?!(?:sqrt|log|ln|exp|pi)\b)[^\W\d_]{2,}\b")


@dataclass(frozen=True)
class LabelLine:
    """A line that opens with what may be a label. The lines around it decide whether it is one."""

    label: str
    """The label as the exam writes it. The exam may have no such part."""
    written: str
    """The label as the student wrote it, such as `Q1 (a)`."""
    mark: str
    """What parts it from the text, such as `:` or `)`. Empty if only a space does."""
    text: str
    decorated: bool = False
    """Whether it has a bullet or is in bold."""
    otherwise: str = ""
    """The answer if no text follows: `2. (a)` is a choice, unless it heads the next line."""

    @property
    def is_number(self) -> bool:
        """A bare number may as well be a value, or a point in a list."""
        return self.written.isdigit()

    @property
    def style(self) -> tuple[bool, str, str]:
        """Equal for `1a:` and `12b:`, and different for `1a)`, `Q1:` and `- 1a:`."""
        shape = re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "1", self.written))
        return self.decorated, shape.replace(" ", ""), self.mark


def label_line(line: str, labels: Labels) -> LabelLine | None:
    bare = undecorated(line, labels)
    decorated = bare != line
    bare = _BRACKETED.sub(r"\1(\2)", bare)
    cells = _IN_CELLS.fullmatch(bare)
    if cells and len(parts := labels.by_question.get(cells["number"], [])) == 1:
        return LabelLine(parts[0], cells["written"], "\t", cells["text"])  # `5 | A, C` is not 5a
    bare = re.sub(r"^(\d+[.)])([A-Z])$", r"\1 \2", bare)  # `3.B` is a choice, not part 3b
    opening = labels.opening(bare)
    found = _CHOSEN.fullmatch(bare)
    if opening and found and len(parts := labels.by_question.get(found["number"], [])) == 1:
        took_a_letter = len(opening[1]) < len(bare) - found.start("text")
        may_be_choice = took_a_letter or found["first"].startswith("(")
        if may_be_choice and (chosen := _choice_line(found, parts[0], decorated)):
            return chosen
    if not opening:
        return None
    label, rest = opening
    return after_label(label, bare[: len(bare) - len(rest)], rest, decorated)


def _choice_line(found: re.Match[str], label: str, decorated: bool) -> LabelLine | None:
    """Letters after the number of a question with one part are its answer, as in `Q3.B`."""
    written, gap, first, rest = found.group("written", "gap", "first", "rest")
    # The letter shows that this is no point in a list, so `written` must not be a bare number.
    written, mark = f"{written}{gap}()", "-" if "-" in gap else ")"
    if first.strip("()").lower() == "a":
        if not rest:  # This may instead head an answer on the next line.
            otherwise = first if gap or first == "A" else ""
            return LabelLine(label, written, mark, "", decorated, otherwise)
        if not (re.match(r" *[,&>]| and ", rest) or (gap and first == "A")):
            return None
    return LabelLine(label, written, mark, found["text"], decorated)


def after_label(label: str, written: str, rest: str, decorated: bool = False) -> LabelLine:
    """The line that has this label, with the rest of it parted into a mark and a text."""
    separator = _SEPARATOR.match(rest)
    assert separator  # every piece of the pattern is optional
    return LabelLine(
        label, written, separator["mark"].strip(" "), rest[separator.end() :], decorated
    )


def undecorated(line: str, labels: Labels) -> str:
    """`- 1a: 0.74` and `**1a:** 0.74` without what Markdown and word processors add."""
    listed = _LIST_MARKER.match(line)
    if listed and labels.is_lettered(listed[1]):
        return line[listed.end() :]  # In `2. 1b: 0.78`, the 2 only counts the lines.
    bullet = _BULLET.match(line)
    bare = line[bullet.end() :] if bullet else line
    if bare.startswith("**"):
        bare = _BOLD.sub(r"\1", bare, count=1)
    if bare == line:
        return line
    heading = re.split(r"[:)=]", bare, maxsplit=1)[0]
    is_label = heading != bare and labels.is_lettered(heading)
    return bare if is_label or (role_of(heading) and not bullet) else line


def is_value(text: str) -> bool:
    """Whether `text` is a number, a sum, a choice of letters or a truth value, and not prose."""
    if text.strip(" .").lower() in ("true", "false", "yes", "no"):
        return True
    return any(character.isalnum() for character in text) and not _WORD.search(text)
