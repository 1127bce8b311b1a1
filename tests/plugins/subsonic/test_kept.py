from plugins.subsonic.support import column, picture
from soundpost.testing import make_audio


async def test_kept_lists_follow_every_change_and_are_the_same_as_xml(app, library):
    async def listed(name):
        return {e["name"]: e for group in (await app(name))["index"] for e in group["artist"]}

    async def genres():
        return column((await app("getGenres"))["genre"], "value")

    artists, folders = await listed("getArtists"), await listed("getIndexes")
    assert await genres() == ["Electro", "Folk"]

    await app("star", artistId=artists["Émile"]["id"], id=folders["Harbour"]["id"])
    assert "starred" in (await listed("getArtists"))["Émile"]
    assert "starred" in (await listed("getIndexes"))["Harbour"]

    (library / "Emile/artist.jpg").write_bytes(picture())
    await app.server.scan()
    assert "coverArt" in (await listed("getArtists"))["Émile"]

    make_audio(library / "R&B/1.mp3", seed=9, artist="Ray & Bo", album="Two", genre="R&B")
    await app.server.scan()
    assert await genres() == ["Electro", "Folk", "R&B"]
    assert "Ray & Bo" in await listed("getArtists")
    assert "R&B" in await listed("getIndexes")
    for _ in range(2):
        assert b">R&amp;B</genre></genres>" in (await app.send("getGenres", f="xml")).body
        assert b'name="Ray &amp; Bo"' in (await app.send("getArtists", f="xml")).body
