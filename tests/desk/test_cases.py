"""Cases are settled without waiting. These tests hold the server's replies back, as if slow."""

import pytest
from playwright.sync_api import expect

from tests.desk.conftest import without_codes
from tests.grading.marked_course import ESSAY, RIGHT, Course
from tests.scans.paper_course import ASHA, BEN, PaperCourse, issue

IS_UP_TO_DATE = "import('desk/queue').then(({ isBehind, desk }) => !isBehind() && !desk.saving)"


class Held:
    """Holds back the page's next request of one kind, and so all that follow it."""

    def __init__(self, page, action):
        self.page, self.routes = page, []
        page.route(f"**/{action}", lambda route: self.routes.append(route), times=1)

    def arrived(self):
        while not self.routes:
            self.page.wait_for_timeout(10)

    def release(self):
        self.arrived()
        self.routes.pop().continue_()
        up_to_date(self.page)


def up_to_date(page):
    for _ in range(1000):
        if page.evaluate(IS_UP_TO_DATE):
            return
        page.wait_for_timeout(20)
    pytest.fail("The page never caught up.")


@pytest.fixture
def mistyped(tmp_path):
    """Three papers whose IDs are nobody's, and which earn 7, 5 and 3."""
    course = Course(tmp_path)
    rows = ("XXA", *RIGHT), ("XXB", "800", "", "42"), ("XXC", "", "", "42")
    course.say(course.answers(*rows))
    return course


def worth_of_shown(page):
    text = page.inner_text(".paper")
    (worth,) = (worth for id, worth in (("XXA", 7), ("XXB", 5), ("XXC", 3)) if id in text)
    return worth


@pytest.fixture(scope="module")
def issued(tmp_path_factory):
    return issue(tmp_path_factory.mktemp("issued"))


def test_the_next_case_shows_before_the_last_is_saved(mistyped, page, desk, press):
    expected = {}
    with desk(mistyped):
        held = Held(page, "match")
        for number, who in enumerate(("S2", "007", "S1"), 1):
            expect(page.locator("#view header")).to_contain_text(f"{number} of 3")
            expected[who] = worth_of_shown(page)
            press(f"'{who}'", "Enter")
        expect(page.locator("#saved")).to_have_text("Saving…")
        expect(page.locator("#view")).to_contain_text("Updating the queue")
        held.release()
        expect(page.locator("#view")).to_contain_text("Nothing is waiting")
    assert mistyped.scores() == expected


def test_a_refusal_leaves_what_is_typed_and_chosen_on_the_next_case(mistyped, page, desk, press):
    with desk(mistyped):
        held, refused = Held(page, "match"), worth_of_shown(page)
        press("'nobody'", "Enter")
        second = worth_of_shown(page)
        press("'a'", "ArrowDown")
        expect(page.locator(".option.current")).to_contain_text("Ben Okafor")
        held.release()
        expect(page.locator("#message")).to_contain_text("Not saved: number 1")
        expect(page.locator("#view input")).to_have_value("a")
        press("Enter", "'ignore'", "Enter")
        expect(page.locator("aside")).to_contain_text("'nobody' does not settle")
        press("'S1'", "Enter")
    assert mistyped.scores() == {"S1": refused, "S2": second}


@pytest.mark.parametrize("first", ["S1", "nobody"])
@pytest.mark.parametrize("action", ["match", "queue"])
def test_a_case_is_undone_and_settled_anew_while_the_server_is_busy(
    mistyped, page, desk, press, action, first
):
    with desk(mistyped):
        held, worth = Held(page, action), worth_of_shown(page)
        press(f"'{first}'", "Enter")
        held.arrived()
        press("ArrowLeft" if (action, first) == ("queue", "nobody") else "Control+z")
        assert worth_of_shown(page) == worth
        press("'S2'", "Enter")
        held.release()
        expect(page.locator("#left")).to_have_text("1 of 3 done")
        expect(page.locator("#view header")).to_contain_text("2 of 3")
    assert mistyped.scores() == {"S2": worth}


def test_finishing_at_once_saves_the_case_and_raises_no_alarm(mistyped, page, desk, press):
    with desk(mistyped):
        held, worth = Held(page, "match"), worth_of_shown(page)
        press("'S1'", "Enter", "Control+Enter")
        held.arrived()
        held.routes.pop().continue_()
        expect(page.locator("#view")).to_contain_text("The desk is closed")
        expect(page.locator("#message")).to_be_empty()
    assert mistyped.scores() == {"S1": worth}


def test_new_answers_do_not_move_the_one_being_marked(tmp_path, page, desk, press):
    course = Course(tmp_path, ESSAY)
    course.say(course.answers(("S1", "Asha's."), ("XXA", "Ben's."), ("XXB", "Chloé's.")))
    with desk(course):
        held = Held(page, "queue")
        for _ in range(2):
            press("'S2'" if "XXA" in page.inner_text(".paper") else "'007'", "Enter")
        page.wait_for_selector(".point")
        press("m", "'2'")
        held.release()
        expect(page.locator("#view header")).to_contain_text("1 of 3")
        expect(page.locator(".typed")).to_have_text("Asha's.")
        press("'.5'", "Enter")
    assert course.scores() == {"S1": 2.5, "S2": 0, "007": 0}


def test_an_answer_that_a_case_has_changed_takes_no_mark(tmp_path, issued, page, desk, press):
    course = PaperCourse(tmp_path, issued)
    first, second = course.pages(ASHA)
    course.say(course.pile(first, without_codes(second)))
    with desk(course):
        held = Held(page, "queue")
        press("'asha page 2'", "Enter")
        # The case of the missing page is passed over, as that page has just been found.
        while "No file has this answer" not in page.inner_text("#view"):
            assert page.locator(".box").count()
            press("Enter")
        page.wait_for_selector(".point")
        held.release()
        expect(page.locator(".paper")).to_contain_text("Another decision has settled or changed")
        press("0", "Enter")
        expect(page.locator(".answer img")).to_be_visible()
        press("f", "Enter")
        expect(page.locator("#view")).to_contain_text("Nothing is waiting")
    assert course.scores() == {ASHA: 10}


def test_a_stray_pages_choices_keep_their_places(tmp_path, issued, page, desk, press):
    course = PaperCourse(tmp_path, issued)
    asha, ben = course.pages(ASHA), course.pages(BEN)
    course.say(course.pile(asha[0], ben[0], without_codes(asha[1]), without_codes(ben[1])))
    options = page.locator(".option")
    with desk(course):
        held = Held(page, "queue")
        press("'asha page 2'", "Enter")
        before = options.all_inner_texts()
        at = next(at for at, text in enumerate(before) if BEN in text and "page 2" in text)
        press(*["ArrowDown"] * (at + 1))
        held.release()
        withdrawn = options.filter(has_text="no longer suggested")
        expect(withdrawn).to_contain_text(ASHA)
        expect(options).to_contain_text(before)
        expect(page.locator(".option.current")).to_have_text(before[at])
        press("Control+z")
        up_to_date(page)
        expect(page.locator(".pile.current .count")).to_have_text("4")


def test_each_box_of_a_placed_page_shows_that_page(tmp_path, issued, page, desk, press):
    course = PaperCourse(tmp_path, issued)
    first, second = course.pages(ASHA)
    course.say(course.pile(without_codes(first), second))
    with desk(course):
        press("'asha page 1'", "Enter")
        up_to_date(page)
        page.get_by_role("button", name="Doubtful boxes").click()
        expect(page.locator(".box")).to_have_count(3)
        expect(page.locator(".box img")).to_have_count(3)


def test_a_case_that_another_has_made_moot_is_passed_with_enter(tmp_path, page, desk, press):
    course = Course(tmp_path)
    course.say(course.answers(("XXA", *RIGHT), ("XXB", *RIGHT[:2], "41")))
    with desk(course):
        for _ in range(2):
            press("'S1'", "Enter")
        # Two papers are now S1's, until the second decision is taken back.
        up_to_date(page)
        expect(page.locator("#view header")).to_contain_text("3 of 3")
        held = Held(page, "undo")
        press("Control+z", "ArrowRight")
        held.release()
        expect(page.locator("aside")).to_contain_text("Another decision has settled")
        press("Enter")
        expect(page.locator("#view header")).to_contain_text("2 of 3")
    assert [case["kind"] for case in course.grade()["review"]] == ["unknown"]
