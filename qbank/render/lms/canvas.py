"""A Canvas QTI package.

Canvas draws each question of a quiz on its own, and only a numerical question, with its one box,
has a tolerance. So parts that share their numbers can be kept together only by giving each
variant a quiz of its own. An exam with no such parts is one quiz of random groups.
"""

import io
from collections.abc import Callable
from dataclasses import replace
from hashlib import sha256
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from qbank.render.lms import seal
from qbank.render.lms.elements import element, fields, serialised
from qbank.render.lms.markup import Markup, literal, png_picture
from qbank.render.lms.qti import is_one_item, items, metadata, notice
from qbank.render.lms.quiz import LmsQuiz, QuestionGroup
from qbank.render.paper.paper import PrintedSection
from qbank.render.paper.wording import fill
from qbank.solver.numbers import plain

FIGURES = "figures"
_QTI = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_CANVAS = "http://canvas.instructure.com/xsd/cccv1p0"
_MANIFEST = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
_SETTINGS = "associatedcontent/imscc_xmlv1p1/learning-application-resource"
LONGEST_TITLE = 200


def needs_versions(quiz: LmsQuiz) -> bool:
    return not all(is_one_item(exported) for group in quiz.groups for exported in group.variants)


def as_dealt(quiz: LmsQuiz) -> LmsQuiz:
    """The quiz without those variants of a pool that no version has room for."""
    if not needs_versions(quiz):
        return quiz
    groups = (replace(group, variants=group.variants[: quiz.variants]) for group in quiz.groups)
    return replace(quiz, groups=tuple(groups))


def to_canvas(quiz: LmsQuiz, written: Callable[[], None]) -> bytes:
    """The quiz as a Canvas package. `written` is called after each variant."""
    markup = Markup(f"%24IMS-CC-FILEBASE%24/{FIGURES}", png_picture)
    files: dict[str, bytes] = {}
    resources: list[Element] = []
    for version in range(quiz.variants) if needs_versions(quiz) else (None,):
        title = _title(quiz, version)
        root = _questions(quiz, version, markup, written)
        ident = _identify(root, title)
        about = metadata(cc_maxattempts=1)
        assessment = element("assessment", about, root, ident=ident, title=title)
        paper, meta = f"{ident}/{ident}.xml", f"{ident}/assessment_meta.xml"
        files[paper] = serialised(element("questestinterop", assessment, xmlns=_QTI))
        files[meta] = serialised(_settings(quiz, ident, title, markup))
        resources.append(_resource(ident, "imsqti_xmlv1p2", paper))
        resources[-1].append(element("dependency", identifierref=f"{ident}meta"))
        resources.append(_resource(f"{ident}meta", _SETTINGS, meta, href=meta))
    for name, png in markup.figures.items():
        path = f"{FIGURES}/{name}"
        files[path] = png
        resources.append(_resource(name.partition(".")[0], "webcontent", path, href=path))
    manifest = element(
        "manifest",
        element("metadata", *fields(schema="IMS Content", schemaversion="1.1.3")),
        element("organizations"),
        element("resources", *resources),
        identifier=f"{ident}manifest",
        xmlns=_MANIFEST,
    )
    return _zipped({"imsmanifest.xml": serialised(manifest)} | files)


def _title(quiz: LmsQuiz, version: int | None) -> str:
    title = quiz.heading.title[:LONGEST_TITLE]
    if version is None or quiz.variants == 1:
        return title
    number = f"{version + 1:0{len(str(quiz.variants))}}"
    return f"{title} ({fill(quiz.heading.wording.version, number=number) or number})"


def _questions(
    quiz: LmsQuiz, version: int | None, markup: Markup, written: Callable[[], None]
) -> Element:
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
        for at in range(len(group.variants)) if version is None else (version,):
            exported = group.variants[at]
            title = f"{group.name}.{at + 1} {exported.title[:LONGEST_TITLE]}"
            holder.extend(
                items(exported, f"q{group.name}v{at}", title, markup, quiz.heading.wording)
            )
            written()
    return root


def _random_group(group: QuestionGroup) -> Element:
    points = fields(points_per_item=plain(group.variants[0].marks, 7))
    selection = element(
        "selection", *fields(selection_number=1), element("selection_extension", *points)
    )
    title = f"{group.name} {group.title[:LONGEST_TITLE]}"
    ordering = element("selection_ordering", selection)
    return element("section", ordering, ident=f"q{group.name}", title=title)


def _identify(root: Element, title: str) -> str:
    """Name a quiz and its items by their content: an import replaces whatever has the same name."""
    digest = sha256(ascii([title, *root.itertext()]).encode()).hexdigest()
    ident = f"g{digest[:24]}"
    for each in root.iterfind(".//*[@title]"):
        each.set("ident", ident + each.attrib["ident"])
    return ident


def _settings(quiz: LmsQuiz, ident: str, title: str, markup: Markup) -> Element:
    """A quiz's settings: unpublished, and with results hidden from students.

    Others who share a variant may still be at work when one student finishes.
    """
    total = sum(group.variants[0].marks for group in quiz.groups)
    assigned = needs_versions(quiz) and quiz.variants > 1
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


def _zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = ZipInfo(name)  # undated, so that the bytes repeat
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, content, ZIP_DEFLATED)
        archive.comment = bytes(seal.LENGTH)  # the comment ends the file, and becomes the seal
    return seal.sealed(buffer.getvalue()[: -seal.LENGTH])
