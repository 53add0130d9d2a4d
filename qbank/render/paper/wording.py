"""Every fixed word on a sheet or an answer page, so that an exam file can replace it."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from fractions import Fraction
from functools import lru_cache

from qbank.errors import QbankError, did_you_mean
from qbank.questions.answer_forms import AnswerForms
from qbank.solver.numbers import plain

_BLANK = re.compile(r"\{(\w*)\}")


@dataclass(frozen=True)
class Wording(AnswerForms):
    """Plain text. A word in braces is filled in; an empty phrase is left off the sheet."""

    language: str = "en"
    name: str = "Name"
    student: str = "Student ID"
    sheet: str = "Sheet code"
    version: str = "Version {number}"
    set: str = "Set {letter}"
    seat: str = "Seat number"
    semester: str = "Semester {number}"
    paper_code: str = "Paper code"
    question_count: str = "Questions"
    page_count: str = "Pages"
    date: str = "Date"
    duration: str = "Time allowed"
    total: str = "Total"
    instructions: str = "Instructions"
    question: str = "Question {number}"
    question_short: str = "Q{number}"
    marks_column: str = "Marks"
    outcome: str = "CO"
    level: str = "Level"
    answer_sheet: str = "Answer sheet"
    mark: str = "1 mark"
    marks: str = "{marks} marks"
    shared: str = "{marks}, shared equally"
    page: str = "Page {page} of {pages}"
    end: str = "End of paper"
    working: str = "Working"
    answer: str = "Answer"
    figure: str = "Figure"
    solutions: str = "Worked solutions"
    key: str = "Marking key"
    by_hand: str = "by rubric"
    choose: str = "Answer any {choose} of these {count} questions."
    either_or: str = "OR"

    rule_boxes: str = "Write each final answer in its box."
    rule_answer_sheet: str = "Write each final answer in its box on the answer sheet at the back."
    rule_answer_book: str = (
        "Write in your answer book, and put the sheet code on its cover. Label each answer, and "
        "underline each final value."
    )
    rule_id: str = "Write your student ID on every page that has a box for it."
    rule_bubbles: str = (
        "Choose an answer by filling in the bubble under it. To change your mind, put a large "
        "cross through that bubble and fill in another."
    )
    rule_grid: str = "For an order, fill in one bubble in each row: row 1 is what comes first."
    rule_rounding: str = (
        "Give numerical answers to {places}, or exactly, as in 38 or 3/8. An answer within "
        "{margin} of the exact value is correct, as is one worked from earlier steps rounded to "
        "{places}."
    )
    rule_digits: str = (
        "Give numerical answers to {digits}, as in 0.00123 or 1.23e-7, or exactly, and keep "
        "enough digits in your working. An answer within {margin} of the exact value is correct."
    )
    rule_last_digit: str = "{units} in the last digit"
    rule_margins: str = "{relative} or {absolute}, whichever is larger,"
    rule_follow_through: str = (
        "One slip costs marks once: an answer that follows correctly from your own earlier "
        "answers earns {credit}, unless they are impossible or make it trivial."
    )
    rule_no_follow_through: str = "An answer worked from an earlier wrong answer earns no marks."
    rule_imprecise: str = "A right answer given to one decimal place too few earns {credit}."
    rule_rounded_early: str = "So does one that is out only by rounding too early."
    rule_repeated: str = (
        "The same slip made again in another part earns {credit}, if your answers show what it was."
    )
    rule_penalty: str = "A wrong answer loses {credit}."
    rule_blank: str = "A blank answer earns {credit}."
    rule_general: str = "Unless stated below: {rule}"
    rule_exception: str = "In {parts}: {rule}"
    credit_full: str = "full marks"
    credit_half: str = "half the marks"
    credit_share: str = "{percent} of the marks"

    typing: str = (
        "Type your answers on this page; this browser keeps them as you go. When you have "
        "finished, press the button at the foot of the page and hand in the file that it saves."
    )
    save: str = "Save answer file"
    saved: str = "Look for {file} in your downloads, and hand it in."
    copy: str = "No file? Copy the text"
    copied: str = "Copied."
    not_copied: str = "Copy the selected text."
    file_text: str = "Paste all of this text into a plain text (.txt) file, and hand that in."
    show_working: str = "Show your working."
    working_on_paper: str = "Do any working on paper: this page hands in only your answers."
    offer: str = "This browser has answers that were typed under the ID {student}. Are they yours?"
    offer_nameless: str = "This browser has answers that were typed without an ID. Are they yours?"
    mine: str = "Yes, bring them here"
    not_mine: str = "No, leave them"
    undecided: str = "Say whether the earlier answers are yours, then save again."
    replaced: str = "These earlier answers were replaced. Enter again any that you prefer."
    no_student: str = "Type your student ID at the top of the page, then save again."
    answered: str = "{answered} of {count} answered"
    clear: str = "Clear"
    not_kept: str = "This browser is not keeping your answers: save the file before you leave."
    no_script: str = (
        "This page needs JavaScript to take your answers. Download it, and open it in a browser."
    )

    lms_numbers: str = (
        "Type plain numbers, with no fractions, arithmetic or % signs. For a minus sign, use the "
        "hyphen key (-)."
    )
    lms_point: str = "Write decimals with a point, never a comma."
    lms_spelling: str = "Spelling counts."

    def marks_of(self, marks: Fraction) -> str:
        """The marks in words. They are exact, so that a question's parts add up to its total."""
        ratio = marks.as_integer_ratio()
        return self.mark if ratio == (1, 1) else _several_marks(self.marks, ratio)


@lru_cache(maxsize=256)
def _several_marks(phrase: str, ratio: tuple[int, int]) -> str:
    return fill(phrase, marks=marks_number(Fraction(*ratio)))


def marks_number(marks: Fraction) -> str:
    return plain(marks, 2) if is_round(marks) else str(marks)


def is_round(marks: Fraction) -> bool:
    return 100 % marks.denominator == 0


@lru_cache(maxsize=1024)
def fill(phrase: str, **values: str | int) -> str:
    """The phrase with its blanks filled. Unlike `str.format`, a stray brace stays a brace."""
    return _BLANK.sub(lambda found: str(values.get(found[1], found[0])), phrase)


def reworded(phrases: Mapping[str, str], place: str) -> Wording:
    """The wording with some phrases replaced. `place` names their table in messages."""
    usual = asdict(Wording())
    for key, phrase in phrases.items():
        if key not in usual:
            raise QbankError(f"{place}: there is no phrase '{key}'.{did_you_mean(key, usual)}")
        for blank in _BLANK.findall(phrase):
            if blank not in _BLANK.findall(usual[key]):
                raise QbankError(
                    f"{place}: '{key}' has nothing to put in {{{blank}}}. Use only the words in "
                    f"braces of the phrase that it replaces: '{usual[key]}'."
                )
    wording = Wording(**phrases)
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z]{2})?", wording.language):
        raise QbankError(
            f"{place}: language '{wording.language}' is not a code such as 'de' or 'pt-BR'."
        )
    return wording
