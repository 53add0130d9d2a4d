"""A working question to start from: a small example, or a copy of one in the bank."""

import re
from importlib.resources import files
from pathlib import Path

from qbank.errors import QbankError
from qbank.files import write_atomically
from qbank.questions.template.bank import OWN_TOPIC, solution_path
from qbank.questions.template.source import Source


def starter(kind: str) -> Source:
    folder = files("qbank.authoring") / "starters"
    template, solution = (
        path.read_text(encoding="utf-8") if path.is_file() else ""
        for path in (folder / f"{kind}.md", folder / f"{kind}.solution.md")
    )
    return Source(kind, OWN_TOPIC, template, solution)


def scaffold(bank: Path, id: str, topic: str, model: Source) -> list[Path]:
    """Write the model's files under a new id, and give their paths."""
    for name in (id, topic):
        if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
            raise QbankError(
                f"'{name}' cannot be an id or topic. "
                "Use small letters, digits and hyphens, as in error-rate."
            )
    template = bank / "templates" / topic / f"{id}.md"
    texts = {solution_path(template): model.solution, template: model.template}
    for path in (*texts, *(bank / "templates").rglob(f"{id}.md")):
        if path.exists():
            raise QbankError(f"{path} already exists. Edit it, or choose another id.")
    written = [path for path, text in texts.items() if text]
    for path in written:
        write_atomically(path, texts[path])
    return written[::-1]
