"""Filling in a template's text with one set of values: numbers, working and figures."""
