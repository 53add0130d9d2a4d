import os
import subprocess
import sys

import pytest


@pytest.fixture
def qbank(tmp_path):
    """In an ASCII locale, where leaving out a file's encoding is also an error."""
    bare = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    strict = ["-X", "warn_default_encoding", "-W", "error::EncodingWarning"]

    def qbank(*words, replies=""):
        done = subprocess.run(
            [sys.executable, *strict, "-m", "qbank", *words],
            input=replies.encode(),
            capture_output=True,
            cwd=tmp_path,
            env=os.environ | bare,
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    return qbank


def test_any_script_in_ids_names_and_folders_in_any_locale(qbank, tmp_path):
    files = {
        "考试.toml": 'title = "परीक्षा"\n[[question]]\nuse = "kappa"\n',
        "名单.csv": "student,name\n学生1,محمد علي\n",
        "学生1.txt": "1a: ½ ou é\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    qbank("generate", "考试.toml", "--roster", "名单.csv", "--format", "html", "--out", "कक्षा")
    assert "学生1.txt" in qbank("grade", "कक्षा", "学生1.txt", "--exam", "考试.toml")
    qbank("review", "कक्षा", "--student", "学生1", "--part", "1a", replies="m 1 很好\n")
    (page,) = tmp_path.glob("कक्षा/instructor/feedback/*.html")
    assert all(text.encode() in page.read_bytes() for text in ("محمد علي", "½ ou é", "很好"))
