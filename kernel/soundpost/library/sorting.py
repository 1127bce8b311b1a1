"""The keys by which every list compares a name, sorts it, and files it under a letter."""

from soundpost.library.chinese import in_pinyin
from soundpost.text import fold

ARTICLES = "The El La Los Las Le Les"
_ARTICLES = frozenset(fold(ARTICLES).split())
LONGEST_KEY = 1100  # bytes, since an index may hold two, and PostgreSQL allows it 2,704 a row


def indexable(text: str) -> str:
    """As much of a text as an index takes."""
    if len(text) <= LONGEST_KEY // 4:  # nearly always
        return text
    return text.encode(errors="replace")[:LONGEST_KEY].decode(errors="ignore").rstrip()


def folded_key(name: str) -> str:
    """What a `sort_` column holds."""
    return indexable(fold(name))


def sort_key(name: str, sort_as: str = "") -> str:
    """The sort name from the tags if there is one, or else the name without its article.

    Chinese goes by its pinyin.
    """
    if sort_as:
        return indexable(in_pinyin(fold(sort_as)))
    first, _, rest = (folded := fold(name)).partition(" ")
    return indexable(in_pinyin(rest if rest and first in _ARTICLES else folded))
