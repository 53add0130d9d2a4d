"""LaTeX read once into a small tree, and that tree written for each output.

The reader is our own because it must refuse unknown commands and unbalanced braces, which
latex2mathml lets through.
"""
