"""A Canvas QTI package.

Canvas draws each question of a quiz on its own, and only a numerical question, with its one box,
has a tolerance. So parts that share their numbers can be kept together only by giving each
variant a quiz of its own. An exam with no such parts is one quiz of random groups.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from hashlib import sha256
from tempfile import TemporaryFile
from typing import NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from qbank.render.lms import seal
from qbank.render.lms.elements import element, fields, nested, serialised
from qbank.render.lms.markup import Markup, literal, png_picture
from qbank.render.lms.qti import items, metadata, notice
from qbank.render.lms.quiz import DrawnVariant, LmsQuiz, QuestionGroup, write_each
from qbank.render.lms.spool import Spool, Stored
from qbank.render.paper.paper import PrintedSection
from qbank.render.paper.wording import Wording, fill
from qbank.solver.numbers import plain
from qbank.workers import Progress, Workers, no_progress

FIGURES = "figures"
_QTI = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_CANVAS = "http://canvas.instructure.com/xsd/cccv1p0"
_MANIFEST = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
_SETTINGS = "associatedcontent/imscc_xmlv1p1/learning-application-resource"
LONGEST_TITLE = 200
_GAP = "gap"
"""The element that keeps the place of a variant's items, which a worker writes."""
_QUIZ_IDENT = "\0"
"""What stands for a quiz's name until all of it is written. No text can hold this character."""


class _Job(NamedTuple):
    drawn: DrawnVariant
    ident: str
    title: str


class _WrittenItems(NamedTuple):
    xml: bytes
    texts: bytes
    """What they add to the digest that names their quiz."""
    figures: dict[str, bytes]


class _Figures:
    """The package's pictures by name, each stored once."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self.stored: dict[str, Stored] = {}

    def add(self, figures: dict[str, bytes]) -> None:
        for name, picture in figures.items():
            if name not in self.stored:
                self.stored[name] = self._spool.add(picture)


def needs_versions(quiz: LmsQuiz) -> bool:
    return not all(drawn.is_one_item for group in quiz.groups for drawn in group.variants)


def as_dealt(quiz: LmsQuiz) -> LmsQuiz:
    """The quiz without those variants of a pool that no version has room for."""
    if not needs_versions(quiz):
        return quiz
    groups = (replace(group, variants=group.variants[: quiz.variants]) for group in quiz.groups)
    return replace(quiz, groups=tuple(groups))


def to_canvas(
    quiz: LmsQuiz, spool: Spool, workers: Workers, progress: Progress = no_progress
) -> Iterator[bytes]:
    """The quiz as a Canvas package, in blocks that are read from the spool as they are taken."""
    in_versions = needs_versions(quiz)
    versions = range(quiz.variants) if in_versions else (None,)
    jobs = [job for version in versions for group in quiz.groups for job in _jobs(group, version)]
    # Items lie under the file's root, the assessment, its section, and perhaps a random group.
    write = partial(_write, quiz.heading.wording, 3 if in_versions else 4)
    written, figures = write_each(write, jobs, workers, progress), _Figures(spool)
    files: dict[str, Iterable[bytes]] = {}
    resources: list[Element] = []
    for version in versions:
        title, markup = _title(quiz, version), _markup()
        root = _questions(quiz, version, markup)
        ident, stored = _fill(root, title, written, spool, figures)
        about = metadata(cc_maxattempts=1)
        assessment = element("assessment", about, root, ident=ident, title=title)
        paper, meta = f"{ident}/{ident}.xml", f"{ident}/assessment_meta.xml"
        frame = spool.add(serialised(element("questestinterop", assessment, xmlns=_QTI)))
        files[paper] = _paper(spool, frame, stored, ident)
        settings = _settings(quiz, ident, title, markup, assigned=len(versions) > 1)
        files[meta] = map(spool.read, [spool.add(serialised(settings))])
        figures.add(markup.figures)
        resources.append(_resource(ident, "imsqti_xmlv1p2", paper))
        resources[-1].append(element("dependency", identifierref=f"{ident}meta"))
        resources.append(_resource(f"{ident}meta", _SETTINGS, meta, href=meta))
    for name, picture in figures.stored.items():
        path = f"{FIGURES}/{name}"
        files[path] = map(spool.read, [picture])
        resources.append(_resource(name.partition(".")[0], "webcontent", path, href=path))
    manifest = element(
        "manifest",
        element("metadata", *fields(schema="IMS Content", schemaversion="1.1.3")),
        element("organizations"),
        element("resources", *resources),
        identifier=f"{ident}manifest",
        xmlns=_MANIFEST,
    )
    return _zipped({"imsmanifest.xml": [serialised(manifest)], **files})


def _title(quiz: LmsQuiz, version: int | None) -> str:
    title = quiz.heading.title[:LONGEST_TITLE]
    if version is None or quiz.variants == 1:
        return title
    number = f"{version + 1:0{len(str(quiz.variants))}}"
    return f"{title} ({fill(quiz.heading.wording.version, number=number) or number})"


def _markup() -> Markup:
    return Markup(f"%24IMS-CC-FILEBASE%24/{FIGURES}", png_picture)


def _jobs(group: QuestionGroup, version: int | None) -> Iterator[_Job]:
    """The variants of a question that a version holds. With no versions, that is all of them."""
    for at in range(len(group.variants)) if version is None else (version,):
        drawn = group.variants[at]
        title = f"{group.name}.{at + 1} {drawn.title[:LONGEST_TITLE]}"
        yield _Job(drawn, f"q{group.name}v{at}", title)


def _write(words: Wording, level: int, job: _Job) -> _WrittenItems:
    markup = _markup()
    made = items(job.drawn.rebuilt(), job.ident, job.title, markup, words)
    texts = _listed(text for item in made for text in item.itertext())
    for item in made:
        item.set("ident", _QUIZ_IDENT + item.attrib["ident"])
    return _WrittenItems(nested(level, *made), texts, markup.figures)


def _questions(quiz: LmsQuiz, version: int | None, markup: Markup) -> Element:
    """A quiz's section, with a gap for each variant."""
    root, section = element("section", ident="root_section"), PrintedSection()
    for group in quiz.groups:
        if group.section != section:
            section = group.section
            heading = section.title and f"<h3>{literal(section.title)}</h3>"
            if html := heading + markup.html(section.instructions):
                root.append(notice(f"s{group.name}", section.title[:LONGEST_TITLE], html))
        holder = root
        if version is None:
            holder = _random_group(group)
            root.append(holder)
        holder.extend(element(_GAP) for _ in _jobs(group, version))
    return root


def _random_group(group: QuestionGroup) -> Element:
    points = fields(points_per_item=plain(group.variants[0].marks, 7))
    selection = element(
        "selection", *fields(selection_number=1), element("selection_extension", *points)
    )
    title = f"{group.name} {group.title[:LONGEST_TITLE]}"
    ordering = element("selection_ordering", selection)
    return element("section", ordering, ident=f"q{group.name}", title=title)


def _fill(
    root: Element, title: str, written: Iterator[_WrittenItems], spool: Spool, figures: _Figures
) -> tuple[str, list[Stored]]:
    """Take the items for each gap. Returns the quiz's name, and where the items are stored.

    A quiz and its items are named by their content: an import replaces whatever has the same name.
    """
    digest, stored = sha256(f"[{title!a}".encode()), []
    for each in root.iter():
        if each.tag == _GAP:
            variant = next(written)
            digest.update(variant.texts)
            stored.append(spool.add(variant.xml))
            figures.add(variant.figures)
        elif each.text:
            digest.update(_listed([each.text]))
    digest.update(b"]")
    ident = f"g{digest.hexdigest()[:24]}"
    for each in root.iterfind(".//*[@title]"):
        each.set("ident", ident + each.attrib["ident"])
    return ident, stored


def _listed(texts: Iterable[str]) -> bytes:
    return "".join(f", {text!a}" for text in texts).encode()


def _paper(spool: Spool, frame: Stored, stored: Sequence[Stored], ident: str) -> Iterator[bytes]:
    """The blocks of a quiz's file: its frame, with a variant's items in each gap."""
    *befores, end = spool.read(frame).split(f"<{_GAP} />".encode())
    for before, variant in zip(befores, stored, strict=True):
        yield before + spool.read(variant).replace(_QUIZ_IDENT.encode(), ident.encode())
    yield end


def _settings(quiz: LmsQuiz, ident: str, title: str, markup: Markup, *, assigned: bool) -> Element:
    """A quiz's settings: unpublished, and with results hidden from students.

    Others who share a variant may still be at work when one student finishes.
    """
    total = sum(group.variants[0].marks for group in quiz.groups)
    return element(
        "quiz",
        *fields(title=title, description=markup.html(quiz.heading.instructions)),
        *fields(quiz_type="assignment", points_possible=plain(total, 7), allowed_attempts=1),
        *fields(shuffle_answers="false", hide_results="always", available="false"),
        *fields(only_visible_to_overrides=str(assigned).lower()),
        *(fields(time_limit=quiz.minutes) if quiz.minutes else ()),
        identifier=ident,
        xmlns=_CANVAS,
    )


def _resource(ident: str, kind: str, path: str, **attributes: str) -> Element:
    file = element("file", href=path)
    return element("resource", file, identifier=ident, type=kind, **attributes)


def _zipped(files: dict[str, Iterable[bytes]]) -> Iterator[bytes]:
    with TemporaryFile() as file:
        with ZipFile(file, "w") as archive:
            for name, blocks in files.items():
                entry = ZipInfo(name)  # undated, so that the bytes repeat
                entry.create_system, entry.external_attr = 3, 0o100644 << 16
                entry.compress_type = ZIP_DEFLATED
                with archive.open(entry, "w") as member:
                    member.writelines(blocks)
            archive.comment = bytes(seal.LENGTH)  # the comment ends the file, and becomes the seal
        yield from seal.sealed(seal.body_of(file))
