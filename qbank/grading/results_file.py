"""The results of the last run of `grade`, kept so that grades can be read without marking again.

The file is gzipped JSON lines: a header, the class without its students, then a line for each
student. So neither writing nor reading holds a whole class's JSON in memory.
"""

import gzip
import json
import zlib
from fractions import Fraction
from functools import lru_cache
from hashlib import file_digest, sha256
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from qbank.errors import QbankError
from qbank.exams.printing.fragments import qbank_version
from qbank.exams.record import INSTRUCTOR, RECORD
from qbank.grading.results import ClassResult, StudentResult
from qbank.grading.store import Journal, load_journal
from qbank.sealed import fraction_as_text
from qbank.words import shell_quoted

FORMAT = 1
RESULTS = Path(INSTRUCTOR, "results.jsonl.gz")
_ENCODER = msgspec.json.Encoder(enc_hook=fraction_as_text, order="deterministic")


class _Header(Struct, frozen=True):
    format: int
    inputs: str
    """The `inputs_digest` of what was marked."""


def digest(*values: object) -> str:
    """A hash that later versions must repeat, or stored results would seem out of date."""
    return sha256(_as_plain_json(values)).hexdigest()[:32]


def quick_digest(*values: object) -> str:
    """A hash that is compared only with those made by the same version of qbank."""
    return sha256(_as_json(values)).hexdigest()[:32]


def exam_digest(folder: Path, journal: Journal) -> str:
    """A digest of what every student's marks depend on: qbank, the record and its amendments."""
    return digest(qbank_version(), _record_digest(folder), journal.amendments)


def inputs_digest(folder: Path, journal: Journal) -> str:
    """A digest of the record and of all the answer files, amendments and decisions."""
    return digest(_record_digest(folder), journal.batches, journal.amendments, journal.ledger.stamp)


def _record_digest(folder: Path) -> str:
    with (folder / RECORD).open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def write_results(path: Path, result: ClassResult, inputs: str) -> None:
    lines = (_Header(FORMAT, inputs), structs.replace(result, students=()), *result.students)
    # With no name or clock in the gzip header, the same results give the same bytes.
    with path.open("wb") as file, gzip.GzipFile("", "wb", 1, file, mtime=0) as zipped:
        for line in lines:
            zipped.write(_as_json(line) + b"\n")


def load_results(folder: Path) -> ClassResult:
    """The class's results. They are refused if anything has been handed in or decided since."""
    stored = read_results(folder)
    if stored is None or stored[0] != inputs_digest(folder, load_journal(folder)):
        command = f"qbank grade {shell_quoted(folder)}"
        raise QbankError(f"{folder}: the marks are not up to date. Run `{command}`.")
    return stored[1]


def read_results(folder: Path) -> tuple[str, ClassResult] | None:
    """The stored results, however old, after the digest of their inputs.

    Marking can always make them again, so a missing or damaged file gives None.
    """
    try:
        with gzip.open(folder / RESULTS) as file:
            header = msgspec.json.decode(file.readline(), type=_Header)
            if header.format != FORMAT:
                return None
            result = msgspec.convert(json.loads(file.readline()), ClassResult)
            students = tuple(
                msgspec.convert(json.loads(line), StudentResult, dec_hook=_fraction).compacted()
                for line in file
            )
    except (OSError, EOFError, ValueError, zlib.error, msgspec.DecodeError):
        return None
    return header.inputs, structs.replace(result, students=students)


def _as_json(value: object) -> bytes:
    try:
        return _ENCODER.encode(value)
    except UnicodeEncodeError:
        return _as_plain_json(value)


def _as_plain_json(value: object) -> bytes:
    # Unlike msgspec's encoder, `json` takes the broken characters that a file's name may hold.
    plain = msgspec.to_builtins(value, enc_hook=fraction_as_text, order="deterministic")
    return json.dumps(plain, check_circular=False).encode()


def _fraction(_: type, text: str) -> Fraction:
    return _shared_fraction(text)


@lru_cache(maxsize=4096)
def _shared_fraction(text: str) -> Fraction:
    """A class has few distinct marks, so sharing them saves both time and memory."""
    return Fraction(text)
