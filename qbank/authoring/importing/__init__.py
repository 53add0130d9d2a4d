"""Turning other programs' questions into templates: a reader for each format, and one writer.

GIFT, Aiken and cloze have readers of our own, since Python's GIFT parsers were last released in
2017 and 2022. XML and HTML go to ElementTree and lxml.
"""
