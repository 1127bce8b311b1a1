import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from soundpost import Invalid, TooLarge
from soundpost_plugins.exports import cells, limits
from support.exports import marks, playlists, read, zipped

FEBRUARY_1 = 1706745600  # of 2024
EXPORTIFY_APP = (
    "URI du titre,Nom du titre,URI,b,URI,d,URI,f,g,h,i,j,k,l,m,n,ISRC,Ajouté par,Ajouté le\n"
    'spotify:track:1,Tide,,"Earth\\, Wind & Fire, Quay",,Sea,,Quay,,,1,1,215500,,,,GB1,me,'
    "2024-02-01T00:00:00Z\n"
)
EXPORTIFY_NET = (
    "\ufeffTrack URI,Track Name,Album Name,Artist Name(s),Duration (ms),Added At,Record Label\n"
    'x,"Tide","Sea","Tyler, The Creator;Quay",1000,2024-02-01T00:00:00Z,"Disco 12""\n'
    'undefined,"undefined","undefined","undefined",,,\n'
    'x,"Knot","Sea","10,000 Maniacs,Quay",2000,2024-02-01T00:00:00Z,"A "B", C"\n'
)


def test_itunes_text_goes_by_the_places_of_its_columns(tmp_path):
    def line(*values):
        given = dict(zip((0, 1, 3, 11, 25, 29, 30), values, strict=True))
        return "\t".join(given.get(place, "") for place in range(31)) + "\r"

    header = line("Nom", "Artiste", "Album", "Durée", "Lectures", "Ma note", "Emplacement")
    text = header + line('"Tide', "Quay", "Sea", "215", "7", "80", "Macintosh HD:Music:Tide.mp3")
    export = read(tmp_path / "Mer.txt", text.encode("utf-16"))
    assert playlists(export, "title", "duration", "path") == {
        "Mer": [('"Tide', 215, "/Music/Tide.mp3")]
    }
    assert (marks(export, "play_count"), marks(export, "rating")) == ({'"Tide': 7}, {'"Tide': 4})


def test_both_exportifies_are_read_alone_and_in_a_zip(tmp_path):
    export = read(tmp_path / "road_trip (1).csv", EXPORTIFY_APP)
    assert playlists(export, "title", "artist", "album", "duration", "isrc") == {
        "road trip": [("Tide", "Earth, Wind & Fire; Quay", "Sea", 215.5, "GB1")]
    }
    files = {"a/liked.csv": EXPORTIFY_APP, "a/Sea.csv": EXPORTIFY_NET, "__MACOSX/._Sea.csv": "\0"}
    export = read(tmp_path / "all", zipped(files))
    assert playlists(export, "artist", "duration") == {
        "Sea": [("Tyler, The Creator; Quay", 1), ("10,000 Maniacs; Quay", 2)]
    }
    assert marks(export, "starred_at") == {"Tide": FEBRUARY_1}
    assert (export.origin, export.left) == ("Exportify", {"rows that name no song": 1})


def test_tunemymusic_has_many_playlists_and_rows_that_are_no_songs(tmp_path):
    export = read(
        tmp_path / "My Library.csv",
        "Track name,Artist name,Album,Playlist name,Type,ISRC,Spotify - id\n"
        "Tide,Quay,Sea,Calm,Playlist,,1\nQuay - Knot - Live,,,Loud,Playlist,,2\n"
        "Tide,Quay,Sea,Calm,Playlist,,1\nTide,Quay,Sea,Favorite Songs,Favorite,,1\n"
        "Sea,Quay,Sea,Favorite Albums,Album,,3\nQuay,,,Favorite Artists,Artist,,4\n",
    )
    assert playlists(export) == {"Calm": ["Tide", "Tide"], "Loud": ["Knot - Live"]}
    assert marks(export, "starred") == {"Tide": True} and len(export.tracks) == 2
    assert [album.name for album in export.albums.values()] == ["Sea"]
    assert export.people[0].artists["Quay"].starred


CLEAN = (
    "Title,Artist,Length,Rating,Plays,Last played\n"
    'Été,"Quay, The",3:45,4,1200,2024-02-01\nKnot,Ropes,,1,,2024-02-13\n'
)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r").encode("utf-16"),
        CLEAN.encode("cp1252"),
        "sep=;\nMy songs\n\n;ARTIST ; track_name;Duration;stars;Play Count;LastPlayed\n;;;\n"
        ";Quay, The;Été;225,0;80;1.200;01.02.2024\n;Ropes;Knot;N/A;20;-;13.02.2024\n",
        "Track\tSong\tArtist\tTime\tRating\tPlays\tLast played\n"
        "1\tÉté\tQuay, The\t225000\t★★★★☆\t1,200\t2/1/24\n2\tKnot\tRopes\t\t2/10\t\t2/13/24\n",
        "```\n" + CLEAN.replace("É", "E\u0301").replace(", ", ",\xa0") + "Total,,,25,1200\n```",
        CLEAN.replace("2024-02-01", "45323").replace("2024-02-13", "13 Feb 2024"),
        "标题,艺人,时长,评分,播放次数,上次播放时间\n" + CLEAN.partition("\n")[2],
    ],
    ids=["utf-16", "code page", "german", "american", "pasted", "spreadsheet", "chinese"],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, content):
    clean = read(tmp_path / "list.csv", CLEAN)
    assert playlists(clean, "artist", "duration") == {"list": [("Quay, The", 225), ("Ropes", 0)]}
    assert marks(clean, "played_at")["Été"] == FEBRUARY_1
    assert (marks(clean, "rating"), marks(clean, "play_count")["Été"]) == (
        {"Été": 4, "Knot": 1},
        1200,
    )
    assert read(tmp_path / "list.csv", content, code_page="cp1252") == clean


def test_a_list_of_plays_is_a_history_and_no_playlist(tmp_path):
    export = read(tmp_path / "a.csv", f"uts,artist,track\n{FEBRUARY_1},Quay,Tide\n,Quay,Tide\n")
    assert (playlists(export), marks(export, "history")) == ({}, {"Tide": (FEBRUARY_1,)})
    assert export.left == {"plays that have no time": 1}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Tide,Quay\n", "no header"),
        ("", "no header"),
        ('Title,Artist\nTide,Quay\n"Knot,Ropes\nSea,Quay\n', "quote in line 3"),
        ("Title,Artist\nHello, Goodbye,Quay\n", "Line 2 .* more cells"),
        ("Title,Artist,Last played\nTide,Quay,01/02/2024\n", "Line 2.*day or its month"),
        ("Title,Artist,Rating\nTide,Quay,4\nKnot,Quay,45\n", "Line 3.*scale"),
        ("Title,Artist,Rating\nTide,Quay,good\n", "Line 2.*'good'"),
        ("Title,Artist\nÉté,Quay\n".encode("cp1252"), "Save it as UTF-8"),
        ('[{"ms_played": 1, "ts": "20', "cut off"),
        ('{"playlists":' + "[" * 100_000, "damaged"),
        (zipped({"a.csv": CLEAN})[:-30], "cut off"),
        (zipped({"xl/workbook.xml": ""}), "Save it as CSV"),
        (zipped({"notes.txt": "Hello"}), "holds no CSV"),
        (b"\x1f\x8b\x08", "Unpack it"),
    ],
    ids=lambda value: re.sub(r"\W", "", value[:20]) if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(Invalid, match=cause):
        read(tmp_path / "list.csv", content)


def test_a_zip_past_a_limit_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LARGEST_UNPACKED", 2**20)
    with pytest.raises(TooLarge, match=r"Unpacked, a\.zip is larger than 1 MiB"):
        read(tmp_path / "a.zip", zipped({"a.csv": "a" * 2**20, "b.csv": "b"}))


def test_a_file_of_another_kind_is_left_to_other_readers(tmp_path):
    for content in (b"ID3\0\0\0\1\2\3", b"<rss/>", b'{"tracks": [1]}', b"Dear diary"):
        assert read(tmp_path / "file", content) is None


def test_spotifys_real_history_comes_without_the_skips(shared):
    export = read(shared("exports/spotify-extended-history.json"))
    assert sum(len(each.history) for each in export.people[0].songs.values()) == 17
    assert export.left == {"skips, which lasted less than 30 seconds": 22}


def test_spotifys_zip_gives_playlists_likes_and_each_play_once(tmp_path):
    tide = {"trackName": "Tide", "artistName": "Quay", "albumName": "Sea"}
    heard = {
        "ts": "2024-02-01T00:00:30Z",
        "ms_played": 60_000,
        "master_metadata_track_name": "Tide",
        "master_metadata_album_artist_name": "Quay",
        "master_metadata_album_album_name": "Sea",
    }
    items = [
        {"track": tide},
        {"track": None, "episode": {"episodeName": "Talk"}},
        {"track": None, "localTrack": {"uri": "spotify:local:Ropes::A+Knot%3A+2:61"}},
    ]
    files = {
        "Playlist1.json": {"playlists": [{"name": "Calm", "items": items}]},
        "Playlist2.json": {"playlists": [{"name": "Calm", "items": items[:1]}]},
        "YourLibrary.json": {
            "tracks": [{"artist": "Quay", "album": "Sea", "track": "Tide"}],
            "bannedTracks": [{"artist": "Quay", "album": "Sea", "track": "Noise"}],
            "albums": [{"artist": "Quay", "album": "Sea"}],
            "artists": [{"name": "Quay"}],
        },
        "StreamingHistory0.json": [
            {**tide, "endTime": f"2024-02-0{day} 00:00", "msPlayed": 60_000} for day in (1, 2)
        ],
        "endsong_0.json": [heard, heard, heard | {"ms_played": 900}],
        "Userdata.json": {"username": "me"},
    }
    contents = {f"MyData/{name}": json.dumps(content) for name, content in files.items()}
    export = read(tmp_path / "data.zip", zipped(contents | {"Read Me.pdf": b"%PDF\xff"}))

    first, second = export.people[0].playlists
    assert [export.tracks[key].title for key in first.tracks] == ["Tide", "A Knot: 2"]
    assert second.tracks == first.tracks[:1] and first.key != second.key
    assert marks(export, "starred") == {"Tide": True} and len(export.tracks) == 2
    assert marks(export, "history") == {"Tide": (FEBRUARY_1 + 30, FEBRUARY_1 + 86400)}
    assert (len(export.albums), list(export.artists)) == (1, ["Quay"])
    assert sum(export.left.values()) == 7


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("=+-@'\"; \t\na", max_size=8))
def test_a_guarded_cell_is_no_formula_and_reads_back(text):
    guarded = cells.guarded(text)
    assert cells.unguarded(guarded) == text
    assert not any(re.match(r'[ "]*[=+@-]', part) for part in re.split("[;\t\n]", guarded))
