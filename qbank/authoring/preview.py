"""A page of one question's variants, served on this machine alone and redrawn on every save."""

from pathlib import Path

from flask import Flask
from markupsafe import Markup

from qbank.errors import QbankError
from qbank.local_server import local_app
from qbank.questions.display import table
from qbank.questions.outline import key_outline, question_outline
from qbank.questions.template.bank import read_source, solution_path
from qbank.questions.template.source import Source
from qbank.questions.template.template import parse_template
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.keys import mistaken
from qbank.questions.variant.prose import mistake_text, solution_text
from qbank.questions.variant.variant import Variant
from qbank.render.html.convert import to_html
from qbank.render.html.pages import render_page


def _mistakes_table(variant: Variant) -> str:
    """Markdown for what each mistake gives on these numbers, and the feedback for it."""
    wrong = [(part, mistaken(variant, part)) for part in variant.parts]
    rows = []
    for id in variant.template.mistakes:
        changed = [(part, values[id]) for part, values in wrong if id in values]
        if changed:
            gives = "; ".join(f"`{part.name}`: `{part.as_typed(value)}`" for part, value in changed)
            say = mistake_text(variant, id, changed[0][0].step)
            rows.append((id, gives, " ".join(say.split()).replace("|", r"\|")))
    return f"### Mistakes{table(('Mistake', 'Gives', 'Feedback'), rows, 0)}" if rows else ""


def _variant_html(source: Source, seed: int) -> Markup:
    variant = draw_variant(parse_template(source), str(seed))
    blocks = [question_outline(variant), "### Solution", solution_text(variant)]
    blocks += [key_outline(variant), _mistakes_table(variant)]
    try:
        return Markup(to_html("\n\n".join(blocks)))
    except QbankError as error:
        raise source.misprint(str(error)) from None


def _stamp(path: Path) -> str:
    """Text that changes whenever the template or its solution is saved."""
    files = (path, solution_path(path))
    return " ".join(str(file.stat().st_mtime_ns) for file in files if file.exists())


def preview_page(path: Path, count: int) -> str:
    """The page of `count` variants or, if the template has a fault, of that fault."""
    stamp = _stamp(path)
    try:
        source = read_source(path)
        variants, fault = [_variant_html(source, seed) for seed in range(1, count + 1)], ""
    except QbankError as error:
        variants, fault = [], str(error)
    return render_page(
        "authoring/preview.html.jinja", title=path.stem, variants=variants, fault=fault, stamp=stamp
    )


def preview_app(path: Path, count: int) -> Flask:
    app = local_app(__name__)
    app.add_url_rule("/", "page", lambda: preview_page(path, count))
    app.add_url_rule("/stamp", "stamp", lambda: _stamp(path))
    return app
