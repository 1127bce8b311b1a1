from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from soundpost import Song
from soundpost_plugins.playlists import m3u
from soundpost_plugins.playlists.ordering import arranged, merged, numbered

names = st.text(st.characters(codec="utf-8", exclude_characters="/\0\r\n\t\ufeff\x1a"), min_size=1)
ids = st.lists(st.integers(1, 12), unique=True).map(numbered)
with_repeats = st.lists(st.integers(1, 6)).map(numbered)


@given(
    st.lists(st.tuples(names, st.text(st.characters(codec="utf-8")))),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_what_is_written_is_parsed_back(files, line_end):
    songs = [
        Song(id=1, type="local", title=title, root=b"/m", relative_path=f"{name}.mp3".encode())
        for name, title in files
    ]
    text = m3u.render("List", songs, Path("/m")).content.decode().replace("\n", line_end)
    assert [Path("/m", line.text) for line in m3u.parse(text)] == [song.path for song in songs]


@given(st.text(st.sampled_from('#EXTINF:1,a. "\\/\r\n\ufeff\0')))
def test_any_text_parses_to_single_lines_of_it(text):
    for line, *_ in m3u.parse(text):
        assert line and line in text and not {"\r", "\n"} & set(line)


@given(with_repeats, with_repeats, with_repeats)
def test_arranging_gives_the_new_order_and_loses_no_kept_song(old, new, kept):
    result = arranged(old, new, kept)
    assert [song for song in result if song in new] == new
    assert [s for s in result if s not in new] == [s for s in old if s in kept and s not in new]


@given(ids, ids, ids)
def test_merging_keeps_what_the_owner_added_and_removed(before, now, playlist):
    result = merged(before, now, playlist)
    added, removed = set(playlist) - set(before), set(before) - set(playlist)
    assert sorted(result) == sorted((set(now) | added) - removed)


@given(with_repeats, with_repeats)
def test_merging_changes_only_what_one_side_changed(one, other):
    assert merged(one, other, one) == other
    assert merged(one, one, other) == other
