"""The `qbank` command. Each command's module is loaded only when it is needed."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module

import click

from qbank.errors import QbankError, did_you_mean, printable

# Each command's summary, by who uses it. `qbank/cli/NAME.py` holds the command as `command`.
GROUPS = {
    "To look around": {
        "demo": "Generate and mark a sample course, showing each command.",
        "list": "List the questions in the bank.",
        "show": "Show one variant of a question.",
    },
    "For instructors": {
        "init": "Start a course folder with an exam file and a roster.",
        "generate": "Issue a different sheet to each student.",
        "key": "Print the answers of an issued exam.",
        "grade": "Mark answer files and write the gradebook.",
        "review": "Decide the answers that need a person.",
        "send": "Send each student their own sheet, or their feedback.",
        "handout": "Print a unit's questions, each followed by its answer.",
        "export": "Write an exam's questions for Moodle or Canvas.",
    },
    "For students": {
        "quiz": "Practise in the terminal.",
        "mock": "Sit a whole paper against the clock.",
        "practice": "Print a practice sheet with solutions at the back.",
        "progress": "Show what you have mastered and what is due.",
        "solve": "Work through a question with your own numbers.",
    },
    "For authors of questions": {
        "new": "Start a question of your own.",
        "import": "Bring in questions from Moodle, a spreadsheet, Anki or Quizlet.",
        "preview": "See a question's variants in the browser as you edit it.",
        "check": "Test questions over many draws.",
    },
}
COMMANDS = [name for summaries in GROUPS.values() for name in summaries]


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = import_module(f"qbank.cli.{cmd_name}").command
            return command
        if not ctx.resilient_parsing:
            ctx.fail(f"There is no command '{cmd_name}'.{did_you_mean(cmd_name, COMMANDS)}")
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for users, summaries in GROUPS.items():
            with formatter.section(users):
                formatter.write_dl([(name.ljust(width), text) for name, text in summaries.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except QbankError as error:
            raise click.ClickException(printable(str(error))) from error
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has left
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="qbank")
def cli() -> None:
    """Randomised exam sheets, practice and marking for machine-learning courses."""


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":
        # In the bare C locale, Python can be told only at its start to read names as UTF-8.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Exact arrays never use BLAS, whose threads would double the cost of loading NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A command makes many small values and few cycles, so collecting often, or on exit, is waste.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    cli(prog_name="qbank")
