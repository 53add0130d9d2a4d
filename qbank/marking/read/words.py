"""The words that people type around an answer: the question's units and labels, and remarks.

A word is dropped only if it cannot change the value. Any other leaves the answer to a person.
`wording` is all that the student read before answering, in Markdown.
"""

import re
from collections.abc import Iterable, Sequence

from qbank.marking.read import Unreadable
from qbank.marking.read.notation import standard

_MEASURES = (
    ("mm|millimet(?:re|er)", "cm|centimet(?:re|er)", "m|met(?:re|er)", "km|kilomet(?:re|er)",
     "inch(?:es)?", "ft|feet|foot", "mile"),
    ("mg|milligram", "g|gram", "kg|kilo(?:gram)?", "tonne", "lb"),
    ("ms|millisecond", "s|sec(?:ond)?", "min(?:ute)?", "h|hr|hour", "day", "week", "month", "year"),
    ("bit|shannon", "nat", "byte", "kb|kilobyte", "mb|megabyte", "gb|gigabyte"),
    ("ml|millilit(?:re|er)", "l|lit(?:re|er)"),
    ("dollar|usd", "cent", "euro|eur", "rupee|inr|rs"),
    ("deg(?:ree)?", "rad(?:ian)?"),
)  # fmt: skip
"""For each thing measured, a pattern for each of its units."""
_SCALE = re.compile(r"(hundred|thousand|lakh|million|crore|billion)s?")
_DOUBT = re.compile(
    r"or|nor|not|no|either|maybe|perhaps|possibly|between|but|else|if|unless|otherwise|instead"
    r"|actually|rather|wrong|ignore|least|most|more|less|fewer|over|under|above|below|up|down"
)
_ARITHMETIC = re.compile(
    r"squared?|cubed?|root|sqrt|times|plus|minus|negative|divided|log|ln|exp|pi|inverse|factorial"
    r"|reciprocal|power|percent(?:age)?|pct|half|halved?|halves|doubled?|tripled?|dozens?|k|bn|mn"
    r"|zero|one|two|three|four|five|six|seven|eight|nine|tens?|eleven|twelve|[a-z]+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|(?:third|quarter|fifth|tenth|hundredth)s?"
)
_REMARK = re.compile(
    r"(.+?)(?: ?\(([^()]+)\)|,? ((?:because|since|as|so) .+)|(?:[,;.]| --?) ([^\W\d].+))\.?", re.I
)
_HOW_OFTEN = re.compile(r"(?i)\b(?:appears|occurs|seen|repeated) \w+ times\b")
_PLACE_IN_ORDER = re.compile(r"(?i)\b\d+(?:st|nd|rd|th) (?:value|item|row|point|place)\b")
_FIGURES = re.compile(r"\d+(?: times\b)?|[=<>≤≥%+*/]")
_TRAILING = re.compile(r"(.*[\d)%]) ?([^\W\d_](?:[^\W\d_]|[ /-])*)\.?")
_NAME = r"[A-Z]{1,5}\d{0,2}"
_MEMBERS = re.compile(rf"(.*\d)(?: ?\(|: )({_NAME}(?:(?:,? and |, ?| ?[-+&] ?){_NAME})+)\)?\.?")
_ONLY_MEMBER = re.compile(rf"(1) \(({_NAME})\)\.?")
_NAMED_CLASS = re.compile(r"([^\W\d]+) ([^\W\d]+) \((?:class|label) ?([-+]?) ?(\d+) ?\)")


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def split_remark(typed: str, among: Sequence[str] = ()) -> tuple[str, str]:
    """The answer and the remark that follows it. A hedge, or another number, is no remark.

    Where the answer is one `among` some words, a number cannot be a second answer, and may stay.
    """
    found = _REMARK.fullmatch(standard(typed))
    if not found:
        return typed, ""
    remark = _HOW_OFTEN.sub("often", found[2] or found[3] or found[4])
    checked = _PLACE_IN_ORDER.sub("", remark)
    if among and not any(re.search(r"\d", standard(text)) for text in among):
        named = set(words_in(remark)) & set(words_in(" ".join(among)))
        checked = checked if named else _FIGURES.sub(" ", checked)
    if re.search(r"[^\w ,.'-]|\d", checked) or "n't" in remark:
        return typed, ""
    words = words_in(checked)
    if found[1].rpartition("=")[2].lstrip().startswith("-"):
        words = [word for word in words if word != "negative"]
    if any(_DOUBT.fullmatch(word) or _ARITHMETIC.fullmatch(word) for word in words):
        return typed, ""
    return found[1], remark


def without_members(typed: str) -> str:
    """A number without the list of what it counts or joins, as in `3 (F, G, H)` or `6 (AB + D)`."""
    found = _MEMBERS.fullmatch(standard(typed)) or _ONLY_MEMBER.fullmatch(standard(typed))
    if not found:
        return typed
    words = [word for word in words_in(found[2]) if len(word) > 1]
    if any(_DOUBT.fullmatch(w) or _ARITHMETIC.fullmatch(w) or _SCALE.fullmatch(w) for w in words):
        return typed
    return found[1]


def number_of(typed: str, prompt: str) -> str:
    """The 5 of `wine 5`, `W5` or `#5`, where the prompt asks for the number of the wine."""
    if thing := re.search(r"(?i)\bnumber of the ([a-z]+)", prompt):
        name = rf"(?:{thing[1]}|{thing[1][0]})?(?: no\.| number)? ?#?"
        if found := re.fullmatch(rf"(?i){name}(\d+)\.?", typed):
            return found[1]
    return typed


def without_words(typed: str, wording: str, *, scaled: bool) -> str:
    """A number without its remark, and without words after it that the question itself uses.

    `scaled` says whether the key could be counted in a question's hundreds or thousands.
    """
    number, remark = split_remark(typed)
    trailing = _TRAILING.fullmatch(standard(number))
    if trailing:
        number = trailing[1]
    prose = re.sub(r"\$[^$]*\$", " 0 ", wording).lower()
    own = {word.rstrip("s") for word in words_in(prose) if len(word) > 1}
    after = _words_after(trailing[2], wording) if trailing else []
    for position, word in enumerate(after + words_in(remark)):
        if scale := _SCALE.fullmatch(word):
            harmless = scaled and set(_SCALE.findall(prose)) == {scale[1]}
        elif units := _units_named([word]):
            harmless = any(_measures_in(wording.lower(), unit) for unit in units)
        elif position < len(after):
            changes_value = _DOUBT.fullmatch(word) or _ARITHMETIC.fullmatch(word)
            harmless = word.rstrip("s") in own and not changes_value
        else:
            harmless = len(remark) > 1  # one letter in brackets may be a factor
        if not harmless:
            return typed
    return number


def _words_after(text: str, wording: str) -> list[str]:
    """The words after a number, less those that only join or qualify the question's units."""
    text = re.sub(r"(?i)\b(?:square|sq) (?=met|feet|ft|kilo|[ck]?m\b)", "", text)
    for symbol in re.findall(r"\(([A-Z])\)", wording):  # as in V or mA/V, given "Voltage (V)"
        text = re.sub(rf"(?:^|/){symbol}$", "", text)
    text = re.sub(r"(?<=[a-z]) an? (?=[a-z]{2})", " ", text)  # beats a minute
    for joined in re.findall(r"\b[A-Za-z]-[a-z]+", wording):  # the X of X-rays is no variable
        text = re.sub(rf"(?i)\b{joined.rstrip('s')}s?\b", "", text)
    words = words_in(text)
    if words == ["times"] and "how many times" in wording.lower():
        return []
    if words[:1] == ["per"] and "cent" not in words and _units_named(words[1:2]):
        return words[1:]
    return words


def check_units(typed: str, prompt: str, wording: str) -> None:
    """Refuse a unit where the question uses another for the same thing, as km for metres."""
    after_the_number = re.split(r"\d(?![^()]*\)$)", standard(typed))[-1]
    given = _units_named(words_in(after_the_number))
    for units in _MEASURES:
        if typed_units := given & set(units):
            for text in (prompt.lower(), wording.lower()):
                if stated := {unit for unit in units if _measures_in(text, unit)}:
                    if typed_units <= stated:
                        break
                    raise Unreadable("That is not the question's unit. Give the value in its unit.")


def _units_named(words: Iterable[str]) -> set[str]:
    return {
        unit
        for word in words
        for units in _MEASURES
        for unit in units
        # `ms` is milliseconds, and not the plural of metres.
        if re.fullmatch(f"(?:{unit})" + ("s?" if len(word) > 2 else ""), word)
    }


def _measures_in(text: str, unit: str) -> bool:
    """Whether the text uses the word as a unit, unlike "the second fold" or "$m$ examples"."""
    before = r"(?:\d\$?[ ~-]?|\b(?:in|per|of|many|square) |s an? |[(/]|, |\\text\{ ?)"
    plurals = rf"\b(?:{unit})(?<=[a-z]{{3}})s\b"
    return bool(re.search(rf"{before}(?:{unit})(?:(?<=[a-z]{{2}})s)?(?![a-z_])|{plurals}", text))


def class_names(wording: str) -> dict[int, list[str]]:
    """What a question calls its numbered classes, if it names at least two of them.

    In "ripe melons (class +1) from unripe ones (class −1)" they are ripe and unripe, and in
    "echoes of metal (class 1) from those of rock (class 0)" they are metal and rock.
    """
    found = _NAMED_CLASS.findall(standard(wording).lower())
    phrases = {int(sign + digits): (first, last) for first, last, sign, digits in found}
    if len(phrases) < 2:
        return {}
    nouns = {last for _, last in phrases.values()}
    if "ones" in nouns or len(nouns) == 1:
        return {
            number: [first, *(f"{first} {noun}" for noun in nouns)]
            for number, (first, _) in phrases.items()
        }
    return {number: [last] for number, (_, last) in phrases.items()}
