"""The quick reading of templates' headings agrees with a whole TOML parser."""

import tomllib

import pytest

from qbank.questions.template.bank import Bank


def test_every_built_in_entry_has_what_its_declaration_says():
    bank = Bank()
    for entry in bank.entries():
        declared = tomllib.loads(bank.paths[entry.id].read_text(encoding="utf-8").split("+++")[1])
        declared["subjects"] = tuple(declared.get("subjects", ()))
        for key in ("title", "kind", "difficulty", "minutes", "subjects", "bloom", "card"):
            if key in declared:
                assert getattr(entry, key) == declared[key], entry.id


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "heading",
    [
        'title = "Plain, with θ and # in it"\nsubjects = ["svm", "kernels"]',
        'title = "A \\"quoted\\" \\U0001F600 word" # a comment\nsubjects = []',
        "title='C:\\new'\nsubjects = [\n  'svm',\n  \"kernels\",\n]",
    ],
)
def test_a_course_s_heading_is_read_however_it_is_spelt(tmp_path, heading, newline):
    (tmp_path / "templates").mkdir()
    path = tmp_path / "templates" / "own.md"
    path.write_text(f"+++\n{heading}\n+++\nText\n", encoding="utf-8-sig", newline=newline)
    (entry,), declared = Bank(tmp_path).entries("own"), tomllib.loads(heading)
    assert (entry.title, list(entry.subjects)) == (declared["title"], declared["subjects"])
