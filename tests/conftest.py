import os
import shutil

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test may touch the drill history of whoever runs it."""
    monkeypatch.setenv("QBANK_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if chromium is None and not os.environ.get("CI"):
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    with browser.new_context(offline=True) as context:
        yield context.new_page()


@pytest.fixture(scope="session")
def bank():
    from qbank.questions.template.bank import Bank

    return Bank()


@pytest.fixture(scope="session")
def written():
    """A template from its declaration, text and solution."""
    from qbank.questions.template.source import Source
    from qbank.questions.template.template import parse_template

    def template(declaration, text="Text.", solution=""):
        whole = f'+++\ntitle = "A question"\n{declaration.strip()}\n+++\n{text}\n'
        return parse_template(Source("own", "course", whole, solution, "templates/own.md"))

    return template
