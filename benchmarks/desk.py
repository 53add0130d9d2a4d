"""Work the desk in Chromium as a marker who makes no slips, and count the keys and the waits.

    python benchmarks/scans.py --students 10 --devices copier --keep DIR
    python benchmarks/desk.py keys DIR        the keystrokes that its scanned midterms need
    python benchmarks/desk.py waits 1000      how soon a key is answered in a typed class
    python benchmarks/desk.py scanned 1000    the same in a scanned class, with simulated readings

docs/accuracy.md gives the keystrokes, and docs/speed.md the waits.
"""

import argparse
import csv
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from fractions import Fraction
from hashlib import sha256
from pathlib import Path

import msgspec
import pikepdf
from PIL import Image
from playwright.sync_api import sync_playwright
from scans import parts_of, same

import qbank
from qbank.demo.students import simulate_class
from qbank.exams.record import load_record
from qbank.grading.review import reviewing
from qbank.scans.pages import ReadFrame, ReadPage
from qbank.scans.store import KEPT
from qbank.tables.csv_out import to_csv

_PICTURE = KEPT / "box.jpg"
_STRAY_PAGES = 10
_CURRENT = "import('desk/queue').then(({ current }) => current())"
_IS_UP_TO_DATE = "import('desk/queue').then(({ isBehind }) => !isBehind())"
# The wait runs from the key's going down to the end of the frame that shows its effect.
_TIME_KEYS = """() => {
  window.waits = [];
  addEventListener("keydown", event => requestAnimationFrame(
    () => setTimeout(() => waits.push(performance.now() - event.timeStamp))));
  window.stalls = [];
  new PerformanceObserver(found => stalls.push(...found.getEntries().map(task => task.duration)))
    .observe({ type: "longtask" });
}"""


@contextmanager
def at_desk(folder):
    command = [sys.executable, "-m", "qbank", "review", folder, "--web", "--no-browser"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as desk:
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page()
                page.goto(desk.stdout.readline().strip())
                page.wait_for_selector(".pile", timeout=300_000)
                print(f"opened in {time.perf_counter() - start:.1f} s")
                yield page
                saved(page)
        finally:
            desk.kill()


def saved(page):
    page.locator("#saved").filter(has_not_text="Saving").wait_for()


def keys(kept, home):
    with (kept / "typed.csv").open(encoding="utf-8-sig", newline="") as file:
        written = {row["student"]: row for row in csv.DictReader(file)}
    issued = shutil.copytree(kept / "issued", home / "issued")
    scans = Path("instructor", "scans")
    shutil.copytree(kept / "copier" / "issued" / scans, issued / scans)
    qbank.grade(issued, kept / "copier" / "pile")
    counts, sheets = Counter(), {sheet.owner: sheet for sheet in load_record(issued).sheets}
    with at_desk(issued) as page:
        while (card := page.evaluate(_CURRENT)) and card["pile"] == "boxes":
            who, label = card["who"].split()[0], card["label"]
            text = written[who][label].removeprefix("'") or "-"
            if same(card.get("suggestion", ""), text, sheets[who].boxes[label].answer_box.places):
                counts["boxes confirmed"] += 1
            else:
                page.keyboard.type(text)
                counts.update({"boxes typed": 1, "keystrokes": len(text)})
            page.keyboard.press("Enter")
            counts["keystrokes"] += 1
            saved(page)
            if page.locator("#message.bad").count():
                raise SystemExit(f"{text!r}: {page.inner_text('#message')}")
    typed = shutil.copytree(kept / "issued", home / "typed")
    truth, after = parts_of(qbank.grade(typed, kept / "typed.csv")), parts_of(qbank.grade(issued))
    short = [(key, part) for key, part in after.items() if not part.by_hand]
    counts["boxes in all"] = len(short)
    counts["keystrokes to type them all"] = sum(len(written[w][a]) + 1 for (w, a), _ in short)
    counts["still waiting"] = sum(part.awaits_review for _, part in short)
    counts["marks that differ from typed"] = sum(p.score != truth[k].score for k, p in short)
    for what, count in counts.items():
        print(f"{what}: {count}, or {count * 60 / len(written):,.0f} for 60 students")


def issue(students, home, format):
    roster = [(f"S{number:04}",) for number in range(students)]
    (home / "roster.csv").write_bytes(to_csv([("student",), *roster]))
    paper = (Path(qbank.__file__).parent / "papers" / "midterm.toml").read_text()
    (home / "exam.toml").write_text(f"seed = 1\n{paper}")
    issued = home / "issued"
    qbank.generate(home / "exam.toml", issued, roster=home / "roster.csv", formats=[format])
    return issued


def waits(students, home):
    issued = issue(students, home, "html")
    record = load_record(issued)
    labels, essays = record.labels(), record.written_labels()
    rows = [
        (who, *(f"{who} wrote this. " * 30 if a in essays else typed.get(a, "") for a in labels))
        for who, typed in simulate_class(record, "desk").items()
    ]
    (home / "typed.csv").write_bytes(to_csv([("student", *labels), *rows]))
    qbank.grade(issued, home / "typed.csv")
    # A desk that has been in use for a while has a long journal.
    with reviewing(issued, quick=True) as review:
        for label in sorted(essays)[1:]:
            for answer in review.answers(part=label):
                review.decide([answer], mark=Fraction(1))
    qbank.grade(issued)
    with at_desk(issued) as page:
        while not page.evaluate(_CURRENT)["pile"].startswith("essay"):
            page.keyboard.press("PageDown")
        page.evaluate(_TIME_KEYS)
        for _ in range(min(students, 60) - 1):
            page.wait_for_selector(".point")
            for key in ("1", "2", "Enter"):
                page.keyboard.press(key)
                page.wait_for_timeout(150)
        report(page)


def report(page, action="decide"):
    """Print the waits since the last report."""
    saved(page)
    shown = page.evaluate("waits.splice(0)")
    saves = page.evaluate(
        "action => performance.getEntries()"
        ".filter(entry => entry.name.endsWith(action)).map(entry => entry.duration)",
        action,
    )
    page.evaluate("performance.clearResourceTimings()")
    for what, times in (("a key is shown", shown), ("a decision is on disk", saves)):
        middle = statistics.median(times)
        most = statistics.quantiles(times, n=20, method="inclusive")[-1]
        print(f"{what} in {middle:.0f} ms; 95% in {most:.0f} ms; all in {max(times):.0f} ms")
    # A key may also come while the page is taking in a new queue.
    stalls = page.evaluate("stalls.splice(0)")
    print("the page's longest task:", f"{max(stalls):.0f} ms" if stalls else "under 50 ms")


def as_if_read(issued, path, sheet, typed, *, stray):
    """Save a file of blank pages, and store the readings that its scans would have had."""
    count = sheet.pages.count + stray
    with pikepdf.new() as pdf:
        pdf.docinfo["/Title"] = sheet.owner
        for _ in range(count):
            pdf.add_blank_page()
        pdf.save(path)
    digest, chance = sha256(path.read_bytes()).hexdigest()[:12], random.Random(sheet.owner)
    (issued / KEPT / digest).mkdir()
    picture, essays = _PICTURE.as_posix(), {p.label for p in sheet.parts if not p.answer}

    def frame(label):
        if label in essays:
            return ReadFrame(picture, "essay", essay=True)
        text = typed.get(label, "").rpartition(" = ")[2].partition(" (")[0]
        if not text:
            return ReadFrame(picture, "empty", "-", 1)
        return ReadFrame(picture, "unclear" if chance.random() < 0.04 else "read", text, 0.999)

    for number in range(1, count + 1):
        frames = {label: (frame(label),) for label, b in sheet.boxes.items() if b.page == number}
        page = ReadPage(f"{digest}-{number}", picture, number)
        if number <= sheet.pages.count:
            page = msgspec.structs.replace(page, sheet=sheet.code, number=number, frames=frames)
        (issued / KEPT / digest / f"{number}.json").write_bytes(msgspec.json.encode([page]))


def scanned_class(students, home):
    """Issue and grade a scanned midterm. Reading ten thousand real scans would take an hour."""
    issued, pile = issue(students, home, "pdf"), home / "pile"
    pile.mkdir()
    (issued / KEPT).mkdir()
    Image.effect_noise((300, 90), 20).save(issued / _PICTURE)
    record = load_record(issued)
    answers = simulate_class(record, "desk")
    for at, sheet in enumerate(record.sheets):
        path = pile / f"scan-{at}.pdf"
        as_if_read(issued, path, sheet, answers[sheet.owner], stray=at < _STRAY_PAGES)
    qbank.grade(issued, pile)


def scanned(students, home):
    if not (home / "pile").exists():
        scanned_class(students, home)
    issued = shutil.copytree(home / "issued", Path(tempfile.mkdtemp(dir=home), "issued"))
    with at_desk(issued) as page:
        print(page.inner_text("#left"))
        page.evaluate(_TIME_KEYS)
        for _ in range(min(students, _STRAY_PAGES)):
            for key in ("ArrowDown", "Enter"):
                page.wait_for_timeout(500)
                page.keyboard.press(key)
        start = time.perf_counter()
        while not page.evaluate(_IS_UP_TO_DATE):
            page.wait_for_timeout(20)
        behind = time.perf_counter() - start
        print(f"stray pages, one a second; the queue is up to date {behind:.2f} s after the last:")
        report(page, "match")
        for pile, presses in (
            ("boxes", ["Enter", "-", "Enter"] * 30 + ["Shift+Enter"] * 5),
            ("essay", ["1", "2", "Enter"] * 30),
        ):
            while not page.evaluate(_CURRENT)["pile"].startswith(pile):
                page.keyboard.press("PageDown")
            for key in presses:
                page.wait_for_selector(".point" if pile == "essay" else ".box")
                page.keyboard.press(key)
                page.wait_for_timeout(150)
            print(f"{pile}:")
            report(page)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("keys", "waits", "scanned"))
    parser.add_argument("of", help="the folder, or the number of students")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep a scanned class here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        if options.measure == "keys":
            keys(Path(options.of), Path(home))
        elif options.measure == "scanned":
            folder = options.keep or Path(home)
            folder.mkdir(exist_ok=True)
            scanned(int(options.of), folder.resolve())
        else:
            waits(int(options.of), Path(home))


if __name__ == "__main__":
    main()
