"""Drawing figures.

The SVG writer is our own because matplotlib is too slow to draw for each of 10,000 students.
"""
