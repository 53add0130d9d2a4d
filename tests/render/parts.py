"""Parts and pages made by hand, for tests that need no template."""

from dataclasses import replace

from markupsafe import Markup
from msgspec import structs

from qbank.questions.language.values import Missing
from qbank.questions.part import KINDS, Option, Part
from qbank.questions.rules import Rules
from qbank.render.html.pages import render_page
from qbank.render.paper.paper import LabelledPart

NO_KEY = Missing("no key was given")


def labelled(
    label, prompt, marks, kind=KINDS["number"], *, rules=None, options=(), lines=0, key=NO_KEY
):
    choices = tuple(Option(letter, text) for letter, text in options)
    part = Part(label, kind, prompt, key, rules or Rules(), choices, lines=lines)
    return LabelledPart(label, part, marks)


def with_part(item, **changes):
    return replace(item, part=structs.replace(item.part, **changes))


def page_around(title, body):
    return render_page("render/html/assets/page.html.jinja", title=title, body=Markup(body))
