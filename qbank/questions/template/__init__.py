"""Finding, parsing and checking templates."""
