"""The sounds of simplified Chinese, from pypinyin's dictionaries.

Importing pypinyin takes 57 MB. Without tones, and without the words that sound like their
characters, the same dictionaries take a fraction of that.
"""

import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from soundpost.text import fold

LONGEST_WORD = 8
# Parsed as JSON, the files would be in memory whole.
_CHARACTER = re.compile(rb'"(\d+)":\s*"([^",]+)')
_WORD_START = re.compile(rb'"([^"]{3})[^"]*":')  # nearly all characters have three bytes
_WORD = re.compile(r'"([^"]+)":\s*\[(.*?)\]\s*\]', re.DOTALL)
_FIRST_SOUND = re.compile(r'\[\s*"([^"]+)')


@cache
def _file(name: str) -> Path:
    return Path(str(distribution("pypinyin").locate_file(f"pypinyin/{name}_dict.json")))


@cache
def _toneless(sound: str) -> str:
    return fold(re.sub("[üǖǘǚǜ]", "v", sound))


@cache
def _characters() -> dict[int, str]:
    entries = _CHARACTER.finditer(_file("pinyin").read_bytes())
    return {int(entry[1]): _toneless(entry[2].decode()) for entry in entries}


def _one_by_one(text: str) -> list[str]:
    sounds = _characters()
    return [sounds.get(ord(character), character) for character in text]


@cache
def _parts() -> dict[bytes, tuple[int, int]]:
    """Where the words with some first bytes start and end in their file."""
    content = _file("phrases").read_bytes()
    parts: dict[bytes, tuple[int, int]] = {}
    for word in _WORD_START.finditer(content):
        start, _ = parts.get(word[1], word.span())
        parts[word[1]] = start, content.find(b":", word.end()) % len(content)
    return parts


@cache
def _irregular_words(first: str) -> dict[str, list[str]]:
    """Those that start with one character. Reading them all would hold up a first scan."""
    start, end = _parts().get(first.encode()[:3], (0, 0))
    with _file("phrases").open("rb") as file:
        file.seek(start)
        entries = _WORD.findall(file.read(end - start).decode())
    words = {word: list(map(_toneless, _FIRST_SOUND.findall(sounds))) for word, sounds in entries}
    return {word: sounds for word, sounds in words.items() if sounds != _one_by_one(word)}


def syllables(text: str) -> list[str]:
    """One for each character, with `v` for `ü`. The longest word decides: 音乐 is `yin yue`."""
    start = 0
    found: list[str] = []
    while start < len(text):
        words = _irregular_words(text[start])
        starts = (text[start : start + length] for length in range(LONGEST_WORD, 1, -1))
        word = next(filter(words.__contains__, starts), text[start])
        found += words.get(word) or _one_by_one(word)
        start += len(word)
    return found
