"""The many ways of typing mathematics (Unicode, LaTeX, any script's digits), brought to one."""

import re
import unicodedata

from qbank.marking.read import Unreadable

MAX_LENGTH = 500
"""Characters in a number, formula or term."""
MAX_NESTING = 20
"""Brackets, signs, powers and functions inside one another."""

_DASHES = "-‐‑‒–—―−➖﹘﹣－ー⸺⸻"
_SIGNS = str.maketrans(
    dict.fromkeys(_DASHES, "-")
    | dict.fromkeys("×✕✖⨯∗⋅∙•", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("≈≃≅∼≒", "~")
    | dict.fromkeys("’‘`٬", "'")
    | dict.fromkeys("“”", '"')
    | dict.fromkeys("٫。", ".")
    | dict.fromkeys("،、", ",")
    | dict.fromkeys("→⇒⟶⟹➔", "->")
    | {"∣": "|", "⌊": "floor(", "⌋": ")", "⌈": "ceil(", "⌉": ")"}
    | {"٪": "%", "√": " sqrt ", "{": "(", "}": ")", "$": ""}
)
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_VULGAR = re.compile(rf"(?:(?<!\d)(\d+) ?)?([¼-¾⅐-⅞]|[{_RAISED}]{{1,9}}[⁄/][₀-₉]+)")
_SUPERSCRIPT = re.compile(rf"[⁺⁻⁽]{{0,3}}[{_RAISED}][{_RAISED}⁺⁻⁽⁾]*(?:[.·˙][{_RAISED}]+)?")
_SUBSCRIPT = re.compile("[₀-₉]+")
_GREEK = re.compile("[Α-ΡΣ-Ωα-ω]")

_FRACTION = re.compile(r"\\[dtc]?frac\s*(?:\{([^{}]*)\}|(\w))\s*(?:\{([^{}]*)\}|(\w))")
_MIXED = re.compile(r"(?<![\w.,^])(\d+)\s*\\[dtc]?frac\s*\{(\d+)\}\s*\{(\d+)\}")
_ROOT = re.compile(r"\\sqrt\[(\d+)\]\{([^{}]*)\}")
_STYLED = re.compile(r"\\(?:text[a-z]*|math[a-z]+|operatorname|boxed|boldsymbol)\s*\{([^{}]*)\}")
_ARGUMENT = re.compile(r"([_^]|\\(?:sqrt|ln|exp|hat|bar))\s*\{([^{}]*)\}")
_LAYOUT = re.compile(r"\\(?:left|right|[bB]igg?[lr]?|displaystyle|q?quad)(?![a-z])|\\[,;:! ()\[\]]")
_COMMANDS = {
    "times": "*",
    "cdot": "*",
    "div": "/",
    "approx": "~",
    "sim": "~",
    "pm": "±",
    "to": "->",
    "rightarrow": "->",
    "partial": "∂",
    "mid": "|",
    "cap": "∩",
    "cup": "∪",
    "le": "≤",
    "leq": "≤",
    "ge": "≥",
    "geq": "≥",
    "ne": "≠",
    "neq": "≠",
}
_GIVEN_UP = re.compile(
    r"(?i)(?:i )?(?:do(?:n['’]?t| not) know|ran out of time|no idea|idk|not attempted"
    r"|did(?:n['’]?t| not) get (?:to )?th(?:is|at)(?: far| one)?)[.!]?"
)


def is_blank(typed: str) -> bool:
    """Whether the answer is empty, only dashes, or says no more than "I don't know"."""
    if typed[-1:].isdigit():
        return False
    if _GIVEN_UP.fullmatch(typed):
        return True
    return all(char in _DASHES or char.isspace() or _invisible(char) for char in typed)


def check_length(typed: str, limit: int = MAX_LENGTH) -> None:
    if len(typed) > limit:
        raise Unreadable(f"The answer is too long: keep it within {limit} characters.")


def standard(typed: str) -> str:
    """The text with ASCII digits and signs, Greek letters by name, and single spaces."""
    text = typed
    if not text.isascii():
        text = "".join(char for char in text if not _invisible(char))
        # These go first: compatibility forms would turn 2³ into 23, and 1½ into 11/2.
        text = _VULGAR.sub(lambda m: f"({m[1]}+{m[2]})" if m[1] else f"({m[2]})", text)
        text = re.sub(rf"[{_RAISED}]{{1,9}}[⁄/][₀-₉]+", lambda m: _compatible(m[0]), text)
        text = _SUPERSCRIPT.sub(lambda m: f"^({re.sub('[·˙]', '.', m[0])})", text)
        text = _SUBSCRIPT.sub(r"_{\g<0>}", text)
        text = re.sub(r"\d", lambda m: str(int(m[0])), _compatible(text))
        text = _GREEK.sub(_greek_name, text)
    if "\\" in text:
        text = _without_latex(text)
    return " ".join(text.replace("{,}", ",").translate(_SIGNS).split())


def _invisible(char: str) -> bool:
    return unicodedata.category(char) == "Cf" or char == "\ufe0f"


def _compatible(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _greek_name(letter: re.Match[str]) -> str:
    return unicodedata.name(letter[0]).split()[-1].lower().replace("lamda", "lambda")


def _without_latex(text: str) -> str:
    text = _LAYOUT.sub(" ", text).replace("{,}", ",")
    text = _MIXED.sub(r"(\1+\2/\3)", re.sub(r"\\([%$_&{}])", r"\1", text))
    # Each pass undoes the innermost braces.
    for _ in range(MAX_NESTING):
        before = text
        text = _STYLED.sub(r" \1 ", text)
        text = _ROOT.sub(r"((\2)^(1/\1))", text)
        text = _FRACTION.sub(lambda m: f"(({m[1] or m[2] or ''})/({m[3] or m[4] or ''}))", text)
        text = _ARGUMENT.sub(r"\1(\2)", text)
        if text == before:
            break
    return re.sub(r"\\([A-Za-z]+)", lambda m: " " + _COMMANDS.get(m[1], m[1]), text)
