"""Concept questions: drawing options from a pool, and the parts that they make."""

from collections.abc import Iterable, Mapping, Sequence

from qbank.questions.language.stream import Stream
from qbank.questions.part import KINDS, LETTERS, Option, Part
from qbank.questions.rules import Rules
from qbank.questions.template.schema import OptionEntry
from qbank.questions.template.template import Template
from qbank.questions.text.filler import Filler
from qbank.questions.variant.option_order import in_place, names_letters

ANSWER = "answer"
"""The name of a concept question's part, and of its options in a draw."""
ITEMS = "items"
"""The name in a draw of the things to be matched."""


def _is_right(option: OptionEntry, story: str | None) -> bool:
    return option.right if isinstance(option.right, bool) else story in option.right


def _pool(template: Template, story: str | None) -> list[int]:
    """The positions of the options that this story may use."""
    return [
        i for i, option in enumerate(template.options) if not option.only or story in option.only
    ]


def draw_options(
    template: Template, story: str | None, stream: Stream
) -> dict[str, tuple[str, ...]]:
    """The positions in the pool of the options to print, in their printed order."""
    pool, show = _pool(template, story), template.show
    right = [i for i in pool if _is_right(template.options[i], story)]
    wrong = [i for i in pool if i not in right]
    texts = [
        option.match if template.form == "match" else option.text for option in template.options
    ]
    fixed = [i for i in pool if template.options[i].fixed]

    def need(enough: bool, what: str) -> None:
        if not enough:
            where = f" in the story '{story}'" if story else ""
            raise template.source.fault("option", f"it needs {what}{where}")

    drawn: dict[str, tuple[int, ...]] = {}
    if template.form == "term":
        need(bool(right), "a right option")
    elif template.form == "order":
        need(3 <= len(pool) <= len(LETTERS), "from 3 to 26 options")
        drawn[ANSWER] = tuple(pool)
        while list(drawn[ANSWER]) == pool:
            drawn[ANSWER] = stream.shuffled(pool)
    elif template.form == "match":
        pairs = [i for i in pool if template.options[i].text]
        need(len(pairs) >= 2, "at least two options with a text and a match")
        drawn[ITEMS] = stream.sample(pairs, min(show, len(pairs)))
        # A spare answer stops the last pair from following by elimination.
        used = {template.options[i].match: i for i in drawn[ITEMS]}
        spare = [i for i in pool if template.options[i].match not in used]
        answers = [*used.values(), *stream.sample(spare, min(1, len(spare)))]
        drawn[ANSWER] = in_place(stream.shuffled(answers), texts, fixed)
    elif names_letters([texts[i] for i in pool]):
        because = ", since an option names others by letter and so all are shown"
        need(bool(right and wrong), "a right option and a wrong one")
        need(len(right) == 1 or template.form == "multiple", f"just one right option{because}")
        need(len(pool) <= len(LETTERS), f"26 options at most{because}")
        drawn[ANSWER] = tuple(pool)
    else:
        need(bool(right and wrong), "a right option and a wrong one")
        show = min(show, len(pool) if template.form == "multiple" else len(wrong) + 1)
        most = min(len(right), show - 1) if template.form == "multiple" else 1
        count = stream.choice(range(max(1, show - len(wrong)), most + 1))
        chosen = stream.sample(right, count) + stream.sample(wrong, show - count)
        drawn[ANSWER] = in_place(stream.shuffled(chosen), texts, fixed)
    return {key: tuple(map(str, positions)) for key, positions in drawn.items()}


def concept_parts(
    filler: Filler, story: str | None, drawn: Mapping[str, tuple[str, ...]], rules: Rules
) -> tuple[Part, ...]:
    """The question's one part, or in a matching question one for each item."""
    template = filler.template
    shown = [int(i) for i in drawn[ANSWER]] if ANSWER in drawn else _pool(template, story)
    items = [int(i) for i in drawn.get(ITEMS, ())]
    if max(shown + items) >= len(template.options):
        raise template.source.fault("option", "an option that was issued has been removed")

    entries = [template.options[i] for i in shown]

    def options(rights: Iterable[bool], to_come: Sequence[int] = ()) -> tuple[Option, ...]:
        listed = []
        for position, (entry, right) in enumerate(zip(entries, rights, strict=True)):
            letter = "" if template.form == "term" else LETTERS[position]
            text = filler.fill(entry.match if template.form == "match" else entry.text)
            why = filler.fill(entry.why)
            if template.form == "match" and entry.text and not right:
                # The reason is about the option's own item. Naming a later item would answer it.
                if any(template.options[i].match == entry.match for i in to_come):
                    why = "That goes with a different item."
                else:
                    goes = "goes" if shown[position] in items else "would go"
                    item = filler.fill(entry.text).rstrip(".")
                    why = f"That {goes} with “{item}”. {why}".rstrip()
            listed.append(Option(letter, text, why, right, also=entry.also))
        return tuple(listed)

    if template.form == "match":
        parts = []
        for position, item in enumerate(template.options[i] for i in items):
            rights = [entry.match == item.match for entry in entries]
            name, prompt = f"{ANSWER}[{position}]", filler.fill(item.text)
            key = LETTERS[rights.index(True)]
            offered = options(rights, items[position + 1 :])
            parts.append(Part(name, KINDS["choice"], prompt, key, rules, offered))
        return tuple(parts)
    if template.form == "order":
        letters = tuple(LETTERS[shown.index(i)] for i in sorted(shown))
        return (Part(ANSWER, KINDS["order"], "", letters, rules, options([True] * len(shown))),)
    listed = options(_is_right(entry, story) for entry in entries)
    keys = [option for option in listed if option.right]
    if not keys:
        raise template.source.fault("option", "none of the options that were issued is right")
    if template.form == "term":
        return (Part(ANSWER, KINDS["term"], "", keys[0].text, rules, listed),)
    letters = tuple(option.letter for option in keys)
    if template.form == "multiple":
        return (Part(ANSWER, KINDS["multiple"], "", letters, rules, listed),)
    return (Part(ANSWER, KINDS["choice"], "", letters[0], rules, listed),)
