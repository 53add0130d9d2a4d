import json
import threading
from http.client import HTTPConnection
from pathlib import Path

import pytest
from click.testing import CliRunner

from qbank.authoring.preview import preview_app
from qbank.cli import cli
from qbank.local_server import LocalServer

MINE = Path("templates/course/mine.md")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(cli, line.split())


@pytest.mark.parametrize("kind", ["numerical", "concept", "written"])
def test_a_new_question_works_as_it_is(run, kind):
    assert run(f"new mine --kind {kind}").exit_code == 0
    assert run("check mine --variants 20").exit_code == 0
    assert [entry["kind"] for entry in json.loads(run("list --topic course --json").stdout)] == [
        kind
    ]
    assert sum(len(path.read_text().splitlines()) for path in Path().rglob("mine.md")) <= 20


def test_a_copy_replaces_the_built_in_question_and_is_never_overwritten(run):
    run("new kappa")
    copy = Path("templates/evaluation/kappa.md")
    copy.write_bytes(copy.read_bytes().replace(b"Cohen's kappa", b"Agreement"))
    assert "already exists" in run("new kappa --topic other").stderr
    assert run("show kappa --seed 1").stdout.startswith("Agreement")


def test_a_bank_elsewhere(run):
    run("new mine --from kappa --bank shared")
    assert run("show mine").exit_code == 1
    assert run("show mine --bank shared").stdout.startswith("Cohen's kappa")


def test_an_id_is_not_a_path(run):
    assert "cannot be an id" in run("new ../mine").stderr
    assert not list(Path().iterdir())


@pytest.fixture
def port(run):
    run("new mine")
    with LocalServer(preview_app(MINE.absolute(), 2)) as server:
        assert server.server_address[0] == "127.0.0.1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_port
        server.shutdown()


def test_the_preview_follows_each_save(browser, port):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{port}/")
        assert page.get_by_text("over-right").count() == 2
        sound = MINE.read_text()
        MINE.write_text(sound.replace("total - right", "total - rihgt"))
        assert "Did you mean 'right'" in page.get_by_role("alert").inner_text()
        MINE.write_text(sound.replace("A classifier", "A forest"))
        assert "test examples" in page.get_by_text("A forest labels").first.inner_text()


@pytest.mark.parametrize(
    ("path", "host", "status"),
    [("/", "example.invalid", 403), (f"/{MINE.as_posix()}", "localhost", 404)],
)
def test_the_preview_serves_only_its_page_under_its_own_name(port, path, host, status):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", path, headers={"Host": f"{host}:{port}"})
    assert connection.getresponse().status == status
    connection.close()


def test_a_port_that_is_taken(run, port):
    assert f"Port {port} cannot be used" in run(f"preview mine --no-browser --port {port}").stderr


def test_a_fault_in_the_preview_stays_text(run):
    run("new mine")
    MINE.write_text(MINE.read_text().replace("+++\n", '+++\n"<b>" = 1\n', 1))
    page = (
        preview_app(MINE.absolute(), 1)
        .test_client()
        .get("http://localhost:80/", headers={"Host": "localhost:80"})
    )
    assert "&lt;b&gt;" in page.text and "<b>" not in page.text


def test_an_id_cannot_be_a_topic(tmp_path):
    result = CliRunner().invoke(cli, ["new", "evaluation", "--bank", str(tmp_path)])
    assert "name of a topic" in result.stderr and not list(tmp_path.iterdir())
