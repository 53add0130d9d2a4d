"""A mock exam: a paper against the clock, then its marks, solutions and what to revise."""
