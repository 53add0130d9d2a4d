"""Exact mathematics, which knows nothing of questions.

`numbers` has the scalars, `arrays` the NumPy layer and `algebra` the SymPy layer. `elementary` and
`lists` hold the everyday functions of formulas, and `ml` those of each topic.
"""
