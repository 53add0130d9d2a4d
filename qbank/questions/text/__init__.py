"""A variant in words: its question, working, hints and figures."""
