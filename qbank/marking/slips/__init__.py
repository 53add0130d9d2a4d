"""Mistakes that no author listed, derived from a question's formulas.

`trace` lays the working out as single operations, and `by_hand` does so inside solver functions.
`catalogue` lists the slips that are one edit away from it, `evidence` weighs those that give a
student's answers, and `words` describes them.
"""
