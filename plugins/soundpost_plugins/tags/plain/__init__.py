"""Shortcuts for what nearly every file is: MP3 with ID3v2.3 or 2.4, FLAC, or AAC in MP4.

mutagen builds and validates an object for each field, which is most of a first scan. Anything
unusual raises `ValueError` here, and mutagen reads that file instead.
"""


def expect(condition: object) -> None:
    if not condition:
        raise ValueError("not a plain tag")
