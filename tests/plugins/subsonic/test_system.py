"""The user, scans, and what Soundpost has no data for."""

from io import BytesIO

from plugins.subsonic.support import column
from soundpost.testing import PASSWORD, make_audio
from soundpost_plugins.subsonic.endpoints.system import NOT_OFFERED


async def test_there_are_validly_no_videos(app):
    assert not any((await app("getVideos") or {}).values())


async def test_what_is_not_offered_is_error_50(bare):
    assert {await bare.code(name) for name in NOT_OFFERED} == {50}


async def test_album_info_is_valid(app, ids):
    for name in ("getAlbumInfo", "getAlbumInfo2"):
        assert "albumInfo" in await app.document(name, id=ids["Tides"])


async def test_the_first_user_is_licensed(bare):
    user = await bare("getUser", username="admin")
    assert (user["streamRole"], user["jukeboxRole"]) == (True, False)
    assert await bare("getUsers") == {"user": [user]}
    assert await bare("getLicense") == {"valid": True}
    assert await bare.code("getUser", username="other") == 70


async def test_an_app_starts_a_scan_and_sees_its_result(app, library):
    make_audio(library / "new.mp3", seed=9)
    assert (await app("startScan"))["scanning"]
    await app.server.scan_ended()
    assert await app("getScanStatus") == {"scanning": False, "count": 6}


async def test_members_chat_and_have_pictures_and_guests_see_neither(bare, server):
    apps = {}
    for name, role in (("Kit", "member"), ("Visitor", "guest")):
        await server.call(
            "POST /users", {"name": name, "password": PASSWORD, "role": role}, status=201
        )
        apps[name] = bare.using(u=name, p=PASSWORD)
    await apps["Kit"]("addChatMessage", message="Hear <this> 曲")
    [first] = (await bare("getChatMessages"))["chatMessage"]
    assert (first["username"], first["message"]) == ("Kit", "Hear <this> 曲")
    await bare("addChatMessage", message="Later")
    later = (await apps["Kit"]("getChatMessages", since=first["time"]))["chatMessage"]
    assert column(later, "message") == ["Later"]
    assert await apps["Visitor"]("getChatMessages") == {"chatMessage": []}
    assert await apps["Visitor"].code("addChatMessage", message="Hello") == 50
    assert await bare.code("addChatMessage", message="a" * 1001) == 0

    assert len({await bare.media("getAvatar", username=name) for name in apps}) == 2
    assert await apps["Visitor"].code("getAvatar", username="Kit") == 70

    backup = await (await server.client.get("/api/v1/playlists/export")).read()
    await bare("deleteUser", username="Kit")
    assert column((await bare("getChatMessages"))["chatMessage"], "message") == ["Later"]
    assert (await server.client.post("/api/v1/playlists/import", data={"file": BytesIO(backup)})).ok
    assert (await bare("getChatMessages"))["chatMessage"] == [*later, first]


async def test_the_first_search_finds_songs_by_each_field(app):
    found = await app("search", artist="emile", album="volts", count=1, offset=1)
    assert (found["totalHits"], column(found["match"])) == (2, ["Cathode"])
    assert column((await app("search", any="harbour", title="eb"))["match"]) == ["Ebb"]
    assert (await app("search", any="harbour", newerThan=2**50))["match"] == []
    assert (await app("search", title="harbour"))["totalHits"] == 0
    assert (await app("search"))["totalHits"] == 5


async def test_the_first_search_spells_a_field_as_the_others_do(music, serve_music, connect):
    make_audio(music / "1.mp3", 1, title="Don't Stop", artist="AC/DC")
    make_audio(music / "2.mp3", 1, seed=1, title="晴天", artist="Dont Ask")
    app = await connect(await serve_music())
    assert column((await app("search", title="dont", artist="acdc"))["match"]) == ["Don't Stop"]
    assert column((await app("search", title="qingtian"))["match"]) == ["晴天"]
