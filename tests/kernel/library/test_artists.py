import pytest

from plugins.scanner.support import column, songs_by_file
from soundpost.testing import make_audio


async def artists(server, **query):
    found = (await server.call("GET /artists", limit=0, **query))["artists"]
    return {artist["name"]: artist for artist in found}


async def test_slashes_commas_and_ampersands_do_not_split_a_name(serve_music, music):
    names = ["AC/DC", "22/7", "Simon & Garfunkel", "Crosby, Stills, Nash & Young"]
    for number, name in enumerate(names):
        make_audio(music / f"{number}/a.mp3", artist=name)
    assert set(await artists(await serve_music())) == set(names)


async def test_a_song_is_listed_under_each_of_its_artists(serve_music, music):
    make_audio(music / "fields.flac", artist=["Zoe", "Abe"])
    make_audio(music / "semicolon.mp3", artist="Zoe;Abe; Zoe")
    server = await serve_music()
    assert list((await column(server, "artists")).values()) == [["Zoe", "Abe"]] * 2
    for name in ("Zoe", "Abe"):
        assert len(await songs_by_file(server, artist=name)) == 2


async def test_naming_a_separator_splits_songs_that_are_already_there(serve_music, music):
    make_audio(music / "a.mp3", artist="AC/DC / Zoe")
    server = await serve_music()
    await server.configure({"scanner.artist_separators": [" / "]})
    await server.scan()
    assert set(await artists(server)) == {"AC/DC", "Zoe"}


async def test_letter_case_and_unicode_form_do_not_make_another_artist(serve_music, music):
    for number, name in enumerate(["Björk", "BJÖRK", "Bjo\u0308rk"]):
        make_audio(music / f"{number}/a.mp3", artist=name)
    [artist] = (await artists(await serve_music())).values()
    assert (artist["song_count"], artist["album_count"]) == (3, 3)


async def test_an_artist_is_spelt_as_on_the_album_and_not_as_on_one_track(serve_music, music):
    for number, name in enumerate(["The Band", "The Band", "the band"]):
        make_audio(music / f"{number}.mp3", album="X", artist=name, title=f"Song {number}")
    assert list(await artists(await serve_music())) == ["The Band"]


async def test_a_guest_has_the_album_but_is_no_album_artist(serve_music, music):
    make_audio(music / "a.mp3", album="Mix", artist="Guest", albumartist="DJ")
    server = await serve_music()
    assert set(await artists(server, album_artists_only="true")) == {"DJ"}
    guest = await server.call(f"GET /artists/{(await artists(server))['Guest']['id']}")
    assert [album["name"] for album in guest["albums"]] == ["Mix"]


@pytest.mark.parametrize("how", ["delete", "merge"])
async def test_a_sort_name_goes_with_the_song_that_gave_it(serve_music, music, how):
    make_audio(music / "A/odd.flac", artist="Abba", artistsort="Zzz")
    make_audio(music / "A/plain.flac", seed=1, artist="Abba")
    make_audio(music / "M/other.flac", seed=2, artist="Moby")
    server = await serve_music()
    ids = await column(server, "id")
    assert list(await artists(server)) == ["Moby", "Abba"]
    if how == "delete":
        await server.call(f"DELETE /songs/{ids['odd.flac']}")
    else:
        await server.call(
            "POST /songs/merge", {"keep": ids["plain.flac"], "ids": [ids["odd.flac"]]}
        )
    assert list(await artists(server)) == ["Abba", "Moby"]
    listed = await songs_by_file(server, sort="artist", order="asc")
    assert [song["artist"] for song in listed.values()] == ["Abba", "Moby"]
