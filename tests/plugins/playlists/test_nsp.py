"""Navidrome's smart playlists, as files and as the rules in its database."""

import gzip
import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from soundpost import Invalid, library
from soundpost.library import OWNER
from soundpost.testing import make_audio
from soundpost_plugins.playlists.api import PLAYLISTS
from soundpost_plugins.playlists.smart import nsp
from soundpost_plugins.playlists.smart.fields import FIELDS
from soundpost_plugins.playlists.smart.navidrome_fields import NAMES
from support.copies import file
from support.playlists import add_files, contents, create, playlists, song_ids, titles, upload

LOVED = {"all": [{"is": {"loved": True}}]}
SONGS = [
    file("Rock/a.flac", title="a", artist="Mara", genre="Rock", year=1985, format="flac"),
    file("Rock/b.mp3", title="b", artist="Mara", genre="Rock; Pop", year=1991, explicit="explicit"),
    file("c.mp3", title="c", composer="Ivo", release_date="2001-05", root=b"/kids", added_at=1.7e9),
]
FINDS = {
    '{"is": {"Genre": "rock"}}': "ab",
    '{"isNot": {"genre": "Pop"}}': "ac",
    '{"is": {"year": [1985, "1991"]}}': "ab",
    '{"inTheRange": {"year": ["1981", 1990]}}': "a",
    '{"gt": {"rating": 3.5}}': "b",
    '{"lt": {"rating": 4.5}, "gt": {"year": 1990}}': "b",
    '{"any": [{"is": {"loved": "true"}}, {"isPresent": {"composer": true}}]}': "ac",
    '{"is": {"loved": false, "explicitStatus": "e"}}': "b",
    '{"isMissing": {"genre": false}}': "ab",
    '{"notInTheLast": {"lastPlayed": "30"}}': "abc",
    '{"inTheLast": {"dateLoved": 1}}': "a",
    '{"before": {"dateAdded": "2024/1/1 10:00"}}': "c",
    '{"after": {"dateAdded": "2023-11-14"}}': "abc",
    '{"is": {"releaseyear": 2001}}': "c",
    '{"startsWith": {"filepath": "Rock/"}}': "ab",
    '{"notContains": {"filetype": "fla"}}': "bc",
    '{"endsWith": {"artist": "RA"}}': "ab",
    '{"is": {"library_id": 2}}': "c",
    '{"lt": {"library_id": 2}}': "ab",
    '{"is": {"missing": false}}': "abc",
    '{"notInPlaylist": {"id": "dVX0"}}': "ab",
}


def write(path, rules):
    path.parent.mkdir(exist_ok=True)
    path.write_text(rules if isinstance(rules, str) else json.dumps(rules))


async def test_each_kind_of_rule_finds_what_it_does_in_navidrome(server):
    a, b, c = await server.ctx.songs.change(lambda writer: writer.add(SONGS))
    await server.call("POST /playlists/1/songs", {"song_ids": [a]})
    await server.ctx.store.write(lambda: library.change_marks(OWNER, "song", {b: {"rating": 4}}))
    writer, later = server.ctx.services.get(PLAYLISTS).writer(OWNER), await create(server, "Z", [c])

    def make(rule):
        folders, rules = {1: Path("/music"), 2: Path("/kids")}, f'{{"all": [{rule}]}}'
        return writer.create([rule], rules=writer.navidrome_rules(rules, folders))

    made = await server.ctx.store.write(lambda: {rule: make(rule) for rule in FINDS})
    await server.ctx.store.write(lambda: writer.note_navidrome_id(later, "dVX0"))
    assert {rule: "".join(await titles(server, made[rule])) for rule in FINDS} == FINDS


async def test_a_file_in_a_music_folder_is_followed(serve_music, music):
    add_files(music, "A/a.mp3", "A/b.mp3")
    make_audio(music / "B/c.flac", title="c", grouping="Night", musicbrainz_releasegroupid="77")
    write(music / "Road.m3u", "A/a.mp3\nB/c.flac\n")
    write(
        music / "Tags.NSP", {"all": [{"is": {"grouping": "night", "mbz_release_group_id": "77"}}]}
    )
    write(music / "Lists/Loved.nsp", "/* mine */ " + json.dumps(LOVED) + " // all of it")
    rest = {"notInPlaylist": {"path": "Loved.nsp"}}, {"inPlaylist": {"path": "../Road.m3u"}}
    said = {"name": "Rest", "comment": "To hear", "public": True, "all": rest, "order": "desc"}
    write(music / "Lists/A.nsp", said)
    server = await serve_music()
    mia = await server.as_user("Mia")
    assert await contents(mia) == {"Road": ["a", "c"], "Rest": ["c", "a"]}
    await server.call("POST /playlists/1/songs", {"song_ids": await song_ids(server, "a")})
    expected = {"Road": ["a", "c"], "Rest": ["c"], "Loved": ["a"], "Tags": ["c"]}
    assert await contents(server) == expected
    ids = {name: each["id"] for name, each in (await playlists(server)).items()}
    made = await server.ctx.store.read(
        server.plugin("playlists").playlists.writer(OWNER).made_of_files
    )
    assert made[str(music / "Lists/A.nsp")] == ids["Rest"]

    await server.call(f"PUT /playlists/{ids['Rest']}", {"description": "Mine"})
    await server.call(f"DELETE /playlists/{ids['Tags']}")
    write(music / "Lists/A.nsp", said | {"all": rest[:1], "sort": "+title, -nope", "order": "asc"})
    write(music / "Tags.NSP", LOVED)
    write(music / "Lists/Loved.nsp", {"all": [{"is": {"lovd": True}}]})
    warnings = "\n".join((await server.scan())["warnings"])
    assert "Loved.nsp tests the unknown field 'lovd'. Did you mean loved?" in warnings
    assert "A.nsp is not sorted by '-nope'" in warnings
    assert await contents(server) == {"Road": ["a", "c"], "Rest": ["b", "c"], "Loved": ["a"]}
    assert (await playlists(server))["Rest"]["description"] == "Mine"

    write(music / "Lists/Loved.nsp", {"all": [{"inPlaylist": {"path": "A.nsp"}}]})
    assert "circle: Rest → Loved → Rest" in "".join((await server.scan())["warnings"])
    assert await titles(server, ids["Rest"]) == []
    (music / "Lists/Loved.nsp").unlink()
    write(music / "Loved.nsp", LOVED)
    assert "Lists/Loved.nsp, which is not there" in "".join((await server.scan())["warnings"])
    assert await titles(server, ids["Loved"]) == ["a"]

    made = await upload(mia, "/playlists/upload?file_name=Own.nsp", json.dumps(LOVED).encode(), 201)
    assert (made["playlist"]["name"], made["playlist"]["song_count"]) == ("Own", 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"all": [\n{"is" 1}]}', "is not JSON: line 2"),
        ('{"all": [], "any": [{"is": {"year": 1}}]}', "either"),
        ('{"all": [{"eq": {"year": 1}}]}', "unknown operator 'eq'"),
        ('{"all": [{"gt": {"year": "soon"}}]}', "year a number, and not 'soon'"),
        ('{"all": [{"after": {"dateadded": "01/02/2024"}}]}', "not '01/02/2024'"),
        ('{"all": [{"after": {"dateadded": "5 March 2024"}}]}', "not '5 March 2024'"),
        ('{"all": [{"contains": {"bpm": 1}}]}', "cannot test bpm with contains"),
        ('{"all": [{"is": {"library_id": 3}}]}', "no music folder of that number"),
        ('{"all": [' * 9 + "]}" * 9, "more than 8 deep"),
        ('{"all": [' * 900 + "]}" * 900, "more than 8 deep"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(Invalid, match=cause):
        nsp.parse(text.encode(), {})


def test_an_escaped_emoji_is_whole():
    assert nsp.parse(json.dumps(LOVED | {"name": "Night 🎧"}).encode(), {}).name == "Night 🎧"


def test_each_name_is_a_field_and_a_shuffle_lasts_for_the_refresh_delay():
    assert set(NAMES.values()) <= FIELDS.keys()
    text = json.dumps(LOVED | {"Sort": "random", "refreshDelay": "1w12h", "offset": 5})
    rules = nsp.parse(text.encode("utf-16"), {}).rules
    assert (rules.sort, rules.shuffle_hours, rules.offset) == (["random"], 180, 0)


WORDS = "is isNot gt inTheRange after inTheLast contains isMissing inPlaylist any".split()
TESTED = "year date releaseyear dateadded loved title library_id missing compilation id".split()
VALUES = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("0123-T. \0", max_size=10)
)


@given(st.sampled_from(WORDS), st.sampled_from(TESTED), VALUES | st.lists(VALUES, max_size=2))
def test_any_rule_is_read_or_refused(operator, field, value):
    with suppress(Invalid):
        text = json.dumps({"all": [{operator: {field: value}}], "limit": value})
        assert nsp.parse(text.encode(), {1: "/music/"}).rules.text


@pytest.mark.parametrize("version", ["0.59", "295886c"])
def test_the_rules_in_real_databases_are_read(shared, tmp_path, version):
    packed = shared("other-servers") / f"navidrome-{version}/navidrome.db.gz"
    (tmp_path / "db").write_bytes(gzip.decompress(packed.read_bytes()))
    with closing(sqlite3.connect(tmp_path / "db")) as database:
        rows = database.execute("SELECT rules FROM playlist WHERE rules NOT NULL ORDER BY name")
        found = [nsp.parse(rules, {}).rules.where["all"] for (rules,) in rows]
    assert found == [
        [{"field": "starred_at", "operator": "is_set"}],
        [{"field": "rating", "operator": "above", "value": 2}],
    ]
