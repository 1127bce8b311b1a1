"""A file that is read in parts says what it says when it is read at once."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from soundpost import Invalid
from soundpost_plugins.backup import reading

SCALARS = st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.text(max_size=60)
VALUES = st.recursive(
    SCALARS | st.text('"\\,[{ é🎵', max_size=60) | st.just(-1.5e-7),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
)


def in_parts(value):
    if isinstance(value, reading.StoredList):
        return list(map(in_parts, reading.items(value, "it")))
    if isinstance(value, reading.StoredObject):
        return {key: in_parts(each) for key, each in reading.members(value, "it").items()}
    return reading.loaded(value, "it")


def read(content, window):
    file = io.BytesIO(content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "WINDOW", window)
        return reading.Outline(file, reading.Bounds(), lambda: None).read()


@given(VALUES, st.integers(12, 40), st.sampled_from([None, 2, 50]), st.booleans())
def test_any_json_is_read_wherever_the_window_ends(value, window, indent, escapes):
    stored = read(json.dumps(value, indent=indent, ensure_ascii=escapes).encode(), window)
    assert in_parts(stored) == reading.loaded(stored, "it") == value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32-be"])
async def test_each_encoding_of_json_becomes_utf8(encoding):
    async def converted(content):
        async def bytewise():
            for byte in content:
                yield bytes([byte])

        return b"".join([piece async for piece in reading.as_utf8(bytewise())])

    text = '["Été 🎵"] 🎵'
    assert await converted(text.encode(encoding)) == text.encode()
    with pytest.raises(Invalid, match="not UTF-8"):
        await converted(text.encode(encoding)[:-1])


def test_each_slip_is_refused_just_if_json_refuses_it():
    song = {"title": 'A "long" title\\ with é, which no window holds', "length": 1.5, "url": None}
    sound = json.dumps({"songs": [song, [], {}, [1, 2, 3, True]] * 2, "more": {"of": song}})
    slips = [sound[:at] for at in range(len(sound))]
    for at in range(len(sound) + 1):
        slips += [sound[:at] + sound[at + 1 :], *(sound[:at] + c + sound[at:] for c in ',"]}1')]
    for text in slips:
        try:
            value = json.loads(text)
        except ValueError:
            with pytest.raises(Invalid, match="not valid JSON"):
                read(text.encode(), 12)
        else:
            assert in_parts(read(text.encode(), 12)) == value
