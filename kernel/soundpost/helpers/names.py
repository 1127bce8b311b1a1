"""Telling whether an outside service means the same title or artist."""

import unicodedata

from soundpost.text import fold


def same_name(one: str, other: str) -> bool:
    """Whether two names differ only in case, accents, punctuation, or `&` for `and`."""
    return _bare(one) == _bare(other) != ""


def _bare(name: str) -> str:
    spelt = fold(name).replace("'", "").replace("&", " and ")
    letters = "".join(" " if unicodedata.category(each)[0] == "P" else each for each in spelt)
    return " ".join(letters.split()) or spelt  # `!!!` is a name too
