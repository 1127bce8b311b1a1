from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.organiser.support import by_pattern, tree
from soundpost import Invalid
from soundpost.testing import make_audio
from soundpost_plugins.organiser.pattern import NUMBERS, TEXTS, Pattern

BLANK = dict.fromkeys(TEXTS, "") | dict.fromkeys(NUMBERS, 0)
TEXT = st.text() | st.text("./\\ \0:é", max_size=5) | st.text("晴a.", min_size=100, max_size=300)
VALUES = st.fixed_dictionaries(
    dict.fromkeys(TEXTS, TEXT) | dict.fromkeys(NUMBERS, st.integers(0, 9999))
)
PIECES = st.sampled_from(["{title}", "{track:02}", "{album}", "/", "{", "}", "..", ":", " ", "x"])


@pytest.mark.parametrize(
    ("pattern", "values", "path"),
    [
        ("{artist}/{track:02} {title}", {"artist": "AC/DC", "track": 3}, "AC-DC/03 T"),
        ("{album} ({year})/{track:02} - {title}", {"album": "A"}, "A/T"),
        ("{disc}/{{{title}}}", {}, "{T}"),
        ("{artist}/{title}", {"artist": "con", "title": 'Why? "No".'}, "con_/Why_ _No_"),
        ("{artist}/{title}", {"artist": "..", "title": "{album}"}, "{album}"),
        ("{title}", {"title": "晴" * 200}, "晴" * 80),
        ("{format}/{title}.{format}", {"format": "mp3"}, "mp3/T"),
    ],
)
def test_tags_become_safe_names(pattern, values, path):
    assert Pattern(pattern).path(BLANK | {"title": "T"} | values) == path


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("{title.__class__}", "no field"),
        ("{title[0]}", "no field"),
        ("{title!r}", "no field"),
        ("{}", "no field"),
        ("{track:099999999}", "width"),
        ("{title:02}", "width"),
        ("{title", "unmatched {"),
        ("/{title}", "relative path"),
        ("../{title}", "relative path"),
        ("", "relative path"),
        ("{album}/song", "needs a field"),
        ("{title}" * 100, "at most"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(pattern, cause):
    with pytest.raises(Invalid, match=cause):
        Pattern(pattern)


@given(st.lists(PIECES | st.text(max_size=2), max_size=6).map("".join), VALUES)
def test_any_pattern_is_refused_or_gives_a_safe_relative_path(start, values):
    with suppress(Invalid):
        parts = Pattern(start + "{title}").path(values).split("/")
        assert len(parts) <= start.count("/") + 1
        for part in parts:
            assert 0 < len(part.encode()) <= 240
            assert part == part.strip(". ")
            assert set(part).isdisjoint('\\<>:"|?*\0\n')


async def test_a_pattern_leaves_books_in_their_folder_and_keeps_sides(serve_music, music):
    make_audio(music / "Books/1.mp3", title="Chapter", artist="Ada", album="Voyage")
    make_audio(music / "x.flac", seed=1, title="Tide", artist="Bo", album="LP", tracknumber="B2")
    server = await serve_music(settings={"books.folders": ["Books"]})
    await server.scan()
    await by_pattern(server)
    assert set(tree(music)) == {"Books/1.mp3", "Bo/LP/B2 Tide.flac"}


async def test_a_command_knows_the_books_that_were_marked_since_the_scan(cli, music):
    make_audio(music / "Books/1.mp3", title="Chapter", artist="Ada", album="Voyage")
    await cli.run("scan", music)
    for folders, place in (('["Books"]', "Books/1.mp3"), ("[]", "Voyage/Chapter.mp3")):
        await cli.run("config", "set", "books.folders", folders)
        await cli.run("organize", "{album}/{title}")
        assert set(tree(music)) == {place}
