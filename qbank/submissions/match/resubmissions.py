"""Which of one student's submissions count. No answer is dropped unless a later one replaces it."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from qbank.exams.roster import Student
from qbank.submissions.match.arrival import last_received
from qbank.submissions.match.cases import Cases
from qbank.submissions.submission import (
    ACCEPT,
    AND_THE_REST,
    COMBINE,
    EACH,
    Case,
    Match,
    Submission,
    fingerprint_of,
)
from qbank.submissions.times import latest, surely_later
from qbank.tables.headers import fold, words

_LIKE_A_MARK = re.compile(r"\d{1,2}([.,](5|25|75))?")


def counting(claims: Sequence[Match], cases: Cases) -> list[Match]:
    """The paper to mark, or none while a conflict is open. Nameless sittings may give several."""
    if len(claims) == 1 and not claims[0].submission.unfinished:
        return list(claims)
    *earlier, newest = _rounds(_with_news(_finished(_submitted(claims, cases), cases)))
    papers = _one_round(newest, cases)
    for older in reversed(earlier):
        if len(papers) == 1:
            papers = _over(papers[0], older, cases)
    return papers


def _submitted(claims: Sequence[Match], cases: Cases) -> list[Match]:
    """The submissions without Moodle's drafts, which count only once a person accepts them."""
    who = claims[0].student.id
    newest = max(c.submission.batch if c.submission.participant else 0 for c in claims)
    drafts: dict[int, list[Submission]] = defaultdict(list)
    for claim in claims:
        if claim.submission.participant and claim.submission.unfinished:
            drafts[claim.submission.batch].append(claim.submission)
    why = (
        f"Moodle has {who}'s upload as a draft, or has reopened it, so it may yet change. Once it "
        "is submitted, download the uploads and the worksheet again and grade both."
    )
    left_out: set[int] = set()
    for batch, files in drafts.items():
        key = fingerprint_of("draft", who, sorted(file.fingerprint for file in files))
        case = Case("unfinished", key, why, tuple(files), (who,), (ACCEPT,))
        if cases.choice(case).lower() == ACCEPT:
            cases.applied(case, who, "an upload that is not submitted is marked as it stands")
            continue
        if batch == newest:
            cases.ask(case)
        left_out.update(map(id, files))
    return [claim for claim in claims if id(claim.submission) not in left_out]


def _finished(claims: Sequence[Match], cases: Cases) -> list[Match]:
    """An LMS does not export the answers of an open attempt, so only a person can close one."""
    attempts = [c for c in claims if c.submission.unfinished and not c.submission.participant]
    finished = [claim for claim in claims if claim not in attempts]
    exported = max(
        (c.submission.batch for c in finished if c.submission.table == "form"), default=0
    )
    for claim in attempts:
        who, attempt = claim.student.id, claim.submission
        if attempt.batch < exported:
            continue
        why = (
            f"{who} has an attempt that was not finished, whose answers may be missing. Close it "
            "in the LMS, download the responses again and grade those."
        )
        key = fingerprint_of("unfinished", who, attempt.fingerprint)
        choices = (ACCEPT,) if attempt.answers or not finished else ()
        case = Case("unfinished", key, why, (attempt,), (who,), choices)
        if cases.choice(case).lower() in choices:
            cases.applied(case, who, f"{attempt.origin} is marked as it stands")
            return [claim]
        cases.ask(case)
    return finished


def _with_news(claims: Sequence[Match]) -> list[Match]:
    """The claims, less any unchanged Moodle download that would undo a file typed in since."""
    uploads: dict[int, set[str]] = defaultdict(set)
    for each in (claim.submission for claim in claims if claim.submission.participant):
        uploads[each.batch].add(each.fingerprint)
    typed_in = [claim.submission.batch for claim in claims if not claim.submission.participant]
    repeats = {
        later
        for earlier, later in pairwise(sorted(uploads))
        if uploads[earlier] == uploads[later] and any(batch < later for batch in typed_in)
    }
    return [c for c in claims if not (c.submission.participant and c.submission.batch in repeats)]


def _rounds(claims: Sequence[Match]) -> list[list[Match]]:
    """The submissions in groups, oldest first. Files that were named for grading open a group."""
    rounds: list[list[Match]] = [[]]
    in_order = sorted(claims, key=lambda claim: claim.submission.batch)
    for _, group in groupby(in_order, key=lambda claim: claim.submission.batch):
        batch = list(group)
        speaks = any(claim.submission.named and claim.submission.answers for claim in batch)
        if speaks and rounds[-1] and _one_student(rounds[-1], batch):
            rounds.append([])
        rounds[-1] += batch
    return rounds


def _one_student(older: Sequence[Match], newer: Sequence[Match]) -> bool:
    """Without a roster, two people may share a name, or give none and sit the same version."""
    corrects = {c.submission.path for c in older} <= {c.submission.path for c in newer}
    alike = _one_sheet([*older, *newer]) or any(claim.decided for claim in (*older, *newer))
    return not _unnamed(newer) and (corrects or alike)


def _over(paper: Match, older: Sequence[Match], cases: Cases) -> list[Match]:
    """A paper replaces older ones, except in the parts that it does not speak of."""
    new, who = paper.submission, paper.student.id
    older = [claim for claim in older if claim.sheet == paper.sheet]
    if not older:
        return [paper]
    # Which of the older ones counted is asked only if some of its answers are needed.
    trial = cases.trial()
    counted = _one_round(older, trial)
    old = counted[0].submission if counted else max((c.submission for c in older), key=_size)
    dropped = old.answers.keys() - new.answers.keys()
    halves = new.answers.keys().isdisjoint(old.answers)
    wanted = dropped if halves else dropped & (new.unseen | new.on_paper)
    if doubt := _why_not_replace(new, old, dropped - wanted):
        key = fingerprint_of("replacement", who, new.fingerprint, old.fingerprint)
        choices = (COMBINE, ACCEPT) if dropped - wanted else (ACCEPT,)
        case = Case(
            "replacement", key, f"it replaces {old.origin}, {doubt}.", (new,), (who,), choices
        )
        choice = cases.choice(case).lower()
        if choice in choices:
            cases.applied(case, who, f"{new.origin} counts")
        elif not cases.ask(case):
            cases.adopt(trial)
            return counted
        if choice == COMBINE:
            wanted = dropped
    if not wanted:
        whole = replace(new, unseen=new.unseen & old.unseen, on_paper=_on_paper([new, old]))
        whole = _with_scans(whole, [new, old])
        return [paper if whole == new else replace(paper, submission=whole)]
    cases.adopt(trial)
    if not counted:
        return []
    kept = {label: text for label, text in old.answers.items() if label in wanted}
    return [_joined([paper, replace(paper, submission=replace(old, answers=kept))], cases)]


def _why_not_replace(new: Submission, old: Submission, lost: Collection[str]) -> str:
    """The sign, if any, that replacing `old` is not what the instructor meant."""
    changed = [label for label, text in new.answers.items() if old.answers.get(label, text) != text]
    # A typist may empty a cell or two on purpose. A student's file should have everything.
    if lost and (not new.table or len(lost) > _size(new)):
        return f"but leaves out {', '.join(sorted(lost))}"
    if not (changed or lost):
        return ""
    by_arrival = (replace(each, time=each.received) for each in (old, new))
    if new.first_batch < old.batch or surely_later(old, new) or surely_later(*by_arrival):
        return "but is older"
    as_marks = all(map(_LIKE_A_MARK.fullmatch, new.answers.values()))
    were_not = not any(_LIKE_A_MARK.fullmatch(old.answers[label]) for label in changed)
    if new.table == "class" and as_marks and changed and were_not:
        return "but looks like marks, which belong with --marks"
    return ""


def _on_paper(submissions: Sequence[Submission]) -> frozenset[str]:
    """An essay that was left on paper stays there until some file has it."""
    return frozenset(label for each in submissions for label in each.on_paper)


def _size(submission: Submission) -> int:
    return len(submission.answers)


def _one_round(claims: Sequence[Match], cases: Cases) -> list[Match]:
    portions = _portions(claims)
    chosen = [match for portion in portions for match in _choose(portion, cases)]
    if len(portions) < 2:
        return chosen
    asked = any(cases.is_open(_conflict(portion)) for portion in portions)
    return [_joined(chosen, cases)] if chosen and not asked else []


def _portions(claims: Sequence[Match]) -> list[Sequence[Match]]:
    """Tables with no part in common, such as a worksheet a question, are settled apart."""
    by_columns: dict[tuple[str, ...], list[Match]] = defaultdict(list)
    for claim in claims:
        by_columns[claim.submission.columns].append(claim)
    labels = [label for columns in by_columns for label in columns]
    apart = all(by_columns) and len(set(labels)) == len(labels)
    if not claims or (apart and _one_sheet(claims) and not _unnamed(claims)):
        return [by_columns[columns] for columns in sorted(by_columns)]
    return [claims]


def _choose(claims: Sequence[Match], cases: Cases) -> list[Match]:
    if len(claims) == 1:
        return list(claims)
    case, who = _conflict(claims), claims[0].student.id
    choice = cases.choice(case).lower()
    distinct = {claim.submission.fingerprint: claim for claim in reversed(claims)}
    if choice in distinct:
        cases.applied(case, who, f"{distinct[choice].submission.origin} counts")
        return [distinct[choice]]
    if choice == EACH and EACH in case.choices:
        cases.applied(case, who, f"{len(distinct)} submissions are marked separately")
        return [replace(claim, student=Student(f"{who} {key}")) for key, claim in distinct.items()]
    if choice == COMBINE and COMBINE in case.choices:
        cases.applied(case, who, "each part's last answer counts")
        return [_joined(_newest_first(claims), cases)]
    if choice.endswith(AND_THE_REST) and choice in case.choices:
        first = distinct[choice.removesuffix(AND_THE_REST)]
        cases.applied(case, who, f"{first.submission.origin} counts in the parts that it answers")
        return [_joined([first, *(c for c in distinct.values() if c is not first)], cases)]
    if not choice and (paper := _plain_winner(claims, cases)):
        return [paper]
    cases.ask(case)
    return []


def _plain_winner(claims: Sequence[Match], cases: Cases) -> Match | None:
    """The paper that any teacher would mark: the last if it is whole, or halves put together."""
    rivals = list(claims)
    answered = [claim for claim in claims if claim.submission.answers]
    if len(answered) < len(claims) and any(claim.submission.pages for claim in claims):
        return None  # A scan in which no ink was found is not known to be blank.
    if answered and not all(claim.submission.time for claim in claims):
        rivals = answered  # The others are the file as it was handed out.
    submissions = [claim.submission for claim in rivals]
    alike = all(submission.work == submissions[0].work for submission in submissions)
    if not _one_sheet(rivals) or (not alike and (_unnamed(claims) or _two_people(rivals))):
        return None
    answers = {answer for submission in submissions for answer in submission.answers.items()}
    labels = {label for label, _ in answers}
    last = latest(submissions)
    if last and last.answers.keys() == labels and (alike or not _from_a_batch_file(rivals)):
        for claim in claims:
            if claim.submission is not last:
                cases.note_which_counts(claim.student.id, _passed_over(claim.submission, last))
        return next(claim for claim in rivals if claim.submission is last)
    if len(answers) == len(labels) and rivals == answered:
        return _joined(rivals, cases)
    return None


def _newest_first(claims: Sequence[Match]) -> list[Match]:
    """The submissions in order of time, or none if their times do not tell."""
    left, ordered = list(claims), []
    while left:
        last = latest([claim.submission for claim in left])
        if last is None:
            return []
        ordered += [claim for claim in left if claim.submission is last]
        left = [claim for claim in left if claim.submission is not last]
    return ordered


def _joined(pieces: Sequence[Match], cases: Cases) -> Match:
    """One paper from several. Where two answer a part, the first does."""
    submissions = [piece.submission for piece in reversed(pieces)]
    places = "; ".join(sorted(str(submission.origin) for submission in submissions))
    cases.note_which_counts(pieces[0].student.id, f"the answers are put together from {places}")
    source = {label: each for each in submissions for label in each.answers}
    columns = {label: None for each in submissions for label in each.columns}
    whole = replace(
        pieces[0].submission,
        first_batch=max(each.first_batch for each in submissions),
        received=last_received(submissions),
        answers={label: each.answers[label] for label, each in source.items()},
        repeated=tuple(label for label, each in source.items() if label in each.repeated),
        strays={label: text for each in submissions for label, text in each.strays.items()},
        unplaced=tuple(dict.fromkeys(text for each in submissions for text in each.unplaced)),
        columns=tuple(columns) if all(each.columns for each in submissions) else (),
        unseen=frozenset.intersection(*(each.unseen for each in submissions)),
        on_paper=_on_paper(submissions),
    )
    return replace(pieces[0], submission=_with_scans(whole, submissions[::-1]))


def _with_scans(whole: Submission, pieces: Sequence[Submission]) -> Submission:
    """A joined paper with the box behind each scanned answer, so that none passes for typed."""
    boxes = {}
    for label in {label: None for piece in pieces for label in piece.boxes}:
        if label in whole.answers:
            source = next(piece for piece in pieces if label in piece.answers)
        else:
            source = next(piece for piece in pieces if label in piece.boxes)
        if label in source.boxes:
            boxes[label] = source.boxes[label]
    answers = {label: box.answer for label, box in boxes.items() if box.answer}
    pages = tuple(dict.fromkeys(page for piece in pieces for page in piece.pages))
    return replace(whole, answers={**whole.answers, **answers}, boxes=boxes, pages=pages)


def _one_sheet(claims: Sequence[Match]) -> bool:
    return len({claim.sheet for claim in claims}) == 1


def _unnamed(claims: Sequence[Match]) -> bool:
    """Known only by a version's code, which several people may have sat."""
    return claims[0].student.id == claims[0].sheet


def _two_people(claims: Sequence[Match]) -> bool:
    """Signed with names that share no word, or handed in under different emails or LMS names."""
    submissions = [claim.submission for claim in claims]
    listed = set(words(claims[0].student.name))
    signed = (set(words(submission.name)) for submission in submissions)
    names = [name | listed if name & listed else name for name in signed]
    emails = [{fold(id) for id in submission.ids if "@" in id} for submission in submissions]
    uploaders = [set(submission.lms_names) for submission in submissions]
    given = ([each for each in signatures if each] for signatures in (names, emails, uploaders))
    return any(signatures and not set.intersection(*signatures) for signatures in given)


def _from_a_batch_file(claims: Sequence[Match]) -> bool:
    """Anyone can paste a classmate's ID and a later time into a text file of several papers."""
    submissions = [claim.submission for claim in claims]
    pasted = any(submission.shared and not submission.table for submission in submissions)
    return pasted and len({submission.origin.file for submission in submissions}) > 1


def _conflict(claims: Sequence[Match]) -> Case:
    who = claims[0].student.id
    distinct = {claim.submission.fingerprint: claim.submission for claim in reversed(claims)}
    keys = sorted(distinct)
    submissions = tuple(distinct[key] for key in keys)
    others: tuple[str, ...] = ()
    if _unnamed(claims):
        cause, others = "they name no student, so they may be different people's", (EACH,)
    elif not _one_sheet(claims):
        cause = "they answer different sheets"
    elif _two_people(claims):
        cause = "they give different names or emails, so one may have a mistyped ID"
    elif _from_a_batch_file(claims):
        cause = "one is in a file with other students' answers"
    elif not all(submission.time for submission in submissions):
        cause, others = "not all of them are dated", _completions(submissions)
    elif last := latest(submissions):
        cause = "the last leaves out parts" if last.answers else "the last is blank"
        others = (COMBINE,) if last.answers and _newest_first(claims) else ()
    elif any(s.time and s.time.day_first != s.time.month_first for s in submissions):
        cause = "which is last depends on whether their dates put the day or the month first"
    else:
        cause, others = "their times do not tell which is last", _completions(submissions)
    why = f"{who} has {len(keys)} different submissions, and {cause}."
    key = fingerprint_of("conflict", who, keys)
    return Case("conflict", key, why, submissions, (who,), (*keys, *others))


def _completions(submissions: Sequence[Submission]) -> tuple[str, ...]:
    """A choice for each submission whose gaps the others fill in only one way.

    An essay may come in a file of its own, beside an answer file that says "see attached".
    """
    answers = {answer for each in submissions for answer in each.answers.items()}
    choices = []
    for submission in submissions:
        gaps = [label for label, _ in answers if label not in submission.answers]
        if submission.answers and gaps and len(set(gaps)) == len(gaps):
            choices.append(submission.fingerprint + AND_THE_REST)
    return tuple(choices)


def _passed_over(other: Submission, last: Submission) -> str:
    if other.work == last.work:
        return f"{other.origin} has the same answers as {last.origin}"
    if not (other.time and last.time):
        return f"{other.origin} is blank, so {last.origin} counts"
    return (
        f"the last counts: {last.origin} ({last.time.text}), not {other.origin} ({other.time.text})"
    )
