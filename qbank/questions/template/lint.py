"""Checks for markup from other formats, which would otherwise print nonsense on a sheet."""

import re
from collections.abc import Collection, Iterator

from qbank.errors import TemplateError
from qbank.questions.template.pictures import PICTURE
from qbank.questions.template.source import Source

# In double quotes, TOML reads the start of \theta as a tab, and of \beta as a backspace.
_ESCAPES = {"\b": "b", "\f": "f", "\r": "r", "\t": "t", "\n": "n"}
_SWALLOWED = re.compile(r"[\b\f\r\t][a-z]+|\n(?:u|eq?|abla|ot)(?![a-z])")
_BRACES = re.compile(r"(?<![\w{}^\]])\{\{ *(\w+)[^{}\n]{0,80}\}\}|\{%-? *(?:if|for|set) ")


def _strings(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _strings(item)


def refuse_swallowed_latex(source: Source, data: object) -> None:
    """Refuse a LaTeX command whose backslash TOML has read as an escape."""
    for found in _SWALLOWED.findall('"'.join(_strings(data))):
        command = f"\\{_ESCAPES[found[0]]}{found[1:]}"
        lines = [n for n, line in enumerate(source.template.split("\n"), 1) if command in line]
        if lines:
            quoted = re.search(rf'"[^"\'\n]{{0,200}}{re.escape(command)}', source.template)
            line = source.template.count("\n", 0, quoted.start()) + 1 if quoted else lines[0]
            raise TemplateError(
                f"{source.place}:{line}: in double quotes, {command} loses its {command[:2]}. "
                "Put LaTeX in single quotes."
            )


def refuse_foreign_markup(source: Source, names: Collection[str]) -> None:
    """Refuse Jinja's usual braces round one of these names, and pictures that cannot be shown."""
    known = {picture.name for picture in source.pictures}
    declaration = source.halves()[0]
    for place, text in ((source.place, source.template), (source.solution_place, source.solution)):
        for number, line in enumerate(text.split("\n"), 1):
            if any(name in ("", "story", *names) for name in _BRACES.findall(line)):
                raise TemplateError(
                    f"{place}:{number}: braces are left to LaTeX here. "
                    "Write << value >> and <% statement %>."
                )
            for _, name in PICTURE.findall(line):
                declared = text is source.template and number <= declaration.count("\n")
                if declared or name not in known or line.lstrip().startswith("|"):
                    raise TemplateError(
                        f"{place}:{number}: a picture can stand only in the text of a template "
                        "file or its solution, and not in a table."
                    )
