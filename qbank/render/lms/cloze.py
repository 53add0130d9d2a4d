"""Moodle's embedded answers: `{2:NUMERICAL:=0.783:0.001~%0%0.831:0.001#That is the recall.}`."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from html import escape

from qbank.questions.part import Part
from qbank.questions.variant.variant import Variant
from qbank.render.lms.answers import Band, bands, digits, form_of, mistake_bands, options, spellings
from qbank.render.lms.markup import advice, lettered, prompt
from qbank.render.lms.quiz import ExportedVariant
from qbank.render.paper.wording import Wording
from qbank.render.terminal.plain import to_plain
from qbank.solver.numbers import rounded

_OPENS_A_GAP = re.compile(r"\{(?=[0-9]*:|#)")
_ENTITIES = {ord(sign): f"&#{ord(sign)};" for sign in "&}#~\\"} | {60: "&lt;", 62: "&gt;"}


def weights(exported: ExportedVariant) -> list[int]:
    """The parts' marks if they are whole, or else the least whole numbers in the same ratio."""
    marks = [asked.marks for asked in exported.parts]
    scale = math.lcm(*(share.denominator for share in marks))
    whole = [int(share * scale) for share in marks]
    if not any(whole):
        return [1] * len(whole)
    return whole if scale == 1 else [weight // math.gcd(*whole) for weight in whole]


def typing_advice(exported: ExportedVariant, words: Wording) -> str:
    """Moodle reads 0,881 as 881 in English, 18/23 as 18, and a Unicode minus as no number."""
    forms = {form_of(asked.part) for asked in exported.parts}
    sentences = [words.lms_numbers, words.lms_point] if "number" in forms else []
    if "text" in forms:
        sentences.append(words.lms_spelling)
    return advice(*sentences)


def cloze_text(stem: str, exported: ExportedVariant, words: Wording) -> str:
    """The question's HTML, followed by a line and a gap for each part."""
    listed = lettered(exported.parts[0].part) if exported.matching else ""
    lines = [_inert(stem + listed + typing_advice(exported, words))]
    for asked, weight in zip(exported.parts, weights(exported), strict=True):
        kind, answers = _gap(exported, asked.part)
        lead = _inert(prompt(asked, words, labelled=len(exported.parts) > 1))
        gap = f"{{{weight}:{kind}:{'~'.join(answers)}}}"
        # A column of buttons is a block, which cannot stand inside a paragraph.
        column = kind in ("MULTICHOICE_V", "MULTIRESPONSE")
        lines.append(f"<p>{lead}</p><div>{gap}</div>" if column else f"<p>{lead} {gap}</p>")
    return "\n".join(lines)


def without_wildcards(text: str) -> str:
    return text.replace("*", r"\*")


def _inert(html: str) -> str:
    return _OPENS_A_GAP.sub("&#123;", html)


def _gap(exported: ExportedVariant, part: Part) -> tuple[str, list[str]]:
    form = form_of(part)
    if form == "number":
        return "NUMERICAL", list(_numbers(exported.variant, part))
    if form == "text":
        names = spellings(exported.variant, part)
        return "SHORTANSWER", [_answer(r.right, without_wildcards(r.text), r.why) for r in names]
    replies = options(exported.variant, part)
    if form == "multiple":
        return "MULTIRESPONSE", [_answer(1 if r.right else -1, r.shown, r.why) for r in replies]
    if exported.matching:  # an option's reason is about another item, unless the option is right
        return "MULTICHOICE", [_answer(r.right, escape(r.listed, quote=False)) for r in replies]
    if not part.kind.lettered:
        return "MULTICHOICE", [_answer(r.right, escape(r.text), r.why) for r in replies]
    return "MULTICHOICE_V", [_answer(r.right, r.shown, r.why) for r in replies]


def _numbers(variant: Variant, part: Part) -> Iterator[str]:
    earning = bands(variant, part)
    if part.kind.decimal:
        # Moodle shows the first answer as the right one, so that must be the key as printed.
        key = rounded(part.number, part.rules.places)
        room = [min(key - band.low, band.high - key) for band in earning if band.credit == 1]
        reach = max([Fraction(0), *room])
        earning.insert(0, Band(key - reach, key + reach, Fraction(1)))
    for band in dict.fromkeys(earning + mistake_bands(variant, part)):
        middle, tolerance = (band.low + band.high) / 2, (band.high - band.low) / 2
        yield _answer(band.credit, f"{digits(middle)}:{digits(tolerance)}", band.why)


def _answer(credit: Fraction | int, answer: str, why: str = "") -> str:
    """Feedback is plain text, because it appears in a pop-up that MathJax may not reach."""
    share = "=" if credit == 1 else f"%{round(credit * 100)}%"
    feedback = why and "#" + _quoted(escape(to_plain(why), quote=False))
    return share + _quoted(answer) + feedback


def _quoted(text: str) -> str:
    """Moodle decodes entities once, and then drops a backslash from before } and #."""
    return re.sub(r"\\(?=[}#])", r"\\\\", text).translate(_ENTITIES)
