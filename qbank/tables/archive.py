"""Every file under the paths given, through folders and zips. Nothing is unpacked to disk."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from qbank.errors import QbankError, did_you_mean
from qbank.tables import limits
from qbank.tables.limits import Unreadable, check_limit

TABLES = {".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods"}
_READABLE = {*TABLES, ".txt", ".text", ".md", ".json", ".zip", ""}
_ONLINE_TEXT = ("onlinetext.html", "_text.html")  # typed into Moodle's or Canvas's own box
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)
_LEAST_COST = 2_000  # bytes that each member counts for, so that empty ones are limited too


@dataclass(frozen=True)
class File:
    place: str
    trail: tuple[str, ...]  # the names of its folders and zips, then its own
    raw: bytes = b""
    checksum: str = ""
    problem: str = ""
    ignored: str = ""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.trail[-1]).suffix.lower()

    def inside(self, *names: str) -> "File":
        return File("/".join((self.place, *names)), (*self.trail, *names))


@dataclass
class _Allowance:
    limit: int
    spent: int = 0
    outer: "_Allowance | None" = None

    def spend(self, size: int) -> None:
        check_limit(self.spent + size, self.limit, "bytes when its zip is unpacked")
        if self.outer:
            self.outer.spend(size)
        self.spent += size


def require(path: Path) -> None:
    if not path.exists():
        beside = [other.name for other in path.parent.glob("*")]
        raise QbankError(f"{path}: no such file or folder.{did_you_mean(path.name, beside)}")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            check_limit(path.stat().st_size, limits.MAX_FILE_BYTES, "bytes")
            return file.read()
    except OSError as error:
        raise Unreadable(f"it could not be opened ({error.strerror}).") from error


def files_under(paths: Sequence[Path]) -> Iterator[File]:
    for path in paths:
        require(path)
    seen: set[Path] = set()
    for path in paths:
        trail = tuple(map(_text, path.resolve().parts[-2:]))
        yield from _on_disk(path, File(_text(path.as_posix()), trail), seen)


def _text(name: str) -> str:
    """A name on disk may hold bytes that are no characters."""
    return name.encode(errors="replace").decode()


def _clutter(file: File, names: Sequence[str]) -> File | None:
    if any(name.startswith((".", "~$")) or name.lower() in _CLUTTER for name in names):
        return replace(file, ignored="a system, hidden or lock file")
    return None


def _on_disk(path: Path, file: File, seen: set[Path]) -> Iterator[File]:
    try:
        real = path.resolve(strict=True)
        if real in seen:
            return
        seen.add(real)
        if path.is_dir():
            for child in sorted(path.iterdir()):
                inner = file.inside(_text(child.name))
                clutter = _clutter(inner, [child.name])
                yield from [clutter] if clutter else _on_disk(child, inner, seen)
        elif not path.is_file():
            yield replace(file, ignored="not an ordinary file")
        elif file.suffix == ".zip":
            file = replace(file, checksum=_checksum(path))
            yield from _in_zip(path, file, 1, _Allowance(limits.MAX_ZIP_BYTES))
        else:
            yield _loaded(replace(file, checksum=_checksum(path)), partial(read_bytes, path))
    except (OSError, RuntimeError):
        yield replace(file, problem="it could not be opened. Check that you may read it.")


def _checksum(path: Path) -> str:
    """What a zip would record, so that unpacking one changes no fingerprint."""
    size = path.stat().st_size
    return f"{size}:{zlib.crc32(read_bytes(path)) if size <= limits.MAX_FILE_BYTES else 0}"


def _loaded(file: File, read: Callable[[], bytes]) -> File:
    if file.suffix not in _READABLE and not file.trail[-1].endswith(_ONLINE_TEXT):
        problem = f"{file.suffix} files cannot be marked. Type its answers into a text file."
        return replace(file, problem=problem)
    try:
        return replace(file, raw=read())
    except Unreadable as error:
        return replace(file, problem=str(error))


def _in_zip(source: Path | io.BytesIO, file: File, depth: int, room: _Allowance) -> Iterator[File]:
    try:
        check_limit(depth, limits.MAX_ZIP_DEPTH, "levels of zips inside zips")
        archive = zipfile.ZipFile(source)
        members = [member for member in archive.infolist() if not member.filename.endswith("/")]
        check_limit(len(members), limits.MAX_ZIP_MEMBERS, "files inside")
        room.spend(_LEAST_COST * len(members))
        if not members:
            raise Unreadable("the zip is empty.")
    except Unreadable as error:
        yield replace(file, problem=str(error))
        return
    except _ZIP_FAULTS:
        yield replace(file, problem="the zip is damaged. Download it again.")
        return
    with archive:
        for member in members:
            names = _names(member)
            inner = replace(file.inside(*names), checksum=f"{member.file_size}:{member.CRC}")
            inner = _clutter(inner, names) or _loaded(inner, partial(_read, archive, member, room))
            if inner.suffix == ".zip" and inner.raw:
                share = _Allowance(room.limit // 10, outer=room)
                yield from _in_zip(io.BytesIO(inner.raw), inner, depth + 1, share)
            else:
                yield inner


def _names(member: zipfile.ZipInfo) -> list[str]:
    name = member.filename
    if not member.flag_bits & 0x800:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so
            name = name.encode("cp437").decode()
    names = name.replace("\\", "/").split("/")
    return [part for part in names if part not in ("", ".", "..")] or ["unnamed"]


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo, room: _Allowance) -> bytes:
    check_limit(member.file_size, limits.MAX_FILE_BYTES, "bytes")
    room.spend(member.file_size)
    # Other methods unpack without regard to the size asked for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("it is packed by an unusual method. Unpack the zip and give the folder.")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except _ZIP_FAULTS as error:
        raise Unreadable("it is damaged, or its zip has a password. Unpack it yourself.") from error
