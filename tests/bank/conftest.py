import pytest

from qbank.questions.solve import solve_with
from qbank.questions.variant.prose import solution_text
from qbank.render.html.convert import to_html


@pytest.fixture(scope="session")
def solved(bank):
    """Each part's value for the givens, which may be NumPy's. The solution must render too."""

    def solve(id, **givens):
        plain = {name: v.tolist() if hasattr(v, "tolist") else v for name, v in givens.items()}
        variant = solve_with(bank.get(id), plain).variant
        to_html(solution_text(variant))
        return {part.name: part.json_value for part in variant.parts}

    return solve
