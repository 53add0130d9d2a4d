"""The quiz command with which a student practises what they lost marks on."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from qbank.grading.results import PartResult
from qbank.grading.scheme import total
from qbank.questions.template.bank import Bank, entry_of
from qbank.questions.template.source import Source
from qbank.questions.template.subjects import SUBJECTS

QuizNames = Mapping[str, tuple[str, ...]]
"""By question id, the words that `qbank quiz` takes for it."""


def quiz_names(sources: Iterable[Source]) -> QuizNames:
    """A built-in question's id; for an instructor's own, its built-in subjects or topic.

    The student has only the built-in bank. Its names are letters, digits and hyphens, so the
    command needs no quoting in any shell, and holds nothing that an instructor wrote.
    """
    bank = Bank()
    names: dict[str, tuple[str, ...]] = {}
    for source in sources:
        if source.id in bank.ids:
            names[source.id] = (source.id,)
        else:
            subjects = (name for name in entry_of(source).subjects if name in SUBJECTS)
            topic = (source.topic,) if source.topic in bank.topics else ()
            names[source.id] = tuple(filter(bank.about, subjects)) or topic
    return names


def revision(
    parts: Iterable[PartResult], names: QuizNames, width: float = math.inf
) -> tuple[str, str]:
    """A sentence and its command, with the costliest question first; both empty if it has none.

    The command stops short of `width` characters, where a broken line could not be copied.
    """
    short: dict[str, list[PartResult]] = defaultdict(list)
    for part in parts:
        is_short = part.score is not part.max and part.score < part.max
        if is_short and part.counts and not part.awaits_review:
            short[part.question].append(part)
    lost = {
        id: total([part.max for part in own]) - total([part.score for part in own])
        for id, own in short.items()
    }
    ids = sorted(lost, key=lost.__getitem__, reverse=True)
    words = list(dict.fromkeys(word for id in ids for word in names[id]))
    if not words:
        return "", ""
    commands = [f"qbank quiz {' '.join(words[:count])}" for count in range(len(words), 0, -1)]
    command = next((each for each in commands if len(each) <= width), commands[-1])
    marks = "marks" if command == commands[0] else "most marks"
    sentence = f"To practise what you lost {marks} on, with fresh numbers, run this in a terminal."
    if any(not names[id] for id in ids):
        sentence += " The quiz has no match for some of your instructor's own questions."
    elif any(names[id] != (id,) for id in ids):
        sentence += " Questions on the same subjects stand in for your instructor's own."
    return sentence, command
