"""Exports read back and marked the way Moodle and Canvas do it, with none of qbank's code."""

import base64
import html
import io
import re
import zipfile
from dataclasses import dataclass, field
from decimal import Decimal
from xml.etree import ElementTree

MOODLE_GRADES = {p / q for q in (1, 2, 3, 4, 5, 6, 10) for p in range(q + 1)}
MOODLE_GRADES |= {1 / q for q in (7, 8, 9, 20)}
GAP = re.compile(r"\{(\d*):([A-Z_]+):")


@dataclass
class Answer:
    text: str
    credit: float
    feedback: str = ""


@dataclass
class Gap:
    """One box, list or set of buttons in Moodle."""

    kind: str
    weight: float
    answers: list

    def match(self, typed):
        """The first answer that fits."""
        fits = _number_fits if self.kind == "NUMERICAL" else _pattern_fits
        return next((answer for answer in self.answers if fits(answer.text, typed)), Answer("", 0))

    @property
    def right(self):
        return [answer.text for answer in self.answers if answer.credit > 0]


def _number_fits(answer, typed):
    middle, tolerance = map(float, answer.split(":"))
    tolerance += 1e-14 * max(tolerance, abs(middle), 1e-14)
    return middle - tolerance <= float(typed) <= middle + tolerance


def _pattern_fits(answer, typed):
    bits = (re.escape(bit.replace(r"\*", "*")) for bit in re.split(r"(?<!\\)\*", answer))
    return re.fullmatch(".*".join(bits), typed.strip(), re.I)


@dataclass
class Question:
    category: list
    name: str
    kind: str
    text: str
    solution: str
    marks: float
    gaps: list
    files: dict
    node: ElementTree.Element


def read_moodle(content):
    questions, category = [], []
    for node in ElementTree.fromstring(content):
        kind = node.get("type")
        if kind == "category":
            path = re.split("(?<!/)/(?!/)", node.findtext("category/text"))
            category = [name.replace("//", "/").strip() for name in path]
            continue
        text, marks = node.findtext("questiontext/text"), float(node.findtext("defaultgrade"))
        # Moodle 4.5 aborts the whole import at an ordering question that lacks this.
        assert kind != "ordering" or node.findtext("shownumcorrect") == "0"
        if kind == "cloze":
            text, gaps = _cloze(text)
            marks = sum(gap.weight for gap in gaps)
        else:
            gaps = [Gap(kind, marks, [_answer(element) for element in node.findall("answer")])]
        files = {}
        for holder in node:
            here = {
                element.get("name"): base64.b64decode(element.text)
                for element in holder.findall("file")
            }
            used = re.findall('@@PLUGINFILE@@/([^"]+)', holder.findtext("text") or "")
            assert set(used) == set(here)
            files |= here
        name, solution = node.findtext("name/text"), node.findtext("generalfeedback/text")
        questions.append(Question(category, name, kind, text, solution, marks, gaps, files, node))
    return questions


def _answer(node):
    credit = float(node.get("fraction")) / 100
    assert any(abs(abs(credit) - grade) < 1e-5 for grade in MOODLE_GRADES)
    return Answer(node.findtext("text"), credit, node.findtext("feedback/text"))


def _cloze(text):
    gaps = []
    while start := GAP.search(text):
        at, answers = start.end(), []
        while not answers or text[at - 1] == "~":
            share = re.compile(r"=|%(-?\d+)%|").match(text, at)
            answer, at = _until(text, share.end(), "~#}", ("\\", "&", "&amp;"))
            feedback, at = _until(text, at, "~}", ("\\",)) if text[at - 1] == "#" else ("", at)
            answers.append(
                Answer(answer, 1 if share[0] == "=" else int(share[1] or 0) / 100, feedback)
            )
        assert any(answer.credit == 1 for answer in answers)
        assert len(answers) > 1 or not start[2].startswith("MULTI")
        if start[2] == "NUMERICAL":
            assert all(re.fullmatch(r"-?[\d.]+:[\d.]+", answer.text) for answer in answers)
        gaps.append(Gap(start[2], int(start[1]), answers))
        text = f"{text[: start.start()]}{{#{len(gaps)}}}{text[at:]}"
    assert re.findall(r"\{#(\d+)\}", text) == [str(n + 1) for n in range(len(gaps))]
    return text, gaps


def _until(text, start, stops, escapes):
    end = start
    while text[end] not in stops or text.endswith(escapes, 0, end):
        end += 1
    return html.unescape(text[start:end]).replace(r"\}", "}").replace(r"\#", "#"), end + 1


@dataclass
class Item:
    ident: str
    title: str
    kind: str
    points: float
    text: str
    feedback: dict
    choices: dict
    """For each response, its options' texts by id."""
    ranges: list = field(default_factory=list)
    keys: list = field(default_factory=list)
    """Each (response, id or text) that scores."""

    def accepts(self, typed):
        if self.kind == "short_answer_question":
            return typed.strip().lower() in [key.lower() for _, key in self.keys]
        number = Decimal(f"{float(typed):.4f}")  # the page does this to what is typed
        return any(low <= number <= high for low, high in self.ranges)

    @property
    def right(self):
        return [self.choices[response][id] for response, id in self.keys]


@dataclass
class CanvasQuiz:
    title: str
    settings: dict
    items: list
    groups: list
    """The number picked, the points and the items of each."""


def read_canvas(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest = ElementTree.fromstring(files["imsmanifest.xml"])
    listed = {element.get("href") for element in manifest.iterfind(".//{*}file")}
    assert listed == set(files) - {"imsmanifest.xml"}
    quizzes = []
    for resource in manifest.iterfind(".//{*}resource[@type='imsqti_xmlv1p2']"):
        source = files[resource.find("{*}file").get("href")]
        for path in re.findall(rb'%24IMS-CC-FILEBASE%24/([^"]+)', source):
            assert files[path.decode()].startswith(b"\x89PNG")
        root = ElementTree.fromstring(source)
        assert root.tag == "{http://www.imsglobal.org/xsd/ims_qtiasiv1p2}questestinterop"
        for node in root.iter():
            node.tag = node.tag.partition("}")[2]
        meta = ElementTree.fromstring(files[f"{root[0].get('ident')}/assessment_meta.xml"])
        groups = [
            (
                int(section.findtext(".//selection_number")),
                float(section.findtext(".//points_per_item")),
                [_item(node) for node in section.findall("item")],
            )
            for section in root.iterfind("assessment/section/section")
        ]
        settings = {node.tag.partition("}")[2]: node.text for node in meta}
        items = [_item(node) for node in root.iter("item")]
        quizzes.append(CanvasQuiz(root[0].get("title"), settings, items, groups))
    idents = [item.ident for quiz in quizzes for item in quiz.items]
    assert len(set(idents)) == len(idents)
    return quizzes


def _item(node):
    about = {element[0].text: element[1].text for element in node.iter("qtimetadatafield")}
    item = Item(
        node.get("ident"),
        node.get("title"),
        about["question_type"],
        float(about["points_possible"]),
        node.findtext("presentation/material/mattext"),
        {
            element.get("ident"): element.findtext(".//mattext")
            for element in node.findall("itemfeedback")
        },
        {
            element.get("ident"): {
                label.get("ident"): label.findtext(".//mattext")
                for label in element.iter("response_label")
            }
            for element in node.iter("response_lid")
        },
    )
    assert {element.get("linkrefid") for element in node.iter("displayfeedback")} == set(
        item.feedback
    )
    for condition in node.iter("respcondition"):
        test = condition.find("conditionvar")
        if test.find("vargte") is not None:  # Canvas takes any range for right, whatever it scores
            ends = (Decimal(repr(float(test.findtext(end)))) for end in ("vargte", "varlte"))
            item.ranges.append(tuple(ends))
        elif condition.find("setvar") is not None or item.kind == "short_answer_question":
            wanted = test.findall("varequal") + test.findall("and/varequal")
            item.keys += [(element.get("respident"), element.text) for element in wanted]
    return item
