"""One student's version of a question: its numbers, parts and keys."""
