"""One student's version of a question: its numbers, parts, keys and wording."""
