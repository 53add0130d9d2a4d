"""The small languages that templates are written in: formulas, random draws and text.

Formulas, like typed answers, have an interpreter of their own, as `eval` and `sympify` run Python.
"""
