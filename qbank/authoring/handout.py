"""A question bank with answers: each question, and then its model answer or its working."""

from collections.abc import Sequence
from dataclasses import replace

from qbank.questions.template.template import Template
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.prose import solution_text
from qbank.render.paper.paper import Heading, PrintedSection, Sheet, problem_of
from qbank.render.paper.wording import Wording

_KINDS = ("written", "numerical", "concept")
_NO_MARKS = Wording(mark="", marks="", shared="", by_hand="", solutions="Questions and answers")


def handout(templates: Sequence[Template], title: str, seed: str) -> tuple[Heading, Sheet]:
    """The handout, ready for any format's worked solutions. It has a section for each topic."""
    topics = list(dict.fromkeys(template.topic for template in templates))
    in_order = sorted(templates, key=lambda t: (topics.index(t.topic), _KINDS.index(t.kind)))
    problems = []
    for number, template in enumerate(in_order, 1):
        variant = draw_variant(template, seed)
        section = PrintedSection(template.topic.replace("-", " ").capitalize())
        problem = problem_of(variant, number, 0, section, solved=False)
        problems.append(replace(problem, solution=solution_text(variant, rubric=False)))
    return Heading(title, wording=_NO_MARKS), Sheet("", "", "", tuple(problems))
