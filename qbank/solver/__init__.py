"""Exact mathematics, which knows nothing of questions.

`numbers` has the scalars, `arrays` the NumPy layer and `algebra` the SymPy layer. `elementary` and
`lists` hold the everyday functions of formulas, and `ml` those of each topic.

No float may decide a mark. So rationals are `Fraction`s, and a root or logarithm carries 50 digits
and the recipe that made it. NumPy and SymPy load on use, so that neither delays the first quiz
question. A step whose working is printed belongs in its template as a formula, not here, since the
working is derived from the formula.
"""
