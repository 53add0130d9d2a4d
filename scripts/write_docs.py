"""Write the two pages of the manual that are made from the code: python scripts/write_docs.py"""

import inspect
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path

from qbank.questions.language.random import RANDOM
from qbank.questions.template.bank import Bank
from qbank.solver.registry import built_in

DOCS = Path(__file__).parent.parent / "docs"
NOTICE = "<!-- Written by scripts/write_docs.py. -->\n"
KINDS = ("numerical", "concept", "written")
FORMS = {"single": "single choice", "multiple": "multiple choice", "order": "ordering"}
FORMS |= {"match": "matching", "term": "short term"}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(
        f"| {' | '.join(str(c).replace('|', chr(92) + '|') for c in row)} |\n" for row in lines
    )


def _names(names):
    return " ".join(f"`{name}`" for name in names)


def _catalogue_row(template):
    row = [f"`{template.id}`", template.title, template.difficulty, template.minutes]
    if template.kind == "numerical":
        givens = template.graph.givens
        shown = (
            name if entry.default is None and not entry.optional else f"{name}?"
            for name, entry in givens.items()
        )
        spare = f" ({_names(template.spare)})" if template.spare else ""
        return [*row, _names(shown), _names(template.ask) + spare]
    return [*row, FORMS[template.form]] if template.kind == "concept" else row


def catalogue():
    bank = Bank()
    templates = bank.select()
    counts = Counter((template.topic, template.kind) for template in templates)
    rows = [[f"[{topic}](#{topic})", *(counts[topic, k] for k in KINDS)] for topic in bank.topics]
    rows.append(["all", *(sum(counts[topic, k] for topic in bank.topics) for k in KINDS)])
    page = [
        f"# Catalogue\n\n{NOTICE}",
        "`qbank show ID` shows a question. Minutes are for all its parts. A given marked `?` has\n"
        "a default in `solve`. Parts in brackets are asked only if an exam names them.\n",
        table(["topic", *KINDS], rows),
    ]
    extra = {"numerical": ["givens", "parts"], "concept": ["form"], "written": []}
    for topic in bank.topics:
        page.append(f"## {topic}\n")
        for kind in KINDS:
            if found := [t for t in templates if (t.topic, t.kind) == (topic, kind)]:
                header = [kind, "title", "difficulty", "minutes", *extra[kind]]
                page.append(table(header, map(_catalogue_row, found)))
    return "\n".join(page)


def _function_row(name, function):
    bare = [
        str(parameter.replace(annotation=inspect.Parameter.empty))
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "stream"
    ]
    return f"`{name}({', '.join(bare)})`", " ".join(
        inspect.getdoc(function).split("\n\n")[0].split()
    )


def functions():
    page = [
        f"# Functions\n\n{NOTICE}",
        "What a [template](templates.md)'s formulas may call. Positions count from 0. To add\n"
        "your own, see [new functions](templates.md#new-functions).\n",
    ]
    first = ("random", "elementary", "lists", "arrays", "algebra")

    def order(item):
        module = item[1].__module__.rpartition(".")[2]
        return first.index(module) if module in first else len(first), module

    everything = sorted((RANDOM | built_in()).items(), key=order)
    for module, group in groupby(everything, key=lambda item: item[1].__module__):
        title = module.rpartition(".")[2].replace("_", " ").capitalize()
        summary = inspect.getdoc(sys.modules[module]).split("\n\n")[0]
        rows = [_function_row(name, function) for name, function in group]
        page += [f"## {title}\n\n{summary}\n", table(["function", "gives"], rows)]
    return "\n".join(page)


PAGES = {"catalogue.md": catalogue, "functions.md": functions}

if __name__ == "__main__":
    for name, write in PAGES.items():
        (DOCS / name).write_text(write(), encoding="utf-8", newline="\n")
