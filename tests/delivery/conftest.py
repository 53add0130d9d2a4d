import pytest

from qbank.delivery import send
from tests.delivery.class_of_four import marked_class
from tests.delivery.servers import canvas_site, mail_server


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The waits that sending asked for, which no test sits through."""
    asked = []
    monkeypatch.setattr(send, "sleep", asked.append)
    for variable in ("QBANK_SMTP_PASSWORD", "QBANK_CANVAS_TOKEN"):
        monkeypatch.delenv(variable, raising=False)
    return asked


@pytest.fixture
def course(tmp_path):
    return marked_class(tmp_path)


@pytest.fixture
def mail():
    with mail_server() as server:
        yield server


@pytest.fixture
def canvas(monkeypatch):
    monkeypatch.setenv("QBANK_CANVAS_TOKEN", "secret-token")
    with canvas_site() as site:
        yield site
