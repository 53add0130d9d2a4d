"""The one model of a text, from which every target is written."""
