"""A question's text, as read from a bank or frozen in an exam's record."""

import re
from base64 import b64encode

import msgspec

from qbank.errors import TemplateError

_FENCED = re.compile(r"\A\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$\n?(.*)", re.DOTALL | re.MULTILINE)


def with_full_stop(cause: str) -> str:
    return cause if cause.endswith((".", "?")) else f"{cause}."


class Picture(msgspec.Struct, frozen=True):
    """A PNG or JPEG, under the name by which a question shows it. Its size is in pixels."""

    name: str
    content: bytes
    width: int
    height: int

    @property
    def format(self) -> str:
        return "png" if self.content.startswith(b"\x89PNG") else "jpeg"

    @property
    def shown_width(self) -> int:
        """The width on a page in CSS pixels: the picture's own, unless that would crowd it."""
        return max(1, round(min(self.width, 480, 340 * self.width / self.height)))

    @property
    def data_url(self) -> str:
        return f"data:image/{self.format};base64,{b64encode(self.content).decode()}"


class Source(msgspec.Struct, frozen=True):
    id: str
    topic: str
    template: str
    solution: str = ""
    place: str = ""
    """The template's path, for messages."""
    pictures: tuple[Picture, ...] = ()

    @property
    def solution_place(self) -> str:
        return "solutions".join(self.place.rsplit("templates", 1))

    def portable(self) -> "Source":
        """A copy with no path from this computer, for files that may be moved or passed on."""
        return msgspec.structs.replace(self, place=f"templates/{self.topic}/{self.id}.md")

    def halves(self) -> tuple[str, str]:
        """The declaration, padded so that its lines are numbered as in the file, and the text."""
        found = _FENCED.match(self.template)
        if not found:
            raise TemplateError(
                f"{self.place}:1: a template starts with its declaration between two +++ lines."
            )
        return "\n" * self.template.count("\n", 0, found.start(1)) + found[1], found[2]

    def line_of(self, *clues: str) -> int:
        """The line reached by finding each clue after the last, as far as they are found."""
        position = 0
        for clue in clues:
            pattern = re.compile(rf"(?<![\w-]){re.escape(clue.strip().splitlines()[0])}(?![\w-])")
            found = pattern.search(self.template, position) if clue.strip() else None
            position = found.start() if found else position
        return self.template.count("\n", 0, position) + 1

    def fault(self, key: str, cause: str, *clues: str) -> TemplateError:
        """An error at a key of the declaration, such as `step.recall`."""
        path = [key] if key in self.template else key.split(".")
        line = self.line_of(*path, *filter(str.strip, clues))
        return TemplateError(f"{self.place}:{line}: {key}: {with_full_stop(cause)}")

    def misprint(self, cause: str) -> TemplateError:
        """An error in filled-in text, placed by what its message quotes from that text."""
        stated = cause.partition(" Did you mean")[0]
        quoted = [a or b for a, b in re.findall(r"'([^']+)'|\$([^$]+)\$", stated)]
        # A message quotes the whole formula before it names the LaTeX command at fault.
        for clue in (*quoted, *reversed(re.findall(r"\\[A-Za-z]+", stated))):
            for place, text in ((self.place, self.template), (self.solution_place, self.solution)):
                if clue in text:
                    line = text.count("\n", 0, text.index(clue)) + 1
                    return TemplateError(f"{place}:{line}: {cause}")
        return TemplateError(f"{self.place}: {cause}")
