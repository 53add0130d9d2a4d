"""Turning other programs' questions into templates: a reader for each format, and one writer."""
