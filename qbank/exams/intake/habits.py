"""Habits of typing that hide a label, or put what looks like a minus before an answer."""

import re

from qbank.exams.intake.headers import Labels, role_of

_BULLET = re.compile(r"[-*•–] +")
_BOLD = re.compile(r"\*\*([^*]{1,30})\*\*")
_DASHED = re.compile(r"(\S[^:\n]{0,30}?)(:-| ?-)(.*)")
_NUMBER = re.compile(r"[\d.,(]")


def undecorated(line: str, labels: Labels) -> str:
    """`- 1a: 0.74` and `**1a:** 0.74`, as Markdown and word processors have them."""
    bullet = _BULLET.match(line)
    bare = line[bullet.end() :] if bullet else line
    bare = _BOLD.sub(r"\1", bare, count=1) if bare.startswith("**") else bare
    heading = re.split(r"[:)=]", bare, maxsplit=1)[0] if bare != line else ""
    is_label = heading != bare and labels.is_lettered(heading)
    return bare if is_label or (role_of(heading) and not bullet) else line


def without_dashes(lines: list[str], labels: Labels) -> list[str]:
    """Right before a digit, as in `1a:-0.74`, only the other lines can tell a dash from a minus."""
    answers, dashed = set(), {}
    for at, line in enumerate(lines):
        opening, found = labels.opening(line), _DASHED.match(line)
        if opening and opening[0] in labels.known and opening[1].strip(": "):
            answers.add(at)
        if found and (labels.exactly(found[1]) or (found[2] == ":-" and role_of(found[1]))):
            dashed[at] = found
    always = answers <= dashed.keys()
    habit = always and any(one[3] and not _NUMBER.match(one[3]) for one in dashed.values())

    def mended(at: int, heading: str, dash: str, rest: str) -> str:
        if at not in answers or not rest:
            return f"{heading}: {rest}" if role_of(heading) else lines[at]
        if habit or (dash == ":-" and rest.startswith(" ")):
            return f"{heading}: {rest.strip()}"
        # So many negative answers are unlikely, but a person must say.
        return f"{heading}: {rest} or -{rest}" if always and len(answers) > 2 else lines[at]

    return [mended(at, *dashed[at].groups()) if at in dashed else x for at, x in enumerate(lines)]
