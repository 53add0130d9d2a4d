"""Questions, marks and solutions as the quiz and the mock exam both show them."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from qbank.drill.history import data_folder
from qbank.drill.terminal import BAD, GOOD, QUIET, Terminal
from qbank.files import write_atomically
from qbank.questions.part import Part, part_letters
from qbank.questions.variant.prose import question_text, solution_text
from qbank.questions.variant.variant import Variant
from qbank.render.terminal.convert import to_terminal
from qbank.render.terminal.plain import to_plain

if TYPE_CHECKING:
    from qbank.marking.outcome import Mark

VIEWING = {"show": "print the question again", "open": "see the question in your browser"}
_VERDICTS = {
    "correct": ("✓", "Right.", GOOD),
    "follow-through": ("✓", "Follow-through.", GOOD),
    "imprecise": ("~", "Nearly.", "bold"),
    "repeated": ("~", "Not right.", "bold"),
    "wrong": ("✗", "Not right.", BAD),
    "blank": ("✗", "No answer.", BAD),
    "unreadable": ("?", "That could not be read, and costs nothing.", "bold"),
}


def answers_like_commands(part: Part) -> set[str]:
    """The words that answer this part, and so must not be taken for commands."""
    names = (name for option in part.options for name in (option.text, *option.also))
    return {name.lower() for name in (part.answer, *names)}


def _options(part: Part) -> list[tuple[str, str]]:
    return [(option.letter, option.text) for option in part.options if part.kind.lettered]


def _shared_options(variant: Variant) -> list[tuple[str, str]]:
    """The options that all parts of a matching question share, or else none."""
    matching = variant.template.kind == "concept" and len(variant.parts) > 1
    return _options(variant.parts[0]) if matching else []


def _list_options(terminal: Terminal, options: Sequence[tuple[str, str]]) -> None:
    for name, text in options:
        terminal.say(to_plain(text), lead=f"  {name}  ", lead_style="bold")


def show_question(terminal: Terminal, variant: Variant) -> None:
    text, first_line = question_text(variant), terminal.lines
    terminal.print("", to_terminal(text))
    if "```figure" in text:
        terminal.say("Type open to see the figure in your browser.", QUIET)
    if shared := _shared_options(variant):
        terminal.print()
        for position, part in enumerate(variant.parts):
            terminal.say(to_plain(part.prompt), lead=f"  ({part_letters(position)}) ")
        terminal.print()
        _list_options(terminal, shared)
    terminal.pin(first_line)


def ask_part(terminal: Terminal, variant: Variant, part: Part, label: str) -> None:
    """Show a part to be answered, after the question again if that has scrolled away."""
    if terminal.pin_is_lost:
        show_question(terminal, variant)
    show_part(terminal, variant, part, label)


def show_part(terminal: Terminal, variant: Variant, part: Part, label: str) -> None:
    terminal.print()
    if part.prompt:
        terminal.say(to_plain(part.prompt), "bold", lead=label and f"{label} ", lead_style="bold")
    if not _shared_options(variant):
        _list_options(terminal, _options(part))


def key_of(part: Part) -> str:
    """The right answer as plain text, with a choice's words after its letter."""
    right = [option for option in part.options if option.right and part.kind.one_letter]
    return f"{right[0].letter}: {to_plain(right[0].text).rstrip('.')}" if right else part.answer


def show_aside(terminal: Terminal, markdown: str) -> None:
    if markdown:
        terminal.print(to_terminal(markdown), indent="  ")


def was_worked_out(part: Part, typed: str) -> bool:
    """Whether a numerical answer is anything but a plain decimal."""
    return part.kind.numeric and not re.fullmatch(r"-?[0-9]*\.?[0-9]+", typed)


def sign_of(share: float) -> tuple[str, str]:
    """The sign, and its style, for earning this share of the marks."""
    return ("✓ ", GOOD) if share >= 1 else ("~ ", "bold") if share > 0 else ("✗ ", BAD)


def show_mark(terminal: Terminal, part: Part, mark: "Mark") -> None:
    sign, verdict, style = _VERDICTS[mark.status]
    read_as = mark.read_as if part.step else to_plain(mark.read_as)
    same = re.sub(r"[ ,]", "", mark.typed.lower()) == re.sub(r"[ ,]", "", read_as.lower())
    as_percentage = part.kind.percent and not mark.typed.startswith(("0", "."))
    telling = not part.kind.numeric or was_worked_out(part, mark.typed) or as_percentage
    note = f" Read as {read_as}." if read_as and telling and not same else ""
    terminal.say(note, lead=f"{sign} {verdict}", lead_style=style)
    show_aside(terminal, mark.why)


def show_solution(terminal: Terminal, variant: Variant) -> None:
    terminal.print()
    terminal.say("Solution", "bold underline")
    terminal.print("", to_terminal(solution_text(variant)))


def view(terminal: Terminal, command: str, variant: Variant, part: Part, label: str) -> None:
    """Carry out one of `VIEWING`."""
    if command == "show":
        show_question(terminal, variant)
        show_part(terminal, variant, part, label)
        return
    import webbrowser

    path = (data_folder() / "question.html").resolve()
    write_atomically(path, _page(variant))
    opened = webbrowser.open(path.as_uri())
    terminal.say("Opened in your browser:" if opened else "Open this in a browser:", lead="  ")
    terminal.console.print(f"  {path.as_uri()}", soft_wrap=True)


def _page(variant: Variant) -> str:
    from qbank.render.html.pages import render_page

    shared = _shared_options(variant)
    return render_page(
        "drill/question.html.jinja",
        title=variant.template.title,
        text=question_text(variant),
        parts=[
            (part_letters(position), part.prompt, [] if shared else _options(part))
            for position, part in enumerate(variant.parts)
        ],
        shared_options=shared,
    )
