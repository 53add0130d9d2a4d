"""The quiz, its schedule and its history."""
