"""A whole variant as one piece of Markdown, for showing it outside an exam."""

from qbank.questions.display import escape, fraction, in_full, table
from qbank.questions.language.values import Missing
from qbank.questions.part import Option, Part, part_letters
from qbank.questions.variant.prose import question_text, solution_text
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import NUMBER, ends_within


def _lettered(options: tuple[Option, ...]) -> str:
    return "".join(f"\n- **{option.letter}** {option.text}" for option in options)


def question_outline(variant: Variant) -> str:
    """The title, the text, and what is asked."""
    parts = variant.parts
    shared = variant.template.kind == "concept"
    blocks = [f"## {escape(variant.template.title)}", question_text(variant)]
    if shared and parts[0].kind.lettered:
        blocks.append(_lettered(parts[0].options))
    for position, part in enumerate(parts):
        options = _lettered(part.options) if part.kind.lettered and not shared else ""
        lead = f"**({part_letters(position)})** {part.prompt}" if part.prompt else "Answer:"
        blocks.append(f"{lead} *({part.how})*\n{options}")
    return "\n\n".join(blocks)


def key_of(part: Part) -> str:
    if isinstance(part.value, Missing):
        return f"undefined, because {part.value.reason}"
    return part.kind.key_markdown(part)


def key_outline(variant: Variant) -> str:
    if variant.template.kind == "written":
        return ""
    if len(variant.parts) == 1:
        return f"**Answer:** {key_of(variant.parts[0])}"
    keys = (f"**({part_letters(at)})** {key_of(part)}" for at, part in enumerate(variant.parts))
    return "**Answers:** " + ", ".join(keys)


def _unrounded(part: Part) -> str:
    """The decimal or fraction behind a rounded answer, if it is short enough to check against."""
    value = part.value
    if (
        not part.kind.decimal
        or not isinstance(value, NUMBER)
        or ends_within(value, part.rules.places)
    ):
        return ""
    return in_full(value) or (part.exact if fraction(value) else "")


def solved_outline(variant: Variant, preface: str = "") -> str:
    """The working for a user's own numbers, then the answers."""
    rows = []
    for part in variant.parts:
        in_words = part.kind.one_letter and part.options
        answer = part.json_value if in_words else key_of(part)
        rows.append((" ".join(part.prompt.split()), answer, _unrounded(part)))
    header = ("Part", "Answer", "Exact") if any(row[-1] for row in rows) else ("Part", "Answer")
    answers = table(header, [row[: len(header)] for row in rows], 0)
    title = f"## {escape(variant.template.title)}"
    return "\n\n".join(
        filter(None, [title, preface, solution_text(variant), "## Answers", answers])
    )
