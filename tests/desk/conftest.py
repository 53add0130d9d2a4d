from contextlib import ExitStack
from threading import Thread

import pytest

from qbank.desk.desk import Desk
from qbank.desk.server import DeskServer
from qbank.grading.review import reviewing


class OpenDesk(ExitStack):
    """A desk in a browser. Leaving it stops the server without grading, as a kill would."""

    def __init__(self, page, course):
        super().__init__()
        review = self.enter_context(reviewing(course.out, quick=True))
        self.server = self.enter_context(DeskServer(Desk(review)))
        self.serving = Thread(target=self.server.serve_forever, args=(0.01,), daemon=True)
        self.serving.start()
        self.callback(self.server.shutdown)
        self.callback(settle, page)
        page.goto(self.server.url)
        page.wait_for_selector("#view h2")


def without_codes(scan):
    for x in (0, scan.width - 260):
        for y in (0, scan.height - 260):
            scan.paste(255, (x, y, x + 260, y + 260))
    return scan


def settle(page):
    page.locator("#saved").filter(has_not_text="Saving").wait_for()


@pytest.fixture
def page(browser):
    """A page that can reach the local desk. A script's error fails the test."""
    errors = []
    with browser.new_context() as context:
        context.set_default_timeout(20_000)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors


@pytest.fixture
def desk(page):
    return lambda course: OpenDesk(page, course)


@pytest.fixture
def press(page):
    """Press keys. Text in quotes is typed."""

    def press(*keys):
        for key in keys:
            if key.startswith("'"):
                page.keyboard.type(key.strip("'"))
            else:
                page.keyboard.press(key)

    return press
