"""What a file's name and folders, or the LMS that it came through, say of whose it is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from qbank.submissions.lms import SYSTEMS
from qbank.submissions.lms.system import Upload
from qbank.submissions.submission import Submission, Timestamp
from qbank.tables.contents import Known

Trail = tuple[str, ...]
"""The names of a file's folders and zips, then its own."""


def upload_of(trail: Trail, listed: Mapping[Trail, Upload]) -> Upload:
    """The outermost name that an LMS gave. Those inside it are the student's own choice."""
    found = [
        upload
        for depth, name in enumerate(trail, 1)
        for upload in (listed.get(trail[:depth]), *(lms.upload(name) for lms in SYSTEMS))
        if upload
    ]
    if found and found[0].lms_names:
        # A download called `quiz_2_2027_all.zip` looks like one of Canvas's uploads.
        innermost = next(upload for upload in reversed(found) if upload.lms_names)
        return replace(innermost, marked_late=any(upload.marked_late for upload in found))
    return found[0] if found else Upload()


def with_names(
    found: Sequence[Submission], trail: Trail, upload: Upload, time: Timestamp | None, known: Known
) -> list[Submission]:
    stem = PurePosixPath(trail[-1]).stem
    names = (stem, *(folder.removesuffix(".zip") for folder in trail[-2:-1]))
    shared = len(found) > 1
    path_words = () if shared else tuple(dict.fromkeys(_path_words(names)))
    # A folder named for a year could pass for an ID, so it is evidence only where none is given.
    filed_as = stem, _bare(stem)
    login = next(filter(known.is_id, upload.possible_logins), "".join(upload.possible_logins[-1:]))
    named = []
    for each in found:
        each = replace(
            each,
            lms_names=upload.lms_names or each.lms_names,
            path_words=path_words,
            filed_as=filed_as,
            shared=shared,
            # A table that a student uploaded holds whatever time they chose to type.
            received=each.received if upload == Upload() else time,
            marked_late=upload.marked_late,
            participant=upload.participant,
        )
        if login:
            each = replace(each.with_inferred(login), login=login)
        if time:
            each = replace(each, time=time)
        named.append(each)
    return named


def _bare(name: str) -> str:
    """`S001` from `answers-S001 (2)`."""
    return re.sub(r"(?i)[-_ ]*answers?[-_ ]*| ?\(\d+\)$", "", name)


def _path_words(names: Sequence[str]) -> Iterator[str]:
    """`S001/answers.txt`, `Asha Rao.pdf`, `midterm_S001 (2).txt`; but 2 there is nobody's ID."""
    for name in names:
        yield name
        yield _bare(name)
        for pieces in (re.split(r"[\s_]+", name), re.split(r"[\s_.-]+", name)):
            yield from (piece for piece in pieces if len(piece) > 2 and re.search(r"[\d@]", piece))
