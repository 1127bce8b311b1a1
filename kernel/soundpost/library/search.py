"""Matching a keyword: each of its words has to occur in the text that is stored for searching."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from peewee import SQL, NodeList, Value

from soundpost.errors import Invalid
from soundpost.library.chinese import as_typed, in_one_script
from soundpost.library.indexes import SEARCH_KEYS
from soundpost.tables import on_sqlite
from soundpost.text import fold

MOST_WORDS = 64
LONGEST_KEYWORD = 1000
LONGEST_NAME = 40  # of what is indexed, to find names by their start

Word = tuple[str, ...]
"""The spellings of one word, of which any may occur."""


class _Punctuation(dict[int, str | int]):
    """A table for `str.translate`, which learns each character as it meets it."""

    def __init__(self, replacement: str) -> None:
        self._replacement = replacement

    def __missing__(self, code: int) -> str | int:
        self[code] = self._replacement if unicodedata.category(chr(code))[0] == "P" else code
        return self[code]


_DROPPED, _SPACED = _Punctuation(""), _Punctuation(" ")


def _bare(folded: str, table: _Punctuation = _DROPPED) -> str:
    """Without punctuation, unless that is all there is: `!!!` is a name too."""
    return " ".join(folded.translate(table).split()) or folded


@lru_cache(maxsize=2048)  # an album's tracks repeat most of their names
def _spellings(name: str) -> str:
    if (folded := fold(name)).isascii() and folded.replace(" ", "").isalnum():  # nearly always
        return folded
    bare = _bare(folded)
    marks = [word for word in folded.split() if not word.translate(_DROPPED)]
    return "\t".join(dict.fromkeys([in_one_script(bare), *as_typed(bare), *marks]))


def _start(name: str) -> str:
    return name.removeprefix("the ")[:LONGEST_NAME]


def search_columns(name: str, others: Iterable[str] = ()) -> dict[str, str]:
    """What is stored of a song, an album or an artist, so that it is found by these names.

    The text has a line for each name, its own first, with tabs between the spellings of one.
    Two more breaks end it, so that each of its letters starts a trigram.
    """
    own = _spellings(name)
    lines = dict.fromkeys([own, *[_spellings(one) for each in others for one in each.split("; ")]])
    text = "\n".join(lines) + "\n\n"
    return {"search_name": _start(own.partition("\t")[0]), "search_text": text}


class Keyword(NamedTuple):
    phrase: str
    words: list[Word]

    @property
    def start(self) -> str:
        """What `search_name` starts with, where the keyword is the start of a name."""
        return _start(self.phrase)


@lru_cache(maxsize=64)
def parse(keyword: str) -> Keyword:
    typed = list(map(in_one_script, words_of(keyword)))
    words = [word for word in typed if word.translate(_DROPPED)] or typed
    return Keyword(_bare(in_one_script(fold(keyword))), list(map(_ways_to_write, words)))


def _ways_to_write(word: str) -> Word:
    """Where punctuation is typed, a name may have punctuation, a space or nothing."""
    spaced = (_bare(each, _SPACED) for each in (word, word.replace("'", "") or word))
    return tuple(dict.fromkeys([_bare(word), *spaced]))


def words_of(keyword: str) -> list[str]:
    if len(keyword) > LONGEST_KEYWORD:
        raise Invalid(f"A search may have at most {LONGEST_KEYWORD} characters")
    words = list(dict.fromkeys(fold(keyword).split()))
    if len(words) > MOST_WORDS:
        raise Invalid(f"keyword may have at most {MOST_WORDS} words")
    return words


def is_short(word: Word) -> bool:
    """`U2` and `晴天` are no trigrams. The index finds them as the start of some."""
    return len(word[0]) < 3


def phrases(words: Iterable[Word]) -> str:
    """What to ask SQLite's index, for words that are not short."""
    quoted = (" OR ".join('"' + each.replace('"', '""') + '"' for each in word) for word in words)
    return f"({') AND ('.join(quoted)})"


def in_index(alias: str, table: str, words: Sequence[Word]) -> tuple[str, list[str]]:
    """A test that the search index answers, and its values. Some that pass may lack the words."""
    if not on_sqlite():
        query = " & ".join(f"({' | '.join(map(_trigrams, word))})" for word in words)
        return f"trigrams({alias}.search_text) @@ CAST(? AS tsquery)", [query]
    key, index = f"{alias}.{SEARCH_KEYS[table]}", f"{table}_search"
    if long := [word for word in words if not is_short(word)]:
        return f"{key} IN (SELECT rowid FROM {index} WHERE {index} MATCH ?)", [phrases(long)]
    starts = [spelling[:3] for spelling in words[0]]
    hits = [f"SELECT doc FROM {index}_terms WHERE term >= ? AND term <= ?"] * len(starts)
    ends = [end for start in starts for end in (start, start + chr(sys.maxunicode) * 2)]
    return f"{key} IN ({' UNION ALL '.join(hits)})", ends


def _trigrams(spelling: str) -> str:
    """As PostgreSQL's `tsquery`."""
    parts = dict.fromkeys(spelling[at : at + 3] for at in range(max(len(spelling) - 2, 1)))
    quoted = ("'" + part.replace("\\", "\\\\").replace("'", "''") + "'" for part in parts)
    return " & ".join(quoted) + ":*" * (len(spelling) < 3)


def like_pattern(word: str) -> str:
    return "%" + word.replace("!", "!!").replace("%", "!%").replace("_", "!_") + "%"


def in_any_case(text: str, at_start: bool, at_end: bool) -> tuple[str, str]:
    """An SQL operator and its pattern, for text that is not folded. `LIKE` knows only ASCII."""

    def either(letter: str) -> str:
        cases = {each for each in (letter, letter.lower(), letter.upper()) if len(each) == 1}
        if len(cases) > 1 or (on_sqlite() and letter in "*?["):
            return f"[{''.join(sorted(cases))}]"
        return letter if on_sqlite() else re.escape(letter)

    pattern = "".join(map(either, unicodedata.normalize("NFC", text)))
    if on_sqlite():
        return "GLOB", "*" * (not at_start) + pattern + "*" * (not at_end)
    return "~", "^" * at_start + pattern + "$" * at_end


def has_words(column: Any, keyword: str) -> list[Any]:
    """For a plugin's own table: conditions that each word occurs in a column of folded text."""
    return [
        NodeList([column, SQL("LIKE"), Value(like_pattern(word)), SQL("ESCAPE '!'")])
        for word in words_of(keyword)
    ]


def matcher(keyword: str) -> Callable[[str], bool]:
    """For names that are in no table: a test of whether a search would find one."""
    words = parse(keyword).words
    return lambda name: all(any(each in _spellings(name) for each in word) for word in words)
