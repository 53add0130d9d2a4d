"""Answers that may have been copied."""
