"""Text as people compare it, rather than as it is encoded."""

import os
import string
import unicodedata
from functools import lru_cache

# Letters that Unicode does not decompose, and punctuation that keyboards spell otherwise.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i", "ħ": "h"}
    | dict.fromkeys("‘’ʼ`", "'")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("‐‑‒–—―", "-")
    # Only these marks are accents. Others, as in kana or Devanagari, spell another word.
    | dict.fromkeys(map(chr, range(0x300, 0x370)), "")
)


@lru_cache(maxsize=2048)  # an album's tracks repeat most of their names
def fold(text: str) -> str:
    """Drop case, accents, width and extra spaces, for searching and sorting."""
    if not text.isascii() or "`" in text:
        # A lone acute is typed for an apostrophe, but would decompose into a space.
        bare = unicodedata.normalize("NFKD", text.replace("´", "'")).casefold().translate(_PLAIN)
        text = unicodedata.normalize("NFC", bare)
    return " ".join(text.lower().split())


def display_path(path: str | bytes | os.PathLike[str]) -> str:
    """Spell a path for people: valid Unicode, whatever bytes its name has on disk."""
    raw = path if isinstance(path, bytes) else os.fsencode(path)
    return unicodedata.normalize("NFC", raw.decode(errors="replace"))


def split_names(names: str) -> list[str]:
    """Split a song's artists or genres. Only `;` separates: `AC/DC` is one band."""
    if ";" not in names:
        return [name] if (name := names.strip()) else []
    return list(dict.fromkeys(filter(None, map(str.strip, names.split(";")))))


def same_name(one: str, other: str) -> bool:
    """Whether two names differ only in case, accents, punctuation, or `&` or `+` for `and`."""
    return any(_bare(one, joint) == _bare(other, joint) != "" for joint in (" and ", " "))


def _bare(name: str, joint: str) -> str:
    spelt = fold(name).replace("'", "")
    if all(map(_is_punctuation, spelt.replace(" ", ""))):
        return spelt  # `!!!` and `+` are names too
    joined = spelt.replace("&", joint).replace("+", joint)
    return " ".join("".join(" " if _is_punctuation(each) else each for each in joined).split())


def _is_punctuation(character: str) -> bool:
    """To Unicode, the `$`, `+`, `=` and `~` of a keyboard are symbols."""
    return character in string.punctuation or unicodedata.category(character)[0] == "P"
