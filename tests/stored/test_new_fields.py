from soundpost.testing import make_audio

TAGS = {
    "title": "Allegro",
    "artist": "The Zinc Owls feat. Ivo",
    "artists": ["The Zinc Owls", "Ivo"],
    "album": "Octet",
    "composer": "Clara Reed",
    "date": "2009-09-09",
    "originaldate": "1968",
    "rating": "80",
}


async def test_the_next_scan_fills_in_new_fields_and_every_id_stays(home):
    for seed in (1, 2):
        make_audio(home.music / f"Octet/{seed}.flac", seed=seed, tracknumber=str(seed), **TAGS)
    with home.on_last_release():
        await home.start(home.music)
    before = await home.songs()
    assert "composer" not in before[0]
    await home.stop()

    await home.start()  # which scans, as every start does
    after = await home.songs()
    assert [(s["id"], s["album_id"]) for s in after] == [(s["id"], s["album_id"]) for s in before]
    for song in after:
        assert (song["composer"], song["original_date"], song["rating"]) == (
            "Clara Reed",
            "1968",
            4,
        )
        assert (song["artist"], song["artists"]) == (TAGS["artist"], TAGS["artists"])
    album = await home.server.call(f"GET /albums/{after[0]['album_id']}")
    assert (album["date"], album["original_date"]) == ("2009-09-09", "1968")


async def test_an_old_album_with_no_artist_is_listed_under_unknown_artist(home):
    make_audio(home.music / "Tapes/1.mp3", title="Hiss", artist="")
    remote = {"title": "Hum", "album": "Far", "url": f"{home.origin.url}/hum"}
    with home.on_last_release():
        await home.start_afresh(home.cli.data_dir)
        await home.server.call("POST /songs/remote", [remote], status=201)
        await home.stop()
    await home.start()
    await home.scan()
    far, _ = (await home.app("getAlbumList2", type="alphabeticalByName"))["albumList2"]["album"]
    artist = (await home.app("getArtist", id=far["artistId"]))["artist"]
    albums = [each["name"] for each in artist["album"]]
    assert (artist["name"], albums) == ("Unknown Artist", ["Far", "Tapes"])
