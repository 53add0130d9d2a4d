"""One variant as Canvas's QTI 1.2 items, in the shapes that Canvas itself exports."""

from dataclasses import dataclass, field
from fractions import Fraction
from xml.etree.ElementTree import Element

from qbank.questions.part import Part
from qbank.questions.variant.prose import question_text, solution_text
from qbank.questions.variant.variant import Variant
from qbank.render.lms.answers import (
    ListedAnswer,
    bands,
    digits,
    form_of,
    mistake_values,
    options,
    spellings,
)
from qbank.render.lms.elements import element, fields
from qbank.render.lms.markup import Markup, advice, inline, lettered, literal, prompt
from qbank.render.lms.quiz import ExportedVariant
from qbank.render.paper.paper import LabelledPart
from qbank.render.paper.wording import Wording
from qbank.solver.numbers import NUMBER, plain

PLACES = 4
"""Canvas's page rounds a typed number to this many."""
RESPONSE = "response1"


@dataclass(frozen=True)
class _Body:
    """What differs between the types of item."""

    kind: str
    responses: list[Element] = field(default_factory=list)
    conditions: list[Element] = field(default_factory=list)
    html: str = ""
    feedback: dict[str, str] = field(default_factory=dict)


def is_one_item(exported: ExportedVariant) -> bool:
    """Whether one item can hold the question. Its drop-downs must be worth equal marks."""
    alike = len({asked.marks for asked in exported.parts}) == 1
    return len(exported.parts) == 1 or (exported.matching and alike)


def shift(part: Part) -> int:
    """The power of ten by which an answer is asked to be multiplied, to lose no places."""
    return max(part.rules.places - PLACES, 0) if part.kind.decimal else 0


def items(
    exported: ExportedVariant, ident: str, title: str, markup: Markup, words: Wording
) -> list[Element]:
    """The question as one item, or as one for each part.

    Every item states the data, and the last has the solution.
    """
    stem = markup.html(question_text(exported.variant))
    solution = markup.html(solution_text(exported.variant))
    if exported.matching and is_one_item(exported):
        rows = [
            (inline(asked.part.prompt), options(exported.variant, asked.part))
            for asked in exported.parts
        ]
        stem += lettered(exported.parts[0].part)
        return [_item(ident, title, stem, exported.marks, _dropdowns(rows), solution)]
    made = []
    for at, asked in enumerate(exported.parts):
        several, last = len(exported.parts) > 1, asked is exported.parts[-1]
        folded = f"<details><summary>{literal(exported.title)}</summary>{stem}</details>"
        line = prompt(asked, words, labelled=several)
        text = (folded if at else stem) + (line and f"<p>{line}</p>")
        typing = {"number": words.lms_numbers, "text": words.lms_spelling}
        text += advice(typing.get(form_of(asked.part), ""))
        name = f"{title} {asked.label}" if several else title
        body = _body(exported.variant, asked)
        made.append(_item(f"{ident}p{at}", name, text, asked.marks, body, solution if last else ""))
    return made


def notice(ident: str, title: str, html: str) -> Element:
    return _item(ident, title, html, Fraction(0), _Body("text_only"), "")


def metadata(**values: object) -> Element:
    pairs = (fields(fieldlabel=label, fieldentry=entry) for label, entry in values.items())
    return element("qtimetadata", *(element("qtimetadatafield", *pair) for pair in pairs))


def _item(ident: str, title: str, html: str, marks: Fraction, body: _Body, solved: str) -> Element:
    about = metadata(question_type=f"{body.kind}_question", points_possible=plain(marks, 7))
    shown = element("presentation", _material(f"<div>{html}{body.html}</div>"), *body.responses)
    item = element("item", element("itemmetadata", about), shown, ident=ident, title=title)
    if body.responses:
        score = element("decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
        always = _comment(element("other"), "general_fb") if solved else None
        item.append(element("resprocessing", element("outcomes", score), always, *body.conditions))
    for name, text in ({"general_fb": solved} | body.feedback).items():
        if text:
            item.append(element("itemfeedback", element("flow_mat", _material(text)), ident=name))
    return item


def _material(text: str, kind: str = "html") -> Element:
    return element("material", element("mattext", text, texttype=f"text/{kind}"))


def _equal(value: object, response: str = RESPONSE) -> Element:
    return element("varequal", str(value), respident=response)


def _comment(test: Element, feedback: str) -> Element:
    link = element("displayfeedback", feedbacktype="Response", linkrefid=feedback)
    return element("respcondition", element("conditionvar", test), link, **{"continue": "Yes"})


def _right(*tests: Element) -> Element:
    full = element("setvar", "100", action="Set", varname="SCORE")
    return element("respcondition", element("conditionvar", *tests), full, **{"continue": "No"})


def _box(**attributes: str) -> list[Element]:
    box = element("render_fib", element("response_label", ident="answer1"), **attributes)
    return [element("response_str", box, ident=RESPONSE, rcardinality="Single")]


def _choices(materials: dict[int, Element]) -> Element:
    labels = (
        element("response_label", material, ident=str(id)) for id, material in materials.items()
    )
    return element("render_choice", *labels)


def _body(variant: Variant, asked: LabelledPart) -> _Body:
    part = asked.part
    match form_of(part):
        case "number":
            return _numerical(variant, part)
        case "choice" | "multiple":
            return _chosen(options(variant, part), single=part.kind.picks_one)
        case "order":
            replies = options(variant, part)
            rows = [
                (
                    f"{n}.",
                    [ListedAnswer(r.text, r.html, r.letter == key, "", r.letter) for r in replies],
                )
                for n, key in enumerate(part.letters, 1)
            ]
            return _dropdowns(rows, lettered(part))
        case "text":
            names = (_equal(reply.text) for reply in spellings(variant, part) if reply.right)
            return _Body("short_answer", _box(), [_right(*names)])
        case "essay":
            anything = element("conditionvar", element("other"))
            return _Body(
                "essay", _box(), [element("respcondition", anything, **{"continue": "No"})]
            )


def _numerical(variant: Variant, part: Part) -> _Body:
    """Canvas takes every listed range for right, so mistakes go in the comment on wrong answers."""
    scale = 10 ** shift(part)
    conditions = [
        _right(
            element("vargte", digits(band.low * scale), respident=RESPONSE),
            element("varlte", digits(band.high * scale), respident=RESPONSE),
        )
        for band in bands(variant, part, percentages=scale == 1)
        if band.credit == 1
    ]
    told = "".join(
        f"<p><strong>{part.printed(value)}?</strong> {inline(why)}</p>"
        for value, why in mistake_values(variant, part)
        if isinstance(value, NUMBER)
    )
    if told:
        conditions.append(_comment(element("other"), "general_incorrect_fb"))
    times = f"<p><strong>Multiply your answer by {scale:,} and enter the result.</strong></p>"
    boxes, feedback = _box(fibtype="Decimal"), {"general_incorrect_fb": told}
    return _Body("numerical", boxes, conditions, times if scale > 1 else "", feedback)


def _chosen(replies: list[ListedAnswer], *, single: bool) -> _Body:
    by_id = dict(enumerate(replies, 1001))
    listed = _choices({id: _material(reply.shown) for id, reply in by_id.items()})
    cardinality = "Single" if single else "Multiple"
    response = element("response_lid", listed, ident=RESPONSE, rcardinality=cardinality)
    conditions = [_comment(_equal(id), f"{id}_fb") for id, reply in by_id.items() if reply.why]
    if single:
        conditions += [_right(_equal(id)) for id, reply in by_id.items() if reply.right]
    else:
        ticks = (_equal(id) if r.right else element("not", _equal(id)) for id, r in by_id.items())
        conditions.append(_right(element("and", *ticks)))
    feedback = {f"{id}_fb": inline(reply.why) for id, reply in by_id.items()}
    kind = "multiple_choice" if single else "multiple_answers"
    return _Body(kind, [response], conditions, "", feedback)


def _dropdowns(rows: list[tuple[str, list[ListedAnswer]]], html: str = "") -> _Body:
    responses, conditions = [], []
    for at, (lead, replies) in enumerate(rows, 1):
        blank, by_id = f"qbank{at}", dict(enumerate(replies, 1000 * at + 1))
        html += f"<p>{lead} [{blank}]</p>"
        listed = _choices({id: _material(reply.listed, "plain") for id, reply in by_id.items()})
        name = f"response_{blank}"
        responses.append(element("response_lid", _material(blank, "plain"), listed, ident=name))
        for id in (id for id, reply in by_id.items() if reply.right):
            share = element("setvar", f"{100 / len(rows):.2f}", action="Add", varname="SCORE")
            test = element("conditionvar", _equal(id, name))
            conditions.append(element("respcondition", test, share))
    return _Body("multiple_dropdowns", responses, conditions, html)
