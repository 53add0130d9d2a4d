"""Sheets and solutions as Word documents."""
