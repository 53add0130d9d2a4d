"""The small languages that templates are written in: formulas, random draws and text."""
