"""Users' names as text that can be stored and shown."""

import re


def printable(name: str) -> str:
    """For a file's name that is not valid text."""
    return name.encode(errors="backslashreplace").decode()


def one_line(text: str) -> str:
    """With line breaks and a terminal's control codes spelled out."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def file_safe(text: str) -> str:
    return re.sub(r"[^\w-]", "-", text)[:60]
