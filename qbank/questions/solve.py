"""A question worked on the user's own numbers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from qbank.errors import QbankError, TemplateError
from qbank.questions.language.values import DEEPEST_LIST, Missing, Names, Value, to_json
from qbank.questions.rules import Rules
from qbank.questions.template.template import PLAIN, Template
from qbank.questions.variant.draw import example_givens
from qbank.questions.variant.givens import SPELLING, default_givens, invalid, read_atom, read_givens
from qbank.questions.variant.variant import Draw, Setting, Variant

_TOKEN = re.compile(r"""[\[\](),;]|"[^"]*"|'[^']*'|[^\[\](),;\s][^\[\](),;]*""")

_BETWEEN_LISTS = re.compile(r"""[\[\]();]|"[^"]*"|'[^']*'""")
_ONE_NUMBER = re.compile(r"[-+−]?(?:\d+,\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?)%?")
_LATER_THOUSANDS = re.compile(r"(?<![\w.])\d{1,3}(?:[, ]\d{3}){0,4}?[, ]0\d\d(?!\d)")


@dataclass(frozen=True)
class Solved:
    variant: Variant
    left_out: Mapping[str, tuple[str, ...]]
    """Each step that could not be worked, with the givens that it lacks."""

    def to_json(self) -> dict[str, object]:
        parts = [
            {
                "name": part.name,
                "answer": part.json_value if part.kind.one_letter and part.options else part.answer,
                "value": part.json_value,
                "exact": part.exact,
                **({"reason": part.value.reason} if isinstance(part.value, Missing) else {}),
            }
            for part in self.variant.parts
        ]
        return {
            "question": self.variant.template.id,
            "given": self.variant.given_json(),
            "parts": parts,
            "left_out": self.left_out,
        }


def solve_with(
    template: Template, supplied: Mapping[str, object], places: int = 3, names: Names | None = None
) -> Solved:
    """Work every step that the supplied givens allow, taking defaults for conventions.

    `names` replaces fields of the story, as a table's own headings do.
    """
    if template.kind != "numerical":
        raise QbankError(
            f"{template.id} has no numbers. Try 'qbank show {template.id} --solution'."
        )
    entries = template.graph.givens
    like = {name: example_givens(template)[name] for name in entries}
    defaults = default_givens(template, like)
    if not supplied:  # Nothing is left out yet, so the example below shows optional givens too.
        defaults = {name: value for name, value in defaults.items() if value != ()}
    givens = defaults | read_givens(template, supplied, like)
    if message := invalid(template, givens):
        raise QbankError(f"{template.id}: {message}.")
    story = PLAIN if PLAIN in template.stories else next(iter(template.stories), None)
    if names:
        story, fields = PLAIN, template.stories.get(story or "", {})
        template = replace(template, stories={PLAIN: fields | names})
    draw = Draw({name: to_json(givens[name]) for name in entries if name in givens}, story)
    whole = Variant(template, draw)
    try:
        values = whole.values
    except TemplateError as error:
        raise TemplateError(f"{template.id} cannot be worked with these numbers. {error}") from None
    wanted = [name for name in template.graph.steps if name in template.ask + template.spare]
    missing = {name: value for name in wanted if isinstance(value := values[name], Missing)}
    left_out = {name: tuple(sorted(value.lacks)) for name, value in missing.items() if value.lacks}
    # A list can be empty for these numbers, as when no itemset of size 3 is frequent.
    parts = tuple(name for name in wanted if name not in left_out and values[name] != ())
    if not parts and not left_out:
        raise QbankError(f"{template.id} has nothing to work out for these numbers.")
    if not parts:
        lacking = min(left_out.values(), key=len)
        needed = [name for name in lacking if not entries[name].optional] or [" or ".join(lacking)]
        usual = " ".join(
            f"{name}={_as_typed(value)}" for name, value in defaults.items() if value != ()
        )
        lines = [
            f"{template.id} needs at least {', '.join(needed)}. For example:",
            f"  {example_command(template)}",
            *([f"Unless you give them, {usual}"] if usual else []),
            f"'qbank show {template.id}' shows what they mean.",
        ]
        raise QbankError("\n".join(lines))
    return Solved(whole.with_setting(Setting(parts, Rules(places))), left_out)


def example_command(template: Template) -> str:
    """A command that works the question on drawn numbers, leaving conventions at their defaults."""
    like = example_givens(template)
    shown = (
        f"{name}={_as_typed(like[name])}"
        for name, entry in template.graph.givens.items()
        if like[name] != ()
        and (entry.default is None or _stands_for_a_word(entry.default, like[name]))
    )
    return " ".join(["qbank solve", template.id, *shown])


def _stands_for_a_word(default: object, drawn: Value) -> bool:
    """Whether a default number stands in for a word of the example's own, such as a class."""
    return isinstance(drawn, str) and not isinstance(default, str)


def _as_typed(value: Value) -> str:
    """A given as it would be typed at the command line."""
    text = re.sub(r"(?<=,) |'", "", str(to_json(value, exact=False)))
    return f'"{text}"' if "[" in text or " " in text else text


def _ambiguous_piece(listed: str) -> str | None:
    """The piece of a flat list that could be one number as well as several, if there is one."""
    if "," in listed:
        for item in listed.split(","):
            atoms = [read_atom(word) for word in item.split()]
            if len(atoms) > 1 and not any(isinstance(atom, str) for atom in atoms):
                # Commas and spaces are both in use, so one of them is not between the values.
                return next(filter(_ONE_NUMBER.fullmatch, listed.split()), item.strip())
    spaced = re.split(r",\s+", listed)
    if len(spaced) > 1 and (piece := next(filter(_ONE_NUMBER.fullmatch, spaced), None)):
        return piece
    grouped = _LATER_THOUSANDS.search(listed)  # Nobody writes fifty as 050.
    return grouped[0] if grouped else None


def read_value(text: str) -> Value:
    """A value typed as `3`, `1,2,3`, `[1, 2]`, `[[20,5],[10,15]]`, `20,5;10,15` or `spam,ham`."""
    for listed in _BETWEEN_LISTS.split(text):
        if piece := _ambiguous_piece(listed.strip(", \t\r\n")):
            raise ValueError(
                f"it is ambiguous whether '{piece}' is one number or several. {SPELLING}"
            )
    open_lists: list[list[Value]] = [[]]
    rows: list[Value] = []
    previous = ""
    for token in _TOKEN.findall(text):
        if token in "[(":
            open_lists.append([])
            if len(open_lists) > DEEPEST_LIST:
                raise ValueError("its lists are nested too deeply")
        elif token in "])":
            if len(open_lists) == 1:
                raise ValueError("a bracket is closed that was never opened")
            finished = tuple(open_lists.pop())
            open_lists[-1].append(finished)
        elif token == ";":
            if len(open_lists) > 1:
                raise ValueError("write a table as [[1,2],[3,4]]")
            rows.append(tuple(open_lists[0]))
            open_lists[0] = []
        elif token == ",":
            if previous in ("", ",", "[", "("):
                raise ValueError("a value is missing between commas")
        elif token[0] in "'\"":
            open_lists[-1].append(token[1:-1])
        else:
            atoms = [read_atom(word) for word in token.split()]
            wordy = any(isinstance(atom, str) for atom in atoms)
            open_lists[-1] += [token.strip()] if wordy else atoms
        previous = token
    if len(open_lists) > 1:
        raise ValueError("a bracket is never closed")
    items = tuple(open_lists[0])
    if rows:
        return (*rows, items) if items else tuple(rows)
    return items[0] if len(items) == 1 else items


def read_assignments(words: Sequence[str]) -> dict[str, Value]:
    """`NAME=VALUE` arguments. A shell splits `x=[1, 2]` at its space, so pieces are rejoined."""
    texts: dict[str, str] = {}
    name = ""
    for word in words:
        if "=" in word:
            name, _, word = (piece.strip() for piece in word.partition("="))
            if name in texts:
                raise QbankError(f"{name} is given twice. Give it once.")
        texts[name] = f"{texts.get(name, '')} {word}"
    values = {}
    for name, text in texts.items():
        try:
            values[name] = read_value(text.strip())
        except ValueError as error:
            raise QbankError(f"{name}: {error}. Write a list as {name}=1,2,3.") from None
    return values
