"""The class list."""

import msgspec


class Student(msgspec.Struct, frozen=True):
    """`columns` is the student's roster row by its original headers, in the roster's order.

    Only the clean roster's own `student` and `name` are left out of it, so a gradebook can hand
    an LMS back the very columns that it exported.
    """

    id: str
    name: str = ""
    columns: dict[str, str] = {}
