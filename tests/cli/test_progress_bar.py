from qbank.cli import progress_bar


def test_only_a_long_run_shows_progress_and_only_on_stderr(monkeypatch, capsys):
    clock = [0.0]
    monkeypatch.setattr(progress_bar, "monotonic", lambda: clock[0])
    with progress_bar.progress_bar() as progress:
        for done, seconds in enumerate([9, 14, 15], 1):
            clock[0] = seconds
            progress("Making sheets", done, 4)
    assert capsys.readouterr() == ("", f"Making sheets [{'#' * 12}{'-' * 12}] 2/4\n")
