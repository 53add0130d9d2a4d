"""The floor under `generate`: Typst compiling finished documents on every core, and no more."""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import typst


@cache
def compiler() -> typst.Compiler:
    return typst.Compiler(font_paths=typst.Fonts(include_system_fonts=False))


def typeset(document: dict[str, Any]) -> None:
    sources = {name: text.encode() for name, text in document["sources"].items()}
    compiler().compile(sources, **document["options"])


if __name__ == "__main__":
    documents = json.loads(Path(sys.argv[1]).read_bytes())
    with ProcessPoolExecutor() as pool:
        # The key comes last and is the longest, so it goes first and no core waits for it.
        list(pool.map(typeset, reversed(documents)))
