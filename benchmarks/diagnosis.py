"""How well wrong answers are explained and charged: python benchmarks/diagnosis.py --help

The scripts are model-written. Whether a reason is true is judged by reading it beside the
script's slip, which `--show` prints.

A script is judged on its first wrong part. A random wrong number is from half to one and a half
times the key, with the other parts right.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path
from typing import Any

import qbank
from qbank.marking.outcome import DERIVED
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import NUMBER

Script = dict[str, Any]


def variant_of(script: Script) -> Variant:
    if script.get("given"):
        return qbank.solve(script["id"], **script["given"])
    return qbank.draw(script["id"], script["seed"])


def replay(scripts: list[Script], show: bool) -> None:
    counts = Counter[str]()
    for number, script in enumerate(scripts):
        marks, kind = qbank.mark(variant_of(script), script["typed"]), script["kind"]
        typed = [marks[name] for name in script["typed"]]
        counts[f"{kind} scripts"] += 1
        why = ""
        if kind == "honest":
            costly = any(mark.credit < 1 for mark in typed)
            counts["honest scripts that lose marks"] += costly
        else:
            first = marks[script["first_wrong"]]
            why = f"[{first.status}, {first.mistake}] {first.why}"
            costly = sum(mark.credit <= 0 for mark in typed) > 1
            counts[f"{kind} slips given a reason"] += first.status != "correct" and bool(first.why)
            counts[f"{kind} slips that cost nothing"] += first.status == "correct"
            counts["slips that lose two whole parts"] += costly
        if show and (why or costly):
            print(f"{number} {script['id']}, {kind}: {script['slip']}\n    {why}")
            if costly:
                print("    Lost:", *(f"{m.part}={m.typed}" for m in typed if m.credit <= 0))
    for what, count in sorted(counts.items()):
        print(f"{what}: {count}")


def by_chance(scripts: list[Script], tries: int) -> None:
    """Make one part at a time a random number, from half to one and a half times its key."""
    stream, counts = random.Random(1), Counter[str]()
    for script in {script["id"]: script for script in scripts}.values():
        variant = variant_of(script)
        keys = {part.name: part.answer for part in variant.parts}
        parts = [p for p in variant.parts if p.kind.numeric and isinstance(p.value, NUMBER)]
        for part in stream.choices(parts, k=tries) if parts else ():
            number = float(part.number) * stream.uniform(0.5, 1.5)
            typed = f"{number:.{part.rules.places if part.kind.decimal else 0}f}"
            mark = qbank.mark(variant, keys | {part.name: typed})[part.name]
            if mark.status == "wrong" or mark.mistake:
                counts["wrong"] += 1
                counts["given a reason"] += bool(mark.why)
                counts["given a derived reason"] += (mark.mistake or "").startswith(DERIVED)
                counts["given credit"] += mark.credit > 0
    wrong = counts.pop("wrong")
    for what, count in counts.items():
        print(f"random wrong numbers {what}: {count} of {wrong}, {count / wrong:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", type=Path, help="a file in benchmarks/scripts")
    parser.add_argument("--show", action="store_true", help="print each slip and its reason")
    parser.add_argument("--tries", type=int, default=100, help="random numbers for each question")
    options = parser.parse_args()
    scripts = json.loads(options.scripts.read_text(encoding="utf-8"))
    replay(scripts, options.show)
    if options.tries:
        by_chance(scripts, options.tries)


if __name__ == "__main__":
    main()
