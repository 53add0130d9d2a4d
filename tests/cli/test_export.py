import errno
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner

import qbank
from qbank.cli import cli
from qbank.exams.spec.exam_file import find_exam
from qbank.render.lms import moodle as moodle_xml
from tests.render.lms.readers import read_canvas, read_moodle

EXAM = 'title = "R&D /"\nseed = "secret-seed"\n[[question]]\nuse = "kappa"\n'
TARGETS = pytest.mark.parametrize("to", ["moodle", "canvas"])


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("exam.toml").write_text(EXAM)


def export(to="moodle", *more, exam="exam.toml", variants=2, out="out"):
    arguments = ["export", exam, "--to", to, "--variants", str(variants), "--out", out, *more]
    return CliRunner().invoke(cli, arguments)


def moodle():
    return read_moodle(Path("out").read_bytes())


def test_notes_go_once_to_stderr_with_their_questions():
    Path("exam.toml").write_text(EXAM + '[[question]]\nuse = "linear-regression"\n')
    result = export(variants=3)
    assert result.exit_code == 0 and "2 questions, 3 variants of each" in result.stdout
    [note] = [line for line in result.stderr.splitlines() if "Follow-through" in line]
    assert note.endswith("In: 1 kappa, 2 linear-regression.") and "Note" not in result.stdout
    assert [question.category[2] for question in moodle()] == ["R&D /"] * 6
    assert len({question.text for question in moodle()}) == 6
    assert b"secret-seed" not in Path("out").read_bytes()


@TARGETS
def test_bytes_repeat_and_an_earlier_export_is_replaced(to):
    export(to)
    first = Path("out").read_bytes()
    assert export(to, variants=1).exit_code == 0 and Path("out").read_bytes() != first
    assert export(to).exit_code == 0 and Path("out").read_bytes() == first


@TARGETS
def test_other_files_and_edited_exports_are_kept(to):
    export(to)
    for content in (b"mine", b"", b" " + Path("out").read_bytes()):
        Path("out").write_bytes(content)
        result = export(to)
        assert result.exit_code == 1 and "another name" in result.stderr
        assert Path("out").read_bytes() == content
    assert "is a folder" in export(to, out=".").stderr


def test_no_variant_is_an_issued_sheet():
    Path("exam.toml").write_text(EXAM.replace("kappa", "confusion-matrix"))
    qbank.generate("exam.toml", "issued", versions=5, formats=["html"])
    assert qbank.export("exam.toml", "out", to="moodle", variants=5).questions == 1
    for sheet in qbank.key("issued"):
        counts = [sheet["questions"][0]["given"][name] for name in ("tp", "fp", "fn", "tn")]
        assert not any(all(f">{n}<" in exported.text for n in counts) for exported in moodle())


def test_a_pools_questions_are_equally_likely_and_never_met_twice():
    pool = '["kappa", "confusion-matrix", "linear-regression"]'
    Path("exam.toml").write_text(
        EXAM.replace('"kappa"', pool) + 'marks = 4\n[[question]]\nuse = "kappa"'
    )
    export(variants=3)
    titles = {}
    for question in moodle():
        titles.setdefault(question.category[-1], []).append(question.name.partition(" ")[2])
    pooled, named = titles.values()
    assert [pooled.count(title) for title in set(pooled)] == [2, 2]
    assert len(named) == 3 and not set(named) & set(pooled)


def test_a_ready_paper_with_sections_and_a_choice_of_questions():
    result = export("canvas", exam="midterm", variants=1)
    [quiz] = read_canvas(Path("out").read_bytes())
    assert result.stderr.count("answer_any") == 1 and "one unpublished quiz" in result.stdout
    assert quiz.settings["time_limit"] == "120" and quiz.settings["available"] == "false"
    assert float(quiz.settings["points_possible"]) == pytest.approx(
        sum(i.points for i in quiz.items)
    )
    assert sum(item.kind == "text_only_question" for item in quiz.items) == 3


@pytest.mark.parametrize("paper", ["midterm", "model-evaluation", "supervised-learning"])
def test_a_ready_paper_is_one_file_that_php_accepts(paper):
    Path("exam.toml").write_text("seed = 1\n" + find_exam(paper).read_text(encoding="utf-8"))
    assert qbank.export("exam.toml", "out", to="moodle").pieces == ()
    assert Path("out").stat().st_size < 2 * 1024**2
    assert min(Counter(question.category[-1] for question in moodle()).values()) >= 10


@pytest.mark.parametrize(("limit", "divided"), [(45_000, False), (12_000, True)])
def test_a_large_export_also_comes_in_pieces(monkeypatch, limit, divided):
    monkeypatch.setattr(moodle_xml, "UPLOAD_LIMIT", limit)
    Path("exam.toml").write_text(EXAM + '[[question]]\nuse = "kappa"\n' * 3)
    result = export(variants=4)
    paths = sorted(Path().glob("out.piece-*"), key=lambda path: int(path.name[10:]))
    assert len(paths) > 1 and all(path.name in result.stdout for path in paths)
    assert max(path.stat().st_size for path in paths) <= limit
    pieces = [read_moodle(path.read_bytes()) for path in paths]
    assert [(q.category, q.name, q.text) for piece in pieces for q in piece] == [
        (q.category, q.name, q.text) for q in moodle()
    ]
    assert (sum(len({q.category[-1] for q in piece}) for piece in pieces) > 4) == divided

    paths[0].write_text("mine")
    before = Path("out").read_bytes()
    assert "another name" in export(variants=5).stderr and Path("out").read_bytes() == before
    monkeypatch.setattr(moodle_xml, "UPLOAD_LIMIT", 10**7)
    assert export().exit_code == 0 and list(Path().glob("out.piece-*")) == paths[:1]


def test_a_choice_of_questions_keeps_the_total_and_uses_every_question():
    ids = ["kappa", "confusion-matrix", "linear-regression"]
    entries = [f'[[section.question]]\nuse = "{id}"\nmarks = 12\n' for id in ids]
    entries[0] += "part.po.void = true\n"
    Path("exam.toml").write_text('title = "T"\n[[section]]\nanswer_any = 2\n' + "".join(entries))
    assert "total is unchanged. In: 1, 2, 3." in export().stderr
    titles = {}
    for question in moodle():
        titles.setdefault(question.category[-1], set()).add(question.name.partition(" ")[2])
    first, second = titles.values()
    assert all("(12 marks)" in category for category in titles)
    assert len(first) == 2 and len(second) == 1 and not first & second
    export("canvas")
    for quiz in read_canvas(Path("out").read_bytes()):
        assert sum(item.points for item in quiz.items) == pytest.approx(24)


@TARGETS
def test_a_choice_with_sub_questions_is_refused_with_ways_that_work(to):
    def write(choice="answer_any = 1", first=""):
        sub = '[[section.question.sub]]\nuse = "{}"\nmarks = {}\n'.format
        one = f"[[section.question]]\n{first}\n" + sub("kappa", 4) + sub("kfold", 6)
        two = "[[section.question]]\n" + sub("confusion-matrix", 7) + sub("linear-regression", 3)
        Path("exam.toml").write_text(f'title = "T"\n[[section]]\n{choice}\n{one}{two}')

    def total():
        assert export(to, variants=1).exit_code == 0
        if to == "moodle":
            return sum(
                float(question.category[-1].split("(")[1].split()[0]) for question in moodle()
            )
        (quiz,) = read_canvas(Path("out").read_bytes())
        return sum(item.points for item in quiz.items)

    write()
    refused = export(to)
    assert refused.exit_code == 1 and "among questions 1, 2" in refused.stderr
    assert not Path("out").exists()
    write(first="void = true")
    assert total() == pytest.approx(7 + 3)
    write(choice="")
    assert total() == pytest.approx(4 + 6 + 7 + 3)


def test_the_advice_on_typing_can_be_reworded():
    wording = '[wording]\nlms_numbers = ""\nlms_point = "Punkt, {1:kein} <Komma>."\n'
    Path("exam.toml").write_text(EXAM + wording)
    export()
    assert "<em>Punkt, &#123;1:kein} &lt;Komma&gt;.</em>" in moodle()[0].text


def test_void_parts_are_left_out():
    Path("exam.toml").write_text(EXAM + "part.po.void = true\n")
    assert "Void" in export(variants=1).stderr
    assert len(moodle()[0].gaps) == 3 and "(a)" not in moodle()[0].text
    Path("exam.toml").write_text(EXAM + "void = true\n")
    assert "nothing to export" in export().stderr


def test_a_bank_elsewhere():
    Path("mine/templates/course").mkdir(parents=True)
    Path("mine/templates/course/own.md").write_text(
        '+++\ntitle = "Own"\nask = ["y"]\ngiven.x = "integer(2, 9)"\nstep.y = "2 * x"\n'
        "+++\nx=<< x >>."
    )
    Path("exam.toml").write_text(EXAM.replace("kappa", "own"))
    assert export().exit_code == 1 and not Path("out").exists()
    assert export("moodle", "--bank", "mine").exit_code == 0
    for question in moodle():
        assert question.gaps[0].match(2 * int(question.text.split("x=")[1][0])).credit == 1


def test_bad_requests_write_nothing():
    assert export("blackboard").exit_code == export(variants=0).exit_code == 2
    assert "1 to 10,000" in export(variants=10**9).stderr
    assert "no such exam file" in export(exam="exma.toml").stderr
    with pytest.raises(qbank.QbankError, match="Did you mean 'moodle'"):
        qbank.export("exam.toml", "out", to="moodel")
    assert not Path("out").exists()


@TARGETS
def test_an_export_is_the_same_bytes_with_workers_as_without(monkeypatch, to):
    Path("exam.toml").write_text('seed = 1\ntitle = "T"\n[[question]]\nuse = "kappa"\n')
    files = []
    for cores in (1, 2):
        monkeypatch.setattr("os.cpu_count", lambda cores=cores: cores)
        assert export(to, variants=45).exit_code == 0
        files.append(Path("out").read_bytes())
    assert files[0] == files[1]


@TARGETS
def test_a_failure_while_writing_leaves_the_earlier_export_and_nothing_else(monkeypatch, to):
    Path("exam.toml").write_text(EXAM)
    export(to)
    before = {path: path.read_bytes() for path in Path().iterdir()}

    def full_disk(blocks):
        yield next(blocks)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("qbank.render.lms.seal.sealed", full_disk)
    assert "No space left" in export(to, variants=3).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
