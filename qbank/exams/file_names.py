"""File names for students' IDs that are safe and distinct on every system."""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import sha256

_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
LONGEST = 60


def file_stems(ids: Iterable[str]) -> dict[str, str]:
    """Each ID's file name, less the suffix: `S001` stays, and `ME/21/045` becomes `ME-21-045`.

    A name that is taken, even in another case, gains a short hash of the ID. Pass the owners of
    all a record's sheets in its order: later students then never change an earlier one's name.
    """
    stems: dict[str, str] = {}
    taken: set[str] = set()
    for id in ids:
        letters = "".join(
            c for c in unicodedata.normalize("NFKD", id) if not unicodedata.combining(c)
        )
        stem = re.sub(r"[^A-Za-z0-9_@.-]+", "-", letters)[:LONGEST].strip("-.")
        if _DEVICE.fullmatch(stem.partition(".")[0]):
            stem = f"_{stem}"
        while not stem or stem.lower() in taken:
            stem = f"{stem or 'student'}-{sha256(id.encode()).hexdigest()[:6]}"
        stems[id] = stem
        taken.add(stem.lower())
    return stems
