"""A question's picture files, from its bank to every output."""

import base64
import re
from io import BytesIO
from zipfile import ZipFile

import pypdfium2
import pytest
from click.testing import CliRunner
from PIL import Image

import qbank
from qbank.cli import cli

RED = (255, 0, 0)
DECLARATION = """+++
title = "A shape"
kind = "concept"
option = [{ text = "Box", right = true }, { text = "Ring" }]
+++
"""


@pytest.fixture
def bank(tmp_path):
    bank = tmp_path / "bank"
    (bank / "templates/shapes").mkdir(parents=True)
    Image.new("RGB", (200, 100), RED).save(bank / "box.png")
    show(bank, "box.png")
    (bank / "exam.toml").write_text('title = "Test"\n[[question]]\nuse = "shape"\n')
    return bank


def show(bank, name):
    text = f"{DECLARATION}What is this?\n\n![Four red sides]({name})\n"
    (bank / "templates/shapes/shape.md").write_text(text)


def colour(content):
    return Image.open(BytesIO(content)).getpixel((0, 0))


def embedded(text):
    return [colour(base64.b64decode(each)) for each in re.findall('png;base64,([^"]+)', text)]


def test_a_picture_is_frozen_at_issue_and_is_in_every_output(bank, tmp_path):
    out = tmp_path / "out"
    qbank.generate(bank / "exam.toml", out, versions=1, formats=["pdf", "html", "docx"])
    (pdf,), (page,), (word,) = (
        list(out.glob(f"students/**/*.{s}")) for s in ("pdf", "html", "docx")
    )
    printed = pypdfium2.PdfDocument(pdf)[0].render().to_pil().convert("RGB")
    # 200 by 100 CSS pixels are 150 by 75 points.
    reds = {rgb: count for count, rgb in printed.getcolors(10**6)}[RED]
    assert reds == pytest.approx(150 * 75, rel=0.1)
    assert RED in embedded(page.read_text())
    assert "box.png" not in page.read_text()
    with ZipFile(word) as archive:
        assert RED in [colour(archive.read(n)) for n in archive.namelist() if n.endswith(".png")]
    (bank / "box.png").unlink()
    (tmp_path / "a.csv").write_text("sheet,1a\nV001,Ring\n")
    qbank.grade(out, tmp_path / "a.csv")
    (feedback,) = out.glob("**/feedback/**/*.html")
    assert RED in embedded(feedback.read_text())


def test_lms_exports_carry_the_picture(bank, tmp_path):
    qbank.export(bank / "exam.toml", tmp_path / "m.xml", to="moodle", variants=1)
    files = re.findall(r"<file [^>]*>([^<]*)", (tmp_path / "m.xml").read_text())
    assert {colour(base64.b64decode(file)) for file in files} == {RED}
    qbank.export(bank / "exam.toml", tmp_path / "c.zip", to="canvas", variants=1)
    with ZipFile(tmp_path / "c.zip") as archive:
        assert [colour(archive.read(n)) for n in archive.namelist() if n.endswith(".png")] == [RED]


def test_the_terminal_gives_the_description(bank):
    output = CliRunner().invoke(cli, ["show", "shape", "--bank", str(bank)]).output
    assert "[Picture: Four red sides]" in output


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../../../outside.png", "outside"),
        ("link.png", "outside"),
        ("/outside.png", "not a file of this folder"),
        ("https://example.org/a.png", "not a file of this folder"),
        ("missing.png", "is not in"),
        ("exam.toml", "not a whole PNG"),
    ],
)
def test_only_a_picture_of_the_same_bank_is_shown(bank, tmp_path, name, cause):
    Image.new("RGB", (9, 9)).save(tmp_path / "outside.png")
    (bank / "link.png").symlink_to(tmp_path / "outside.png")
    show(bank, name)
    with pytest.raises(qbank.QbankError, match=rf"shape.md:8: .*{cause}"):
        qbank.draw("shape", bank=bank)
