"""A question, parsed and checked, from which any number of variants can be drawn."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any

from msgspec import json

from qbank.errors import did_you_mean
from qbank.questions.language.values import Names, exactly, from_json
from qbank.questions.part import Point
from qbank.questions.template import schema
from qbank.questions.template.graph import Graph, Mistake, build_graph
from qbank.questions.template.lint import refuse_foreign_markup
from qbank.questions.template.schema import (
    Bloom,
    DataEntry,
    Difficulty,
    Form,
    Kind,
    OptionEntry,
    PointEntry,
    read_entry,
)
from qbank.questions.template.source import Source

PLAIN = "plain"
"""The story for a user's own numbers."""


@dataclass(frozen=True, eq=False)
class Template:
    source: Source
    title: str
    kind: Kind
    difficulty: Difficulty
    minutes: int
    text: str
    stories: Mapping[str, Names]
    ask: tuple[str, ...] = ("answer",)
    spare: tuple[str, ...] = ()
    graph: Graph = field(default_factory=Graph)
    form: Form = "single"
    show: int = 0
    options: tuple[OptionEntry, ...] = ()
    lines: int = 0
    rubric: tuple[Point, ...] = ()
    bloom: Bloom = "apply"
    card: bool = False
    data: DataEntry | None = None

    @property
    def id(self) -> str:
        return self.source.id

    @property
    def topic(self) -> str:
        return self.source.topic

    @property
    def mistakes(self) -> Mapping[str, Mistake]:
        return self.graph.mistakes

    @cached_property
    def digest(self) -> str:
        """A hash of the template's text, its solution and its pictures."""
        source = self.source
        return sha256(json.encode((source.template, source.solution, *source.pictures))).hexdigest()

    @cached_property
    def other_methods(self) -> tuple["Template", ...]:
        return tuple(replace(self, graph=graph) for graph in self.graph.other_methods())

    def __reduce__(self) -> tuple[Any, ...]:
        # Compiled formulas cannot be pickled for another process, but their source can.
        return parse_template, (self.source,)


@lru_cache(maxsize=1024)
def parse_template(source: Source) -> Template:
    declared = schema.read_declaration(source)
    stories = _stories(source, declared.story)
    template = Template(
        source,
        declared.title,
        declared.kind,
        declared.difficulty,
        declared.minutes,
        source.halves()[1],
        stories,
        bloom=declared.level,
        card=declared.card,
    )
    numerical = declared if isinstance(declared, schema.Numerical) else None
    refuse_foreign_markup(source, numerical.given | numerical.step if numerical else ())
    if isinstance(declared, schema.Numerical):
        graph = build_graph(source, declared, stories)
        data = None if declared.data is None else _data(source, declared.data, graph)
        return replace(template, ask=declared.ask, spare=declared.spare, graph=graph, data=data)
    if isinstance(declared, schema.Concept):
        options = tuple(_option(source, entry, declared) for entry in declared.option)
        return replace(template, form=declared.form, show=declared.show, options=options)
    assert isinstance(declared, schema.Written)
    points = (read_entry(source, "rubric", entry, PointEntry) for entry in declared.rubric)
    rubric = tuple(Point(entry.point, exactly(entry.marks)) for entry in points)
    return replace(template, lines=declared.lines, rubric=rubric)


def _data(source: Source, table: dict[str, Any], graph: Graph) -> DataEntry:
    data = read_entry(source, "data", table, DataEntry)
    filled = [*data.columns, *filter(None, (data.square, data.counts, data.lists))]
    if not filled:
        raise source.fault("data", "it needs `columns`, `square`, `counts` or `lists`")
    for name in (*filled, *data.coded):
        if name not in graph.givens:
            hint = did_you_mean(name, graph.givens)
            raise source.fault("data", f"there is no given '{name}'.{hint}")
    return data


def _stories(source: Source, declared: dict[str, dict[str, Any]]) -> dict[str, Names]:
    """Each story's fields, with the plain story's for any that it leaves out."""
    stories = {}
    for name, fields in declared.items():
        inherited = declared.get(PLAIN, {}) | fields
        try:
            stories[name] = {key: from_json(value, str) for key, value in inherited.items()}
        except ValueError as error:
            raise source.fault(f"story.{name}", str(error)) from None
    return stories


def _option(source: Source, table: dict[str, Any], declared: schema.Concept) -> OptionEntry:
    option = read_entry(source, "option", table, OptionEntry)
    needed = "match" if declared.form == "match" else "text"
    if not getattr(option, needed):
        raise source.fault("option", f"each option needs the key '{needed}'", option.why)
    for name in (*option.only, *(() if isinstance(option.right, bool) else option.right)):
        if name not in declared.story:
            hint = did_you_mean(name, declared.story)
            raise source.fault("option", f"there is no story '{name}'.{hint}", name)
    return option
