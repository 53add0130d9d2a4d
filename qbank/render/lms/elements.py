"""Building XML that is well formed whatever text goes into it."""

import re
from xml.etree.ElementTree import Element, indent, tostring

from qbank.errors import printable

_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def element(tag: str, /, *content: Element | str | None, **attributes: str) -> Element:
    """An XML element. `content` is its text or its children, and None is passed over."""
    made = Element(tag, {name: _writable(value) for name, value in attributes.items()})
    for each in content:
        if isinstance(each, str):
            made.text = _writable(each)
        elif each is not None:
            made.append(each)
    return made


def fields(**values: object) -> list[Element]:
    return [element(tag, str(value)) for tag, value in values.items()]


def serialised(root: Element) -> bytes:
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'.encode()


def nested(level: int, *elements: Element) -> bytes:
    """Sibling elements as `serialised` writes them at this depth, from first tag to last."""
    for each in elements:
        indent(each, level=level)
    return ("\n" + "  " * level).join(tostring(each, "unicode") for each in elements).encode()


def _writable(text: str) -> str:
    return _NOT_XML.sub("\ufffd", printable(text))
