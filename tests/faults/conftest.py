import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from qbank.cli import cli


@pytest.fixture
def issued(tmp_path):
    """A copy of an exam that was issued, marked, amended and reviewed in the first formats."""
    return shutil.copytree(Path(__file__).parents[1] / "fixtures/exam-v1", tmp_path / "issued")


@pytest.fixture
def run():
    def run(*words, replies=None, status=0):
        result = CliRunner().invoke(cli, [*map(str, words)], replies, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
