"""Scan simulated midterms, grade them, and compare every mark with that of the same answers typed.

    python benchmarks/scans.py [--students 6] [--devices copier bilevel phone] [--layout booklet]
        [--seed 1] [--strokes CROHME_labeled_2016/TrainINKML] [--keep DIR]

A simulated person then settles the queue by typing what was really written. docs/accuracy.md
gives the results. With --strokes, numbers are in the hands of writers that the reader never saw,
as in handwriting.py.

Every third writer uses pencil. The minutes of a person assume 0.7 s to confirm a box, 0.3 s for
each further row of a grid, and 3 s to type a box; nobody was timed.
"""

import argparse
import os
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import handwriting
import numpy as np

import qbank
from qbank.demo.ink import draw
from qbank.demo.paper import PEN, SCALE, written_pages
from qbank.demo.scanner import save_pile, scanned
from qbank.demo.students import simulate_class
from qbank.exams.record import load_record
from qbank.grading.review import reviewing
from qbank.tables.csv_out import to_csv

PENCIL = 130
# Seconds for a person to glance at a right suggestion, and to type an answer. They are guesses.
TO_CONFIRM, TO_TYPE = 0.7, 3.0
A_FURTHER_ROW = 0.3
"""Seconds to check each row of an order's grid after the first."""


def cpu():
    return sum(os.times()[:4])


def parts_of(run):
    return {(s.student, part.label): part for s in run.result.students for part in s.parts}


def by_hand(pdf, sheet, answers, at, hands):
    """Yield the sheet's pages, with plain numbers in one real writer's strokes if there are any."""
    rng, grey, boxes = np.random.default_rng(at), PEN if at % 3 else PENCIL, sheet.boxes
    numbers = {a: text for a, text in answers.items() if hands and re.fullmatch(r"[-\d.,/]+", text)}
    rest = {label: text for label, text in answers.items() if label not in numbers}
    for number, page in enumerate(written_pages(pdf, sheet, rest, sheet.owner, grey=grey), 1):
        for label in (label for label in numbers if boxes[label].page == number):
            box, hand = boxes[label], hands[at % len(hands)]
            strokes = handwriting.flat(handwriting.compose(numbers[label], hand, hands, rng))
            low, high = handwriting.bounds(strokes)
            room = np.array([box.width - 4, box.height - 1.5])
            size = min(rng.uniform(3.5, 6.5), *room / (high - low + 1e-6))
            origin = (2, 0.75) + (room - (high - low) * size) * rng.random(2)
            points = [((stroke - low) * size + origin) * SCALE for stroke in strokes]
            ink = draw(points, (round(box.width * SCALE), round(box.height * SCALE)), 0.4 * SCALE)
            page.paste(grey, (round(box.x * SCALE), round(box.y * SCALE)), ink)
        yield page


def measure(home, device, answers, truth, hands):
    issued = shutil.copytree(home / "issued", home / device / "issued")
    pile, pages = home / device / "pile", 0
    for at, sheet in enumerate(load_record(issued).sheets):
        who, pdf = sheet.owner, issued / "students" / f"{sheet.owner}.pdf"
        written = by_hand(pdf, sheet, answers[who], at, hands)
        images = [scanned(page, device, f"{who} {n}") for n, page in enumerate(written)]
        save_pile(images, pile / f"scan-{at}.pdf")
        pages += len(images)
    start = cpu()
    run = qbank.grade(issued, pile)
    first, start = cpu() - start, cpu()
    qbank.grade(issued)
    again = cpu() - start

    counts, sheets = Counter(), {sheet.owner: sheet for sheet in load_record(issued).sheets}
    with reviewing(issued) as review:
        placed = sum(len(script.submission.pages) for script in review.work.scripts.values())
        for (who, label), part in parts_of(run).items():
            box, written = review.work.scripts[who].box(label), answers[who][label] or "-"
            if part.by_hand:
                counts["essays"] += 1
            elif not part.awaits_review:
                counts["stood"] += 1
                counts["gave a mark wrongly"] += part.score > truth[who, label].score
                counts["took a mark"] += part.score < truth[who, label].score
            else:
                places = sheets[who].boxes[label].answer_box.places
                right = box and same(box.suggestion, written, places)
                counts["further rows to confirm"] += places - 1 if right and written != "-" else 0
                counts["to confirm" if right else "to type"] += 1
                counts["to type, in letters"] += not right and bool(re.search("[A-Za-z]", written))
                counts["ink called empty"] += bool(box and box.state == "empty" and not right)
        while items := [i for group in review.queue() for i in group if is_short(review, i)]:
            by_text = defaultdict(list)
            for item in items:
                by_text[answers[item.script.student.id][item.label] or "-"].append(item)
            for text, alike in by_text.items():
                review.decide(alike, reading=text)
    after = parts_of(qbank.grade(issued))
    lost = sum(part.score < truth[key].score for key, part in after.items())
    seconds = TO_CONFIRM * counts["to confirm"] + TO_TYPE * counts["to type"]
    seconds += A_FURTHER_ROW * counts["further rows to confirm"]
    print(f"{device}: {placed} of {pages} pages placed")
    print(f"  CPU a page: {first / pages:.2f} s, then {again / pages:.3f} s when graded again")
    print(" ", ", ".join(f"{what} {count}" for what, count in sorted(counts.items())))
    print(f"  marks lost after review: {lost}")
    print(f"  for 60 students: {seconds * 60 / len(answers) / 60:.1f} minutes of a person")


def same(suggestion, written, places):
    def plain(text):
        words = text.upper().replace(",", "").split() if text[:1].isalpha() else [text]
        return words if places > 1 else sorted(words)

    return plain(suggestion) == plain(written) or suggestion.replace(",", ".") == written.replace(
        ",", "."
    )


def is_short(review, item):
    return not review.marked(item).by_hand


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=6)
    parser.add_argument("--devices", nargs="+", default=["copier", "bilevel", "phone"])
    parser.add_argument("--layout", default="booklet", choices=["booklet", "answer-sheet"])
    parser.add_argument("--seed", type=int, default=1, help="settles which questions are picked")
    parser.add_argument("--strokes", type=Path, help="a folder of CROHME's InkML files")
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = options.keep or Path(scratch)
        home.mkdir(exist_ok=True)
        roster = [(f"S{number:03}",) for number in range(options.students)]
        (home / "roster.csv").write_bytes(to_csv([("student",), *roster]))
        paper = (Path(qbank.__file__).parent / "papers" / "midterm.toml").read_text()
        top = f'seed = {options.seed}\nlayout = "{options.layout}"'
        (home / "exam.toml").write_text(f"{top}\n{paper}")
        qbank.generate(home / "exam.toml", home / "issued", roster=home / "roster.csv")
        record = load_record(home / "issued")
        # What a student would type around an answer, they do not write in its box.
        answers = {
            who: {
                label: text.rpartition(" = ")[2].partition(" (")[0] for label, text in typed.items()
            }
            for who, typed in simulate_class(record, "scans").items()
        }
        labels = record.labels()
        rows = [(who, *(typed.get(a, "") for a in labels)) for who, typed in answers.items()]
        (home / "typed.csv").write_bytes(to_csv([("student", *labels), *rows]))
        typed = shutil.copytree(home / "issued", home / "typed")
        truth = parts_of(qbank.grade(typed, home / "typed.csv"))
        hands = handwriting.load(options.strokes, tuning=False)[0] if options.strokes else []
        for device in options.devices:
            measure(home, device, answers, truth, hands)


if __name__ == "__main__":
    main()
