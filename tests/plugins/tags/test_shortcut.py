"""The shortcut for plain tags must never read a file otherwise than mutagen does."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mutagen import flac, id3, mp3, mp4

from soundpost.testing import audio_bytes
from soundpost_plugins.scanner.fields import texts
from soundpost_plugins.tags.plain.flac import read_flac
from soundpost_plugins.tags.plain.id3 import read_id3
from soundpost_plugins.tags.plain.mp4 import read_mp4
from soundpost_plugins.tags.plain.mpeg import read_mpeg
from soundpost_plugins.tags.reading import read

words = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=8)
several = st.lists(words | st.sampled_from(["(17)", "8", "CR", "Rock"]), min_size=1, max_size=3)
images = st.binary(min_size=1, max_size=300).map(lambda tail: b"\xff\xd8" + tail)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("shortcut")


def outcome(path, **options):
    try:
        found = read(str(path), "gbk", **options)
    except Exception as error:
        return str(error)
    if found:  # mutagen respells dates, of which only the year is kept
        found["values"] = {
            name: [text[:4] for text in values] if "date" in name else texts(values)
            for name, values in found["values"].items()
        }
    return found


@given(
    fields=st.dictionaries(st.sampled_from(["TIT2", "TPE1", "TALB", "TCON", "TRCK"]), several),
    encoding=st.sampled_from([0, 1, 2, 3]),
    version=st.sampled_from([3, 4]),
    note=words,
    image=images,
)
def test_id3(folder, fields, encoding, version, note, image):
    def storable(text):
        return text.encode().decode("latin-1") if encoding == 0 else text

    tag, file = id3.ID3(), io.BytesIO(audio_bytes("mp3"))
    for name, values in fields.items():
        tag.add(id3.Frames[name](encoding=encoding, text=list(map(storable, values))))
    note = storable(note)
    tag.add(id3.TXXX(encoding=encoding, desc="replaygain_track_gain", text=note))
    tag.add(id3.USLT(encoding=encoding, lang="eng", desc="", text=note))
    tag.add(id3.APIC(encoding=encoding, mime="image/jpeg", type=3, desc=note, data=image))
    tag.add(id3.UFID(owner="http://musicbrainz.org", data=b"an id"))
    tag.save(file, v2_version=version, v23_sep=None)
    (path := folder / "song.mp3").write_bytes(file.getvalue())

    assert len(read_id3(io.BytesIO(file.getvalue()))[0]) == len(fields) + 4
    assert outcome(path) == outcome(path, shortcut=False)


@given(
    rates=st.tuples(st.integers(1, 14), st.integers(0, 2), st.integers(0, 3)),
    mode=st.integers(0, 255),
    frames=st.integers(8, 2**32 - 1),
    size=st.integers(2000, 2**32 - 1),
    encoder=st.sampled_from([b"LAME3.100", b"LAME3.99r", b"LAME3.97 ", b"Lavc61.19"]),
    details=st.binary(min_size=26, max_size=26),
)
def test_mpeg(rates, mode, frames, size, encoder, details):
    header = bytes([0xFF, 0xFB, rates[0] << 4 | rates[1] << 2 | rates[2], mode])
    xing = b"Xing\0\0\0\x0f" + frames.to_bytes(4) + size.to_bytes(4) + bytes(104)
    side_information = bytes(17 if mode >= 0xC0 else 32)
    file = io.BytesIO(bytes(7) + header + side_information + xing + encoder + b"\3" + details)

    ours, theirs = read_mpeg(file, 7), mp3.MPEGInfo(file, 7)
    assert ours == tuple(getattr(theirs, name) for name in ours._fields)


@given(fields=st.dictionaries(st.sampled_from(["TITLE", "artist", "Track"]), several), image=images)
def test_flac(folder, fields, image):
    (path := folder / "song.flac").write_bytes(audio_bytes("flac"))
    file, picture = flac.FLAC(path), flac.Picture()
    picture.type, picture.data = 3, image
    file.update(fields)
    file.add_picture(picture)
    file.save()

    with path.open("rb") as opened:
        assert read_flac(opened, path.stat().st_size).pictures == [(3, image)]
    assert outcome(path) == outcome(path, shortcut=False)


@given(
    fields=st.dictionaries(st.sampled_from(["©nam", "©ART", "aART", "©lyr"]), several),
    numbers=st.tuples(st.integers(0, 99), st.integers(0, 99)),
    flag=st.booleans(),
    image=images,
)
def test_mp4(folder, fields, numbers, flag, image):
    (path := folder / "song.m4a").write_bytes(audio_bytes("m4a", options=("-ar", "44100")))
    file = mp4.MP4(path)
    file.update(fields | {"trkn": [numbers], "cpil": flag, "covr": [image], "tmpo": [120]})
    file["----:com.apple.iTunes:ISRC"] = [b"a code"]
    file.save()

    with path.open("rb") as opened:
        assert read_mp4(opened)[1]["covr"] == [image]
    assert outcome(path) == outcome(path, shortcut=False)


@given(
    format=st.sampled_from(["mp3", "flac", "m4a"]),
    at=st.integers(0, 900),
    byte=st.binary(max_size=1),
)
def test_a_damaged_file_that_mutagen_reads_is_not_lost(folder, format, at, byte):
    content = bytearray(audio_bytes(format, options=("-ar", "44100")))
    at = len(content) - 1 - at if format == "m4a" else at % 120  # where the tags are
    content[at : at + 1] = byte
    (path := folder / f"damaged.{format}").write_bytes(content)
    if isinstance(theirs := outcome(path, shortcut=False), dict):
        assert outcome(path)["audio"] == theirs["audio"]


def test_files_from_real_taggers(shared):
    files = [
        path for path in shared("real-audio").iterdir() if path.suffix in (".mp3", ".flac", ".m4a")
    ]
    assert files
    for path in files:
        assert outcome(path) == outcome(path, shortcut=False), path.name
