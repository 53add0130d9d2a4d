"""Everything that is written from a marked class."""
