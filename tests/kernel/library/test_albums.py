import random
from itertools import pairwise

import pytest

from plugins.scanner.support import age, column, picture, write
from soundpost import library
from soundpost.testing import make_audio


async def albums(server):
    found = (await server.call("GET /albums", limit=0))["albums"]
    return sorted((each["name"], each["artist"], each["song_count"]) for each in found)


async def test_dates_formats_discs_and_letter_case_do_not_split_an_album(serve_music, music):
    make_audio(music / "a.mp3", album="Hits", artist="A", date="1971", discnumber="1")
    make_audio(music / "b.flac", album="Hits", artist="A", date="1984-02-01", discnumber="2")
    make_audio(music / "c.ogg", album="HITS ", artist="A")
    assert await albums(await serve_music()) == [("Hits", "A", 3)]


@pytest.mark.parametrize(
    ("artists", "owner"),
    [
        (["A", "B", "C"], "Various Artists"),
        (["A", "A", "B"], "Various Artists"),
        (["A", "A feat. B"], "A"),
        (["A ft. B", "A (feat. C)"], "A"),
        (["A", "B & A", "A; C"], "A"),
        (["Air", "Airbag"], "Various Artists"),
        (["Simon & Garfunkel", "Simon & Garfunkel feat. B"], "Simon & Garfunkel"),
    ],
)
async def test_an_album_belongs_to_whoever_is_on_every_track(serve_music, music, artists, owner):
    for track, artist in enumerate(artists, 1):
        make_audio(music / f"{track}.mp3", album="X", artist=artist, tracknumber=str(track))
    assert await albums(await serve_music()) == [("X", owner, len(artists))]


async def test_an_album_artist_on_some_tracks_counts_for_all(serve_music, music):
    make_audio(music / "a.mp3", album="Mix", artist="A", albumartist="DJ")
    make_audio(music / "b.mp3", album="Mix", artist="B")
    assert await albums(await serve_music()) == [("Mix", "DJ", 2)]


async def test_namesakes_in_separate_folders_stay_apart(serve_music, music):
    for name, artist in {"Album/1": "A", "Album/2": "A", "Single/1": "A", "Other/1": "B"}.items():
        make_audio(music / f"{name}.mp3", album="Help", artist=artist)
    assert await albums(await serve_music()) == [
        ("Help", "A", 1),
        ("Help", "A", 2),
        ("Help", "B", 1),
    ]


@pytest.mark.parametrize("tag", ["artist", "albumartist"])
async def test_two_artists_greatest_hits_in_one_folder_stay_apart(serve_music, music, tag):
    for artist, track in ("A1", "A2", "B1", "B2"):
        make_audio(music / f"{artist}{track}.mp3", album="Hits", tracknumber=track, **{tag: artist})
    assert await albums(await serve_music()) == [("Hits", "A", 2), ("Hits", "B", 2)]


async def test_disc_folders_make_one_album_in_disc_then_track_order(serve_music, music):
    order = [("CD1/z", "2"), ("CD1/y", "10"), ("Disc 2/x", "1"), ("CD10/w", "1")]
    for name, track in order:
        make_audio(music / f"Set/{name}.mp3", album="Set", artist="A", tracknumber=track)
    write(music / "Set/cover.jpg", picture())
    server = await serve_music()

    [album] = (await server.call("GET /albums"))["albums"]
    songs = (await server.call(f"GET /albums/{album['id']}"))["songs"]
    assert [(s["title"], s["disc"]) for s in songs] == [("z", 1), ("y", 1), ("x", 2), ("w", 10)]
    assert await server.call(f"GET {album['cover_url']}") == picture()


async def test_untagged_files_are_grouped_by_folder_each_with_its_own_cover(serve_music, music):
    for name in ("Tapes/a", "Tapes/b", "Voice/c"):
        make_audio(music / f"{name}.mp3")
    write(music / "Tapes/cover.jpg", picture())
    server = await serve_music()
    assert await albums(server) == [("Tapes", "", 2), ("Voice", "", 1)]
    found = (await server.call("GET /albums"))["albums"]
    assert [album["name"] for album in found if album["cover_url"]] == ["Tapes"]


async def test_an_album_keeps_its_id_as_it_is_renamed_moved_and_added_to(serve_music, music):
    make_audio(music / "Old/a.mp3", album="Albun")
    server = await serve_music()
    id = (await column(server, "album_id"))["a.mp3"]

    age(make_audio(music / "Old/a.mp3", album="Album"))
    await server.scan()
    (music / "Old").rename(music / "New")
    make_audio(music / "New/b.mp3", seed=1, album="Album")
    await server.scan()
    assert await column(server, "album_id") == {"a.mp3": id, "b.mp3": id}
    assert await albums(server) == [("Album", "", 2)]


async def test_when_an_album_splits_the_larger_part_keeps_the_id(serve_music, music):
    for name in "abc":
        make_audio(music / f"{name}.mp3", album="X")
    server = await serve_music()
    id = (await column(server, "album_id"))["a.mp3"]
    age(make_audio(music / "a.mp3", album="Y"))

    await server.scan()
    after = await column(server, "album_id")
    assert after["b.mp3"] == after["c.mp3"] == id != after["a.mp3"]


def disc(music, folder, number, tracks=(1, 2), format="flac", **tags):
    tags = {"album": "Set", "albumartist": "A", "discnumber": str(number), **tags}
    for track in tracks:
        name = f"{folder.replace('/', ' ')} {number}-{track} {tags.get('musicbrainz_albumid', '')}"
        make_audio(music / folder / f"{name}.{format}", tracknumber=str(track), **tags)


async def sizes(server):
    return [count for _, _, count in await albums(server)]


@pytest.mark.parametrize(
    ("discs", "expected"),
    [
        ({"Set/Digital Media 01": 1, "Set/Digital Media 02": 2}, [4]),
        ({"Early Years": 1, "Late Years": 2, "Middle Years": 3}, [6]),
        ({"Album": 1, "Single": 1}, [2, 2]),
        ({"MP3/One": 1, "FLAC/Two": 2}, [2, 2]),
        ({"Set V0 1": 1, "Set V0 2": 2, "Set FLAC 1": 1, "Set FLAC 2": 2}, [4, 4]),
    ],
)
async def test_sibling_folders_join_if_each_has_other_discs(serve_music, music, discs, expected):
    for folder, number in discs.items():
        disc(music, folder, number)
    assert await sizes(await serve_music()) == expected


async def test_siblings_by_another_artist_or_of_another_release_stay_apart(serve_music, music):
    disc(music, "One", 1, musicbrainz_albumid="x")
    disc(music, "Two", 2, musicbrainz_albumid="y")
    disc(music, "Three", 3, albumartist="B")
    assert await sizes(await serve_music()) == [2, 2, 2]


async def test_an_album_keeps_its_id_as_its_folders_come_and_go(serve_music, music):
    disc(music, "Late", 2)
    server = await serve_music()
    [id] = set((await column(server, "album_id")).values())
    disc(music, "Early", 1)
    await server.scan()
    assert set((await column(server, "album_id")).values()) == {id}

    (music / "Early").rename(music.parent / "away")
    await server.scan()
    assert await sizes(server) == [2]
    (music.parent / "away").rename(music / "Early")
    await server.scan()
    assert await sizes(server) == [4]

    await server.ctx.songs.delete(
        [id for name, id in (await column(server, "id")).items() if name.startswith("Late")]
    )
    assert await sizes(server) == [2]
    assert set((await column(server, "album_id")).values()) == {id}


async def test_albums_that_become_one_keep_their_marks(serve_music, music):
    disc(music, "Early", 1, tracks=(1, 2, 3))
    disc(music, "Late", 2, album="Sett")
    server = await serve_music()
    large, small = sorted((await server.call("GET /albums"))["albums"], key=lambda a: a["name"])
    await server.ctx.store.write(lambda: library.star(library.owner(), "album", [small["id"]]))

    disc(music, "Late", 2)
    await server.scan(reimport=True)
    [album] = (await server.call("GET /albums", starred="true"))["albums"]
    assert (album["id"], album["song_count"]) == (large["id"], 5)
    by_old_id = await server.call(f"GET /albums/{small['id']}")
    assert (by_old_id["id"], len(by_old_id["songs"])) == (large["id"], 5)


async def test_an_albums_id_answers_after_it_has_joined_others_twice(serve_music, music):
    for folder in "abc":
        make_audio(music / folder / f"{folder}.mp3", title="Tide", album="Shore")
    server = await serve_music()
    songs = (await server.call("GET /songs"))["songs"]
    for gone, kept in pairwise(songs):
        await server.call("POST /songs/merge", {"keep": kept["id"], "ids": [gone["id"]]})
    first, last = songs[0]["album_id"], songs[-1]["album_id"]
    await server.call(f"PUT /marks/album/{first}", {"rating": 4})
    await server.call(f"PUT /albums/{first}/tags", {"label": "Reef"})
    album = await server.call(f"GET /albums/{first}")
    assert (album["id"], album["rating"], album["label"]) == (last, 4, "Reef")


@pytest.mark.parametrize("leaving", ["a.mp3", "b.mp3"])
async def test_of_two_halves_the_one_with_the_name_stays_the_album(serve_music, music, leaving):
    for seed, name in enumerate(["a.mp3", "b.mp3"]):
        make_audio(music / name, seed=seed, artist="A", album="Tides")
    ids, before = (
        await column(server := await serve_music(), "id"),
        await column(server, "album_id"),
    )
    await server.call(f"PUT /songs/{ids[leaving]}", {"title": "Ebb", "album": "Other"})
    assert (await server.call(f"GET /albums/{before[leaving]}"))["name"] == "Tides"


@pytest.mark.parametrize("name", ["Ebb", "Tides"], ids=["by itself", "handed on"])
@pytest.mark.parametrize("split", ["single", "track"])
async def test_a_single_that_is_split_off_has_its_album_back(serve_music, music, name, split):
    make_audio(music / "Single/single.mp3", title="Ebb", artist="A", album=name)
    for seed, file in enumerate(["track", "other"]):
        make_audio(music / f"LP/{file}.mp3", seed=seed, title=file, artist="A", album="Tides")
    ids, before = (
        await column(server := await serve_music(), "id"),
        await column(server, "album_id"),
    )
    single, lp = before["single.mp3"], before["track.mp3"]
    await server.call(f"PUT /marks/album/{single}", {"starred": True})
    await server.call(f"PUT /marks/album/{lp}", {"rating": 2})
    for _ in range(2):
        await server.call(
            "POST /songs/merge", {"keep": ids["track.mp3"], "ids": [ids["single.mp3"]]}
        )
        assert (await server.call("GET /albums"))["total"] == 1
        copy = ids[f"{split}.mp3"]
        await server.call(f"POST /songs/{ids['track.mp3']}/copies/{copy}/split", status=201)
        assert await column(server, "album_id") == before
        album = await server.call(f"GET /albums/{single}")
        assert (album["id"], "starred_at" in album, album.get("rating", 0)) == (single, True, 0)
    assert await server.ctx.store.read(library.miscounts) == []


@pytest.mark.parametrize(
    ("releases", "expected"),
    [
        ([("x", 1, [1, 2]), ("y", 1, [1, 2, 3])], [2, 3]),
        ([("x", 1, [1, 2]), ("y", 1, [1])], [1, 2]),
        ([("x", 1, [1, 2]), ("y", 2, [1, 2])], [4]),  # each disc was once a release
        ([("x", 1, [3]), ("y", 1, [3]), ("z", 1, [7])], [3]),  # a mix of songs from other albums
        ([("x", 1, [1, 2]), ("y", 1, [3])], [3]),
    ],
)
async def test_two_releases_in_one_folder_are_two_albums(serve_music, music, releases, expected):
    for id, number, tracks in releases:
        disc(music, "Set", number, tracks, musicbrainz_albumid=id)
    assert await sizes(await serve_music()) == expected


async def test_albums_kept_up_change_by_change_are_those_of_whole_folders(server):
    rng, folders = random.Random(0), [b"/m/a", b"/m/b", b"/m/c/d"]
    choices = {"album": ["", "X", "Y", "Z"], "artist": "AB", "disc": [1, 2], "track": [1, 2]}
    choices |= {"folder": folders, "missing": [False, False, True], "title": "TU"}

    def change(writer, number):
        values = {name: rng.choice(options) for name, options in choices.items()}
        ids = library.songs().with_missing().ids()
        if len(ids) < 9:
            file = {"root": b"/m", "relative_path": b"%d.mp3" % number}
            writer.add([values | file | {"folder_cover": "folder", "embedded_cover": "own"}])
        elif number % 5:
            writer.update_copies({rng.choice(ids): dict(rng.sample(sorted(values.items()), 2))})
        else:
            writer.delete(rng.sample(ids, 3))

    def stored():
        every = (
            library.albums().with_missing().rows(["id", "name", "artist", "cover", "song_count"])
        )
        return every, library.songs().rows(["id", "album_id"])

    def walk():
        covers = set()
        for number in range(300):
            with library.Writer() as writer:
                change(writer, number)
            kept_up = stored()
            with library.Writer() as writer:
                writer.regroup(folders)
            assert stored() == kept_up, number
            covers.update(cover for _, _, _, cover, _ in kept_up[0])
        return covers

    assert await server.ctx.store.write(walk) == {"folder", "own"}


async def test_a_semicolon_splits_only_the_fields_that_have_several_values(serve_music, music):
    make_audio(music / "X/1.flac", work="Op. 1; No. 2", genre="Rock; Pop")
    make_audio(music / "Y/2.flac", seed=1, work="op. 1; no. 2", genre="Rock")
    server = await serve_music()
    for subject in ("songs", "albums"):
        assert (await server.call(f"GET /{subject}", work="Op. 1; No. 2"))["total"] == 2
        assert (await server.call(f"GET /{subject}", genre="Rock; Pop"))["total"] == 1
