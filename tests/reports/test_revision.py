import re
from fractions import Fraction

from qbank.grading.results import PartResult
from qbank.reports.revision import revision
from tests.drill.learner import SHARE, run

EXAM = """title = "T"
seed = 1
question = [
    { use = "kappa", marks = 2 }, { use = "own", marks = 6 }, { use = "odd", marks = 1 },
    { use = "share", marks = 9 },
]
"""


def test_the_feedbacks_command_runs_without_the_instructors_questions(tmp_path, monkeypatch):
    folder = tmp_path / "course" / "templates" / "week $1; ls"
    folder.mkdir(parents=True)
    for id, subjects in {"own": '"svm", "a b"', "odd": "", "share": '"knn"'}.items():
        (folder / f"{id}.md").write_text(SHARE.replace("ask =", f"subjects = [{subjects}]\nask ="))
    monkeypatch.chdir(folder.parents[1])
    (tmp_path / "course" / "exam.toml").write_text(EXAM)
    (tmp_path / "course" / "roster.csv").write_text("id,name\nS1,Asha\n")
    (tmp_path / "course" / "S1.txt").write_text("1a: 7\n2a: 7\n3a: 7\n4a: 0.273\n4b: 0.545\n")
    run("generate exam.toml --roster roster.csv --format html --out out")
    run("grade out S1.txt")
    page = (tmp_path / "course/out/instructor/feedback/S1.html").read_text(encoding="utf-8")
    command = re.search(r'class="command"[^>]*>qbank (.*?)<', page)[1]
    # Six marks were lost on svm and two on kappa, none on knn, and `odd` has no stand-in.
    assert command == "quiz svm kappa" and "no match for some" in page
    monkeypatch.chdir(tmp_path)
    assert "Question 1 of 10" in run(command, "quit")


def test_a_command_for_print_keeps_the_costliest_that_fit_on_a_line():
    def part(id, lost):
        return PartResult(
            "1a", 1, id, "x", "number", "", None, "wrong", Fraction(0), Fraction(lost)
        )

    parts = [part("pca", 1), part("kappa", 5), part("ndcg", 3)]
    sentence, command = revision(parts, {p.question: (p.question,) for p in parts}, width=22)
    assert command == "qbank quiz kappa ndcg" and "most marks" in sentence
