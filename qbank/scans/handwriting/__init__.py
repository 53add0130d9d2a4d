"""Read the handwritten number in one answer box.

The model is a fully convolutional network of 367,000 weights (690 kB), trained with CTC and run by
NumPy. It reads a line 32 pixels high at two widths, and its confidence is the best text's
probability, Platt-scaled. `reading.stands` is the rule for when a reading needs no person.

scripts/train_handwriting.py makes the weights. docs/accuracy.md has their accuracy, and credits the
data that they learnt from.
"""

from qbank.scans.handwriting.reader import read_box
from qbank.scans.handwriting.reading import Content, Reading, chance_of_match, stands

__all__ = ["Content", "Reading", "chance_of_match", "read_box", "stands"]
