"""A playlist that the old server made of a file is one playlist here, whichever comes first."""

import pytest

from soundpost.testing import make_audio
from soundpost_plugins.imports.api import Export, Person, Track, TrackList
from support.importing import Handed, bring
from support.playlists import contents, playlists, upload

TITLES = ["Ebb", "Flood", "Slack"]
RULES = '{"all": [{"is": {"title": "Ebb"}}], "public": true}'


def export_of(owner):
    tracks = {t: Track(title=t, artist="Mara", path=f"/old/Tides/{t}.mp3") for t in TITLES}
    lists = [
        TrackList(key="road", name="Road", tracks=TITLES, path="/old/Lists/Road.m3u"),
        TrackList(key="top", name="Top", rules=RULES, path="/old/Lists/Top.nsp"),
    ]
    people = [Person(name=owner, playlists=lists)]
    return Export(origin="Old", tracks=tracks, people=people, ids_answer=True)


def write_list(file, titles):
    file.parent.mkdir(exist_ok=True)
    file.write_text("".join(f"../Tides/{title}.mp3\n" for title in titles))


@pytest.fixture
def late(tmp_path):
    for title in (*TITLES, "Neap"):
        make_audio(tmp_path / f"late/Tides/{title}.mp3", title=title, artist="Mara")
    write_list(tmp_path / "late/Lists/Road.m3u", TITLES)
    (tmp_path / "late/Lists/Top.nsp").write_text(RULES)
    return tmp_path / "late"


@pytest.fixture
def household(start_server):
    async def start():
        server = await start_server({"handed": Handed})
        return {"admin": server} | {name: await server.as_user(name) for name in ("ann", "bob")}

    return start


async def add(server, folder):
    await server.configure({"scanner.folders": [str(folder)], "scanner.settle_seconds": 0})
    await server.scan()


async def views(people):
    return {name: seen for name, each in people.items() if (seen := await contents(each))}


@pytest.mark.parametrize("owner", ["admin", "ann"])
@pytest.mark.parametrize("folder_first", [True, False])
async def test_it_stays_one_and_private_and_follows_its_file(household, late, owner, folder_first):
    server = (people := await household())["admin"]
    if folder_first:
        await add(server, late)
    await bring(server, export_of(owner))
    await add(server, late)
    private = {owner: {"Road": TITLES, "Top": ["Ebb"]}}
    assert await views(people) == private
    await bring(server, export_of(owner))
    assert await views(people) == private

    for titles in (["Ebb", "Neap"], TITLES):
        write_list(late / "Lists/Road.m3u", titles)
        await server.scan()
        assert await views(people) == {owner: {"Road": titles, "Top": ["Ebb"]}}

    while (await server.call("GET /imports"))["last"]:
        await server.call("POST /imports/undo")
    await server.scan()
    assert await views(people) == dict.fromkeys(people, private[owner])


@pytest.mark.parametrize("owner", ["admin", "ann"])
@pytest.mark.parametrize("folder_first", [True, False])
async def test_a_backup_keeps_it_so(household, late, owner, folder_first):
    old, people = (await household())["admin"], await household()
    await bring(old, export_of(owner))
    if folder_first:
        await add(old, late)
        await add(people["admin"], late)
    async with old.client.get("/api/v1/playlists/export") as response:
        await upload(people["admin"], "/playlists/import", await response.read())
    await add(people["admin"], late)
    assert await views(people) == {owner: {"Road": TITLES, "Top": ["Ebb"]}}


async def test_edits_stand_and_a_namesake_of_the_file_is_another_playlist(household, late):
    server = (people := await household())["admin"]
    await bring(server, export_of("ann"))
    ann = people["ann"]
    ids = {name: each["id"] for name, each in (await playlists(ann)).items()}
    listed = await ann.call(f"GET /playlists/{ids['Road']}/song-ids", with_missing="true")
    await ann.call(f"DELETE /playlists/{ids['Road']}/songs/{listed['ids'][1]}")
    await ann.call(f"PUT /playlists/{ids['Road']}", {"name": "Mine"})
    await ann.call(f"DELETE /playlists/{ids['Top']}")
    write_list(late / "Another/Road.m3u", ["Neap"])
    await add(server, late)
    assert await contents(ann) == {"Mine": ["Ebb", "Slack"], "Road": ["Neap"]}
    assert await contents(people["bob"]) == {"Road": ["Neap"]}


async def test_a_members_own_upload_gets_no_hold_on_a_file(household, late):
    people = await household()
    await bring(people["ann"], export_of("ann"))
    await add(people["admin"], late)
    assert await contents(people["bob"]) == {"Road": TITLES, "Top": ["Ebb"]}


async def test_a_file_elsewhere_needs_the_same_songs_or_rules(household, late):
    server = (people := await household())["admin"]
    export = export_of("ann")
    export.people[0].playlists.append(TrackList(key="e", name="Empty", path="/old/Ann/Mix.m3u"))
    await bring(server, export)
    write_list(late / "Bob/Mix.m3u", ["Neap"])
    (late / "Lists/Top.nsp").rename(late / "Top.nsp")
    (late / "Bob/Top.nsp").write_text(RULES.replace("Ebb", "Neap"))
    await add(server, late)
    assert await contents(people["bob"]) == {"Mix": ["Neap"], "Top": ["Neap"]}
    assert (await contents(people["ann"]))["Empty"] == []
