"""Randomised exam sheets, a terminal drill and fair autograding."""
