"""Mistakes that no author listed, derived from a question's formulas.

`tracer` lays the working out as a `trace` of single operations, with `by_hand` for those inside
solver functions, and `working` picks out one part's. `catalogue` has the kinds of slip, and
`trials` and `rounding` list where each could be made. `search` finds the slips that land near an
answer, `evidence` weighs them, and `words` describes them.

The trace, the working and the trials hold no student's numbers, so a class shares them.
"""
