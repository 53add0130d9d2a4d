"""Scanned paper: pages, answer boxes and handwriting."""
