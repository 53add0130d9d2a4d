"""Marking a class, with the decisions of the people who review it."""
