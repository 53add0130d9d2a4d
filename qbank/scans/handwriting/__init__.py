"""Read the handwritten number in one answer box. docs/handwriting.md describes the model."""

from qbank.scans.handwriting.reader import read_box
from qbank.scans.handwriting.reading import Content, Reading, chance_of_match, stands

__all__ = ["Content", "Reading", "chance_of_match", "read_box", "stands"]
