"""Reading remote files' tags and the text files beside the music, and hearing of tag edits."""

import codecs
from typing import Any, BinaryIO

from soundpost import AudioInfo, Context, Invalid, Tags, hookspec
from soundpost.library import Copy
from soundpost_plugins.tags.spellings import ALIASES

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_CHUNK = 2**20


class NotText(Invalid):
    """The file is no text in any encoding."""


@hookspec(deadline=10)
async def on_file_retagged(before: Copy, after: Copy) -> None:
    """The server has written a file's tags. Its size and time are new, and its audio is not."""


def legacy_encoding(ctx: Context[Any]) -> str:
    """The code page that the owner has named for text that is not Unicode, if any."""
    return str(ctx.config.get("tags.legacy_encoding").value)


def skim_tags(file: BinaryIO, extension: str, code_page: str) -> Tags | None:
    """Read an open file's tags as a scan would, or give None if it cannot be read. It blocks."""
    from soundpost_plugins.tags.reading import skim  # mutagen is slow to import

    try:
        found, seconds = skim(file, extension, ALIASES, code_page)
    except Exception:  # a damaged file makes mutagen raise nearly anything
        return None
    audio = AudioInfo(duration=seconds, format=extension)
    return Tags(audio=audio, values=found.values, cover=found.cover)


def decode_text(content: bytes, code_page: str) -> str:
    """Read Unicode, or else `code_page`. No other is tried: a guess would garble short texts.

    Raises `Invalid`, with a reason that goes after the file's name.
    """
    return content.decode(text_encoding(content, code_page))


def text_encoding(content: bytes, code_page: str) -> str:
    """The encoding in which `decode_text` reads it, for a text that is too long to hold."""
    import chardet  # slow to import, and most starts never need it

    try:
        found = chardet.detect(
            content,
            include_encodings=[*_UNICODE, code_page] if code_page else _UNICODE,
            no_match_encoding=code_page or "utf-8",
            max_bytes=len(content) + 1,
        )
        if found["encoding"] is None:
            raise NotText("is not a text file")
        decoder = codecs.getincrementaldecoder(found["encoding"])()
        for start in range(0, len(content), _CHUNK):
            decoder.decode(content[start : start + _CHUNK], final=start + _CHUNK >= len(content))
        return found["encoding"]
    except ValueError:
        tried = f"UTF-8 or {code_page}" if code_page else "UTF-8"
        raise Invalid(
            f"is not {tried} text. Save it as UTF-8, or name its code page in the setting "
            "tags.legacy_encoding, such as cp1252, cp1251 or gbk"
        ) from None
