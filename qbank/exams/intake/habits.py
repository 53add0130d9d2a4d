"""Habits of typing that hide a label, or put what looks like a minus before an answer."""

import re

from qbank.exams.intake.headers import Labels, role_of

_BULLET = re.compile(r"[-*•–] +")
_BOLD = re.compile(r"\*\*([^*]{1,30})\*\*")
_DASHED = re.compile(r"(\w[^:=\n]{0,30}?)(?:(:-)|(?<=\w) ?-(?! ))(.*\S)\s*")
_NEVER_NEGATIVE = re.compile(r"[A-H]|-[\d.]+")


def undecorated(line: str, labels: Labels) -> str:
    """`- 1a: 0.74` and `**1a:** 0.74`, as Markdown and word processors have them."""
    bullet = _BULLET.match(line)
    bare = line[bullet.end() :] if bullet else line
    bare = _BOLD.sub(r"\1", bare, count=1) if bare.startswith("**") else bare
    heading = re.split(r"[:)=]", bare, maxsplit=1)[0] if bare != line else ""
    is_label = heading != bare and labels.is_lettered(heading)
    return bare if is_label or (role_of(heading) and not bullet) else line


def without_dashes(lines: list[str], labels: Labels) -> list[str]:
    """Right before a value, as in `1a:-0.74`, only the other lines can tell a dash from a minus."""
    answers, dashed = set(), {}
    for at, line in enumerate(lines):
        opening, found = labels.opening(line), _DASHED.fullmatch(line)
        if opening and opening[0] in labels.known and opening[1].strip(": -"):
            answers.add(at)
        if found and (labels.exactly(found[1]) or (found[2] and role_of(found[1]))):
            dashed[at] = found[1], found[3]
    always = answers <= dashed.keys()
    sure = any(role_of(key) or _NEVER_NEGATIVE.fullmatch(rest) for key, rest in dashed.values())
    spaced = any(rest.startswith(" ") for _, rest in dashed.values())

    def mended(at: int, key: str, rest: str) -> str:
        if role_of(key) or rest.startswith(" ") or (always and sure and not spaced):
            return f"{key}: {rest.strip()}"
        doubtful = always and (spaced or len(answers) > 2)
        return f"{key}: {rest} or -{rest}" if doubtful else lines[at]  # a person must say which

    return [mended(at, *dashed[at]) if at in dashed else line for at, line in enumerate(lines)]
