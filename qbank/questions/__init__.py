"""Load templates, evaluate formulas, draw variants and derive the working."""
