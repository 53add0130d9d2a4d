"""Every built-in question, exported, read back, and marked beside qbank's own marking."""

import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from qbank.marking.kinds import agrees
from qbank.marking.mark import mark_question
from qbank.questions.variant.keys import accepted_any_way, mistaken
from qbank.questions.variant.routes import is_imprecise
from qbank.solver.numbers import fixed, rational, rounded


def numbers(whole_bank):
    for exported, question, items in whole_bank:
        for at, part in enumerate(exported.variant.parts):
            if part.kind.numeric:
                gap = question.gaps[at] if question.kind == "cloze" else None
                yield exported.variant, part, gap, items[at]


def in_canvas(item, typed):
    times = re.search(r"Multiply your answer by ([\d,]+)", item.text)
    return item.accepts(Fraction(typed) * int(times[1].replace(",", "") if times else 1))


def test_marks_and_solutions_are_carried(whole_bank):
    for exported, question, items in whole_bank:
        assert question.marks == pytest.approx(exported.marks)
        assert sum(item.points for item in items) == pytest.approx(exported.marks)
        assert len(question.solution) > 40 and len(items[-1].feedback["general_fb"]) > 40


def test_the_key_is_inside_and_each_mistake_outside_with_its_feedback(whole_bank):
    mistakes = 0
    for variant, part, gap, item in numbers(whole_bank):
        where = variant.template.id, part.name
        for key in (part.answer, fixed(part.value, 9)):
            assert in_canvas(item, key) and (not gap or gap.match(key).credit == 1), where
        assert not gap or Fraction(gap.answers[0].text.split(":")[0]) == Fraction(part.answer)
        for value in mistaken(variant, part).values():
            typed = part.printed(value)
            if part.kind == "proportion" and value > 1:
                continue  # typed bare, that is a percentage
            mistakes += 1
            assert not in_canvas(item, typed), where
            assert typed in item.feedback["general_incorrect_fb"], where
            if gap:
                assert gap.match(typed).credit == 0, where
                assert gap.match(typed).feedback or Fraction(typed) == 0 != value, where
    assert mistakes > 300


def test_typed_numbers_earn_what_qbank_gives(whole_bank):
    credits = set()
    for variant, part, gap, item in numbers(whole_bank):
        places, unit, key = part.rules.places, part.rules.unit, rational(part.value)
        near = [rounded(key, places) + n * unit for n in (-2, -1, 1, 2)]
        near += [rounded(key, places + 1) + n * unit / 10 for n in (-11, -10, 10, 11)]
        near += [rounded(key, max(places - 1, 0)), rounded(key, 1), 0, key + 1, -rounded(key, 3)]
        near += [rounded(100 * key, 1), rounded(100 * key, 0)]
        for typed in {fixed(value, 4) for value in near}:
            marks = {mark.part: mark for mark in mark_question(variant, {part.name: typed})}
            mark, where = marks[part.name], (variant.template.id, part.name, typed)
            credit, routes = mark.credit, accepted_any_way(variant, part)
            if credit == 1 and not any(agrees(part, mark.value, route) for route in routes):
                continue  # it is reached only by rounding inside a step
            # Neither system can recognise a slip, so these two earn nothing there.
            rounded_early = (mark.status, mark.mistake) == ("imprecise", "derived:rounded-early")
            if (rounded_early and not is_imprecise(part, mark.value)) or mark.status == "repeated":
                credit = 0
            credits.add(credit)
            assert not gap or gap.match(typed).credit == credit, where
            assert in_canvas(item, typed) == (credit == 1), where
    assert credits == {0, Fraction(1, 2), 1}


def letters(texts):
    return [text[0] for text in texts]


def test_the_right_options_are_the_keys(whole_bank):
    for exported, question, items in whole_bank:
        for at, part in enumerate(exported.variant.parts):
            if part.kind not in ("choice", "multiple", "order", "label") or not part.options[1:]:
                continue
            gap = question.gaps[at]
            chosen = items[0].right[at : at + 1] if exported.matching else items[at].right
            if part.kind == "label":
                assert [text.replace("−", "-") for text in chosen] == [part.answer]
                assert gap.right == chosen
                continue
            key = part.answer.partition(" (")[0].split(", ")
            assert letters(chosen) == key, exported.variant.template.id
            if question.kind == "multichoice":
                assert [chr(65 + n) for n, a in enumerate(gap.answers) if a.credit > 0] == key
                assert sum(max(a.credit, 0) for a in gap.answers) == pytest.approx(1, abs=1e-5)
                assert part.kind == "choice" or sum(a.credit for a in gap.answers) < 1e-5
            else:
                assert letters(gap.right) == key, exported.variant.template.id


def test_terms_and_synonyms_are_accepted_and_their_neighbours_are_not(whole_bank):
    terms = [each for each in whole_bank if each[0].parts[0].part.kind == "term"]
    assert len(terms) > 10
    for exported, question, [item] in terms:
        for option in exported.parts[0].part.options:
            for name in (option.text, *option.also):
                assert question.gaps[0].match(name.upper()).credit == option.right, name
                assert item.accepts(name.upper()) == option.right, name
        for name in question.gaps[0].right:
            assert mark_question(exported.variant, {"answer": name})[0].credit == 1, name


def test_what_needs_a_person_is_an_essay(whole_bank):
    seen = set()
    for exported, question, items in whole_bank:
        for at, part in enumerate(exported.variant.parts):
            if part.kind in ("written", "formula"):
                seen.add(part.kind)
                assert (question.kind, items[at].kind) == ("essay", "essay_question")
                guide = question.node.findtext("graderinfo/text")
                assert part.answer in guide and guide.count("<li>") >= len(part.rubric)
    assert seen == {"written", "formula"}


def test_moodles_figures_are_svg_files(whole_bank):
    files = [file for _, question, _ in whole_bank for file in question.files.items()]
    assert len(files) > 5
    for name, content in files:
        assert name.endswith(".svg")
        assert ElementTree.fromstring(content).tag == "{http://www.w3.org/2000/svg}svg"


def test_students_are_told_how_to_type_wherever_they_type_a_number(whole_bank):
    for _, question, items in whole_bank:
        typed = any(gap.kind == "NUMERICAL" for gap in question.gaps)
        for words in ("never a comma", "hyphen key", "% signs"):
            assert question.text.count(words) == typed, question.name
        for item in items:
            assert ("hyphen key" in item.text) == (item.kind == "numerical_question")


def test_maths_has_matching_delimiters_and_braces(whole_bank):
    for _, question, _ in whole_bank:
        html = question.text + question.solution
        formulas = re.findall(r"\\\((.*?)\\\)", html)
        assert len(formulas) == html.count(r"\(") == html.count(r"\)")
        assert all(tex.count("{") == tex.count("}") and "<" not in tex for tex in formulas)
