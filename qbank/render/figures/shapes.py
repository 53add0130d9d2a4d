"""The pieces of SVG that plots and diagrams share."""

from functools import lru_cache
from html import escape

from qbank.errors import printable

LETTER = 6.4
"""The width of an average character."""
TOP = 12


def box(x: float, y: float, width: float, height: float, fill: str) -> str:
    outline = f"M{x:.1f} {y:.1f}h{width:.1f}v{height:.1f}H{x:.1f}z"
    return f'<path d="{outline}" fill="{fill}" stroke="#333" stroke-width=".8"/>'


def text_at(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return text and f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escaped(text)}</text>'


@lru_cache(maxsize=1024)
def escaped(text: str) -> str:
    return escape(printable(text))
