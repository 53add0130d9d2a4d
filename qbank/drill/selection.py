"""Which question comes next: what is due, then what is weak, then what is new."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache, cached_property
from secrets import token_hex

from msgspec import Struct
from msgspec.structs import replace

from qbank.drill.attempt import Attempt, now
from qbank.drill.exam_date import ExamDate, new_for_today
from qbank.drill.mistakes import MistakeTally, tally_mistakes
from qbank.drill.schedule import PASS, REST, ReviewState, review_states
from qbank.errors import QbankError, TemplateError, did_you_mean
from qbank.questions.language.stream import Stream
from qbank.questions.template.bank import Bank, Entry
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.keys import mistaken
from qbank.questions.variant.variant import Variant

LEVELS = {"easy": 0, "medium": 1, "hard": 2}
TO_MOVE_UP = 3
"""Questions of a topic and kind to master before its next level comes as readily as the last."""
APART = 2
"""Other questions between two goes at the same one."""
RECENT = 8
"""A topic is judged on this many attempts."""
USUAL_COUNT = 10
MOST_DRAWS = 20
"""Draws to try for one in which a given mistake can be made."""


class Pick(Struct, frozen=True):
    entry: Entry
    reason: str = ""
    mistake: MistakeTally | None = None


class Session(Struct, frozen=True, dict=True):
    started: datetime
    seed: str
    """The seed settles the order of questions that are otherwise equal."""
    asked: tuple[Pick, ...] = ()

    @cached_property
    def turns(self) -> dict[str, int]:
        """When each question last came up."""
        return {pick.entry.id: turn for turn, pick in enumerate(self.asked)}

    def repeats_topic(self, entry: Entry) -> bool:
        return any(pick.entry.topic == entry.topic for pick in self.asked[-1:])


def choose(
    entries: Sequence[Entry],
    attempts: Sequence[Attempt],
    session: Session,
    now: datetime,
    can_expose: Callable[[Entry, MistakeTally], bool],
    exam: ExamDate | None = None,
) -> Pick:
    """The next question. `can_expose` tells whether a question has a mistake.

    Before an exam, due questions and the day's new ones take turns, so neither is crowded out.
    """
    known, turns, lately = review_states(attempts), session.turns, session.asked[-APART:]
    skipped = turns.keys() - {
        attempt.question for attempt in attempts if attempt.at >= session.started
    }
    resting = skipped | {pick.entry.id for pick in lately}
    ready = [entry for entry in entries if entry.id not in resting]
    tested = {pick.mistake.id for pick in session.asked if pick.mistake}
    live = [
        tally for tally in tally_mistakes(attempts) if tally.recurring and tally.id not in tested
    ]

    def urgency(entry: Entry) -> tuple[int, bool, float, datetime]:
        state = known[entry.id]
        turn = turns.get(entry.id, -1)
        return turn, session.repeats_topic(entry), state.last.strength, state.due

    unasked = [entry for entry in entries if entry.id not in turns]
    new = [entry for entry in unasked if entry.id not in known]
    due = [entry for entry in ready if entry.id in known and known[entry.id].due <= now]
    just_reviewed = any(pick.reason == "due" for pick in session.asked[-1:])
    turn_for_new = just_reviewed or all(entry.id in turns for entry in due)
    if exam and new and turn_for_new and new_for_today(exam, entries, attempts, now):
        return Pick(_gentlest(new, entries, known, session), "new")
    if due:
        entry = min(due, key=urgency)
        return Pick(entry, "due", next((h for h in live if can_expose(entry, h)), None))
    for tally in live:
        if exposing := [entry for entry in ready if can_expose(entry, tally)]:
            # A mistake is best unlearnt in another setting than the one that taught it.
            entry = min(exposing, key=lambda e: (e.id in turns, e.id in tally.questions))
            return Pick(entry, "weak", tally)
    shaky = {id for id, m in known.items() if not m.last.flawless and m.last.at + REST <= now}
    if weak := [entry for entry in unasked if entry.id in shaky]:
        return Pick(min(weak, key=urgency), "weak")
    if new:
        # A weak topic jumps the queue, though only for one question in three.
        behind = weak_topics(attempts) - {pick.entry.topic for pick in lately}
        new = [entry for entry in new if entry.topic in behind] or new
        return Pick(_gentlest(new, entries, known, session), "new")
    entry = min(unasked, key=urgency) if unasked else min(entries, key=lambda e: turns[e.id])
    return Pick(entry, "more practice")


def weak_topics(attempts: Sequence[Attempt]) -> set[str]:
    strengths: dict[str, list[float]] = {}
    for attempt in attempts:
        if attempt.first_tries:
            strengths.setdefault(attempt.topic, []).append(attempt.strength)
    recent = {topic: each[-RECENT:] for topic, each in strengths.items()}
    return {topic for topic, each in recent.items() if sum(each) / len(each) < PASS}


def _gentlest(
    new: Sequence[Entry],
    entries: Sequence[Entry],
    known: dict[str, ReviewState],
    session: Session,
) -> Entry:
    """The new question to ask: easier first, topics in turn, and a numerical in every three."""
    tried = Counter(entry.topic for entry in entries if entry.id in known)
    mastered = Counter(
        (entry.topic, entry.kind)
        for entry in entries
        if entry.id in known and known[entry.id].last.flawless
    )
    turns = {pick.entry.topic: turn for turn, pick in enumerate(session.asked)}
    numerical_next = all(pick.entry.kind != "numerical" for pick in session.asked[-2:])

    def order(entry: Entry) -> tuple[int, ...]:
        earned = mastered[entry.topic, entry.kind] // TO_MOVE_UP
        return (
            max(LEVELS[entry.difficulty] - earned, 0),
            session.repeats_topic(entry),
            (entry.kind == "numerical") != numerical_next,
            turns.get(entry.topic, -1),
            tried[entry.topic],
        )

    places = [order(entry) for entry in new]
    best = min(places)
    tied = (entry for entry, place in zip(new, places, strict=True) if place == best)
    return min(tied, key=lambda entry: Stream(session.seed, "order", entry.id).below(2**32))


def practice_seed(seed: int | None) -> str:
    """The seed for a whole paper. No exam file has it, so practice repeats no issued sheet."""
    return f"practice {_or_fresh(seed)}"


def _or_fresh(seed: int | None) -> str:
    return token_hex(8) if seed is None else str(seed)


def ids_for(bank: Bank, words: Sequence[str]) -> list[str]:
    """The questions that a student's words stand for."""
    ids: list[str] = []
    for word in words:
        found = bank.named(word) if word in bank.paths else bank.about(word)
        if not found:
            subjects = {subject for entry in bank.entries() for subject in entry.subjects}
            hint = did_you_mean(word, sorted({*bank.ids, *bank.topics, *subjects}))
            raise QbankError(
                f"There is no question, topic or subject '{word}'."
                + (hint or " 'qbank list' shows them all.")
            )
        ids += found
    return ids


class Selector:
    """Picks and draws, one at a time, the questions that a student asked to practise.

    With a seed, the history and the clock are ignored, so the same questions come again.
    """

    def __init__(
        self,
        bank: Bank,
        names: Sequence[str] = (),
        kinds: Sequence[str] = (),
        difficulties: Sequence[str] = (),
        seed: int | None = None,
        *,
        written: bool = True,
        exclude: Sequence[str] = (),
        exam: ExamDate | None = None,
    ) -> None:
        """`written=False` leaves out written questions, unless they were asked for.

        With an `exam`, its questions are taken in place of `names`, at the pace that it needs.
        """
        self.bank, self.seed, self.exam = bank, seed, exam
        names = () if exam else names
        self.entries = [
            entry
            for entry in (exam.entries(bank) if exam else bank.entries(*ids_for(bank, names)))
            if entry.kind in (kinds or [entry.kind])
            and entry.difficulty in (difficulties or [entry.difficulty])
        ]
        if not self.entries:
            wanted = " ".join(filter(None, map(" or ".join, (difficulties, kinds))))
            raise QbankError(
                f"There is no {wanted} question in {', '.join(names) or 'the bank'}. "
                "Drop a filter; 'qbank list' shows what there is."
            )
        excluded = bank.covered_by(exclude)
        self.entries = [entry for entry in self.entries if entry.id not in excluded]
        if not self.entries:
            raise QbankError(f"--exclude {' '.join(exclude)} leaves no question. Exclude less.")
        if not (written or kinds):
            marked = [e for e in self.entries if e.kind != "written" or e.card or e.id in names]
            self.entries = marked or self.entries
        ids = set(names) & set(bank.ids) - set(bank.topics)
        self.by_name = bool(names) and ids == set(names)
        self.named = [entry for entry in self.entries if entry.id in ids]
        self.usual_count = max(len(self.named), 0 if self.by_name else self._unnamed_count())
        self.session = Session(now(), _or_fresh(seed))
        self._can_expose = cache(self._has_mistake)

    def _unnamed_count(self) -> int:
        """The usual count, or fewer if it would only repeat a handful of questions unchanged."""
        if len(self.entries) >= USUAL_COUNT or any(map(self._has_fresh_numbers, self.entries)):
            return USUAL_COUNT
        return len(self.entries)

    def _has_fresh_numbers(self, entry: Entry) -> bool:
        try:
            return bool(self.bank.get(entry.id).graph.givens)
        except TemplateError:
            return False  # the fault is reported when the question's turn comes

    def pick(self, attempts: Sequence[Attempt], minutes: float | None = None) -> Pick | None:
        """The next question, or None once none fits in `minutes`. A first one is always given."""
        fitting = [e for e in self.entries if minutes is None or e.minutes <= minutes]
        if not fitting and self.session.asked:
            return None
        fitting = fitting or [min(self.entries, key=lambda entry: entry.minutes)]
        if self.by_name:
            return Pick(min(fitting, key=self._times_asked))
        if waiting := [e for e in self.named if e in fitting and not self._times_asked(e)]:
            return Pick(waiting[0])
        if self.seed is None:
            at = now().astimezone()
            return choose(fitting, attempts, self.session, at, self._can_expose, self.exam)
        pick = choose(fitting, (), self.session, now(), self._can_expose)
        return replace(pick, reason="")

    def deal(self, pick: Pick) -> Variant:
        template, occurrence = self.bank.get(pick.entry.id), self._times_asked(pick.entry)
        for _ in range(MOST_DRAWS):
            variant = draw_variant(template, _or_fresh(self.seed), occurrence=occurrence)
            if not pick.mistake or any(
                pick.mistake.id in mistaken(variant, p) for p in variant.parts
            ):
                break
        self.session = replace(self.session, asked=(*self.session.asked, pick))
        return variant

    def _times_asked(self, entry: Entry) -> int:
        return sum(pick.entry == entry for pick in self.session.asked)

    def _has_mistake(self, entry: Entry, mistake: MistakeTally) -> bool:
        # Searching the text first spares parsing the whole bank.
        mentioned = entry.kind == "numerical" and mistake.id in self.bank.source(entry.id).template
        named = self.bank.get(entry.id).mistakes.get(mistake.id) if mentioned else None
        return named is not None and (named.did == mistake.did or entry.id in mistake.questions)
