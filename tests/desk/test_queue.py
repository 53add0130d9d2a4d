"""A desk reuses its earlier work after a decision, and must still show what a new desk would."""

import json
from fractions import Fraction
from unittest.mock import patch

import pytest

from qbank.desk.desk import Desk
from qbank.desk.server import _reply
from qbank.grading.review import Review, reviewing
from qbank.grading.store import load_journal
from qbank.submissions.match.identify import ByRoster
from tests.grading.marked_course import Course


def test_the_queue_after_each_decision_is_that_of_a_desk_opened_afresh(tmp_path):
    course = Course(tmp_path)
    course.say(course.answers(("S1", "1", "3 or 8", ""), ("X9", "800", "?!", "42")))
    with reviewing(course.out, quick=True) as review:
        desk = Desk(review)

        def who_has_cards():
            fresh = Desk(Review(course.out, load_journal(course.out), quick=True)).queue()
            assert desk.queue() == fresh
            return {card.who.split()[0] for card in fresh.cards if hasattr(card, "label")}

        assert who_has_cards() == {"S1"}
        (case,) = review.submissions()
        with patch.object(ByRoster, "identify", side_effect=AssertionError("identified again")):
            desk.match("first", case.fingerprint, "S2")
        assert who_has_cards() == {"S1", "S2"}
        review.decide(review.answers("S2", "1b"), mark=Fraction(1))
        assert who_has_cards() == {"S1", "S2"}
        desk.undo("first")
        assert who_has_cards() == {"S1"}
        desk.match("second", case.fingerprint, "007")
        assert who_has_cards() == {"S1", "007"}


def test_a_page_is_sent_only_the_cards_that_it_lacks(tmp_path):
    course = Course(tmp_path)
    course.say(course.answers(("S1", "1", "3 or 8", ""), ("X9", "800", "?!", "42")))
    with reviewing(course.out, quick=True) as review:
        desk = Desk(review)
        first = desk.queue_since("")
        case, answer = first.cards
        desk.match("step", case.id, "S2")
        second = desk.queue_since(first.version)
        (new,) = (card for card in second.cards if card != 1)
        assert (len(second.cards), new.typed) == (2, "?!")
        # Another tab has an older version, so places in the last queue would mislead it.
        assert set(desk.queue_since(first.version).cards) == {answer, new}


@pytest.mark.parametrize("text", ["θ and ✓", "caf\udce9.pdf"])
def test_a_reply_holds_any_text_even_a_file_name_that_is_not_unicode(text):
    assert json.loads(_reply([text]).data) == [text]
