"""A whole variant as one piece of Markdown, for showing it outside an exam."""

from qbank.questions.display import escape, table
from qbank.questions.part import DECIMAL, LETTERED, Option, Part, part_letters
from qbank.questions.prose import question_text, solution_text
from qbank.questions.values import Gap
from qbank.questions.variant import Variant


def _lettered(options: tuple[Option, ...], indent: str = "") -> str:
    return "".join(f"\n{indent}- **{option.letter}** {option.text}" for option in options)


def question_outline(variant: Variant) -> str:
    """The title, the text, and what is asked."""
    parts = variant.parts
    shared = variant.template.kind == "concept"
    blocks = [f"## {escape(variant.template.title)}", question_text(variant)]
    if shared and parts[0].kind in LETTERED:
        blocks.append(_lettered(parts[0].options))
    for position, part in enumerate(parts):
        options = _lettered(part.options) if part.kind in LETTERED and not shared else ""
        lead = f"**({part_letters(position)})** {part.prompt}" if part.prompt else "Answer:"
        blocks.append(f"{lead} *({part.how})*\n{options}")
    return "\n\n".join(blocks)


def key_of(part: Part) -> str:
    if isinstance(part.value, Gap):
        return f"undefined, because {part.value.reason}"
    if part.kind == "formula":
        return f"${part.value.latex()}$"
    return escape(part.answer)


def key_outline(variant: Variant) -> str:
    keys = (f"**({part_letters(at)})** {key_of(part)}" for at, part in enumerate(variant.parts))
    return "" if variant.template.kind == "written" else "**Answers:** " + ", ".join(keys)


def solved_outline(variant: Variant) -> str:
    """The working for a user's own numbers, then the answers."""
    rows = []
    for part in variant.parts:
        in_words = part.kind == "choice" and part.options
        differs = part.kind in DECIMAL and len(part.exact) <= 24 and not isinstance(part.value, int)
        answer = part.json_value if in_words else key_of(part)
        exact = escape(part.exact) if differs and not isinstance(part.value, Gap) else ""
        rows.append((" ".join(part.prompt.split()), answer, exact))
    answers = table(("Part", "Answer", "Exact"), rows, 0)
    title = f"## {escape(variant.template.title)}"
    return "\n\n".join([title, solution_text(variant), "## Answers", answers])
