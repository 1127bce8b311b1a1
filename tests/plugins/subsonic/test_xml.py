"""XML, which DSub and Amperfy read and neither client library does."""

import pytest

from plugins.subsonic.support import XMLNS
from soundpost_plugins.subsonic.documents import written


async def test_xml_is_the_default_and_has_the_namespace(bare):
    root = await bare.xml("ping")
    assert root.tag == f"{XMLNS}subsonic-response"
    assert (root.get("status"), root.get("openSubsonic")) == ("ok", "true")


async def test_an_error_is_an_element_also_in_place_of_audio(bare):
    root = await bare.xml("stream", id="")
    assert (root.get("status"), root.find(f"{XMLNS}error").get("code")) == ("failed", "10")


async def test_values_are_attributes_and_lists_repeat_their_element(app, ids):
    [album] = await app.xml("getAlbum", id=ids["Tides"])
    assert (album.tag, album.get("songCount")) == (f"{XMLNS}album", "2")
    songs = album.findall(f"{XMLNS}song")
    assert [(s.get("title"), s.get("isDir")) for s in songs] == [
        ("Ebb", "false"),
        ("Flow", "false"),
    ]
    as_json = await app("getSong", id=ids["Ebb"])
    assert {*songs[0].attrib, *(x.tag.removeprefix(XMLNS) for x in songs[0])} == set(as_json)


async def test_genres_lyrics_and_numbers_in_lists_are_text(app, ids):
    async def texts(endpoint, tag, **parameters):
        return [each.text for each in (await app.xml(endpoint, **parameters)).iter(XMLNS + tag)]

    assert await texts("getGenres", "genre") == ["Electro", "Folk"]
    assert await texts("getLyrics", "lyrics", title="Ebb") == ["Out\nit goes"]
    assert await texts("getLyricsBySongId", "line", id=ids["Ebb"]) == ["Out", "it goes"]
    assert set(await texts("getOpenSubsonicExtensions", "versions")) == {"1", "2"}


async def test_markup_is_escaped_and_control_characters_are_dropped(app, ids):
    title = "<R&B> \"a\" 'b'\t\x01\x1b\uffff晴天 🎵"
    await app.server.ctx.songs.edit(int(ids["Ebb"]), {"title": title})
    [song] = await app.xml("getSong", id=ids["Ebb"])
    assert song.get("title") == "<R&B> \"a\" 'b'\t晴天 🎵"


@pytest.mark.parametrize(
    ("sign", "escaped"),
    [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ('"', "&quot;"), ("\n", "&#10;")],
)
def test_a_sign_is_escaped_when_it_is_the_only_one(sign, escaped):
    assert (
        written("song", [{"title": f"a{sign}b"}], {}).decode()
        == f'<song title="a{escaped}b"></song>'
    )
