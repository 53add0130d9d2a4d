"""The desk as one offline page, holding only what another marker needs."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import structs

from qbank.desk.desk import Desk, Queue
from qbank.desk.piles import Card, Question
from qbank.errors import QbankError
from qbank.files import write_atomically
from qbank.grading.amendments import labels_in
from qbank.grading.decisions.desk_file import FORMAT
from qbank.render.html.pages import render_page
from qbank.submissions.submission import fingerprint_of
from qbank.workers import Progress, no_progress

MOST_PICTURE_BYTES = 200_000_000


def write_pack(
    desk: Desk, path: Path, parts: Sequence[str], progress: Progress = no_progress
) -> int:
    """Pack the undecided answers to these parts, or to all. Returns how many there are."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise QbankError(f"{path}: a packed desk is a web page. Give it a name that ends in .html.")
    folder, work = desk.review.folder, desk.review.work
    labels = {label for part in parts for label in labels_in(part, work.record)} or set(work.labels)
    queue = desk.queue(progress)
    waiting = (card for card in queue.cards if isinstance(card, Card) and card.label in labels)
    # Disputes, and answers that already have some decision, are the instructor's to settle.
    cards = [card for card in waiting if card.open and not (card.disputed or _is_decided(card))]
    if not cards:
        raise QbankError("No such answers await a marker, so there is nothing to pack.")
    pictures = dict.fromkeys(picture for card in cards for picture in card.pictures)
    if sum((folder / picture).stat().st_size for picture in pictures) > MOST_PICTURE_BYTES:
        raise QbankError("That is over 200 MB of scans. Pack fewer parts at a time, with --part.")

    piles = {pile.id: pile for pile in queue.piles}
    questions: dict[str, Question] = {}
    asked = {}
    for card in cards:
        if piles[card.pile].view == "answers":
            question = desk.question(card.id)
            asked[card.id] = fingerprint_of(msgspec.to_builtins(question))
            questions[asked[card.id]] = question
    used = {card.pile for card in cards}
    anonymous = [_anonymous(card) for card in cards]
    pack = {
        "format": FORMAT,
        "id": fingerprint_of(path.name, [card.id for card in cards]),
        "name": path.stem,
        "queue": Queue(queue.title, [p for p in queue.piles if p.id in used], anonymous, []),
        "questions": questions,
        "asked": asked,
        "pictures": {name: b64encode((folder / name).read_bytes()).decode() for name in pictures},
    }
    title, content = f"Desk: {queue.title}", msgspec.to_builtins(pack)
    write_atomically(path, render_page("desk/page/desk.html.jinja", title=title, pack=content))
    return len(cards)


def _is_decided(card: Card) -> bool:
    given = card.given
    return given is not None and bool(given.reading or given.mark or given.ticks or given.automatic)


def _anonymous(card: Card) -> Card:
    """The card without its whole page, which shows the name and the answers to other parts."""
    return structs.replace(card, who=card.who if card.on_paper else "", page="")
