import pytest

import qbank


@pytest.fixture(scope="session")
def marked():
    """Each answered part's status and mistake, with numbers written to three places."""

    def mark(id, givens, answers):
        typed = {
            name: f"{value:.3f}" if isinstance(value, float) else str(value)
            for name, value in answers.items()
        }
        marks = qbank.mark(qbank.solve(id, **givens), typed)
        return [(marks[name].status, marks[name].mistake) for name in answers]

    return mark
