import csv
import io

from soundpost import library
from soundpost.testing import make_audio, run_cli
from soundpost_plugins.playlists.api import PLAYLISTS
from support.exports import marks, playlists, read
from support.importing import finish, hand_in

TITLES = ["=1+1", "'Tis; @home", 'Été, "live"']


async def listen(server):
    """Give the administrator something of every kind."""
    viewer = server.ctx.users.first_administrator.viewer
    found = {song.title: song for song in await server.ctx.store.read(library.songs().all)}
    a, b, c = (found[title].id for title in TITLES)

    def mark():
        library.star(viewer, "song", [c, a], {c: 100, a: 200})
        library.change_marks(viewer, "song", {b: {"rating": 3, "play_count": 5}})
        library.change_marks(viewer, "album", {found[TITLES[0]].album_id: {"rating": 2}})
        library.star(viewer, "artist", [library.artist_id("-M-")])
        plays = [library.Play(song_id=b, kind="finish", played_at=at) for at in (1e9, 1e9 + 60.5)]
        library.record_plays(viewer, [*plays, library.Play(song_id=a, kind="skip", played_at=1e9)])

    await server.ctx.store.write(mark)
    service = server.ctx.services.get(PLAYLISTS)
    made = await service.create(viewer, "+Calm", [b, a, b])
    await service.edit(viewer, made.id, description="Two\n=lines", public=True)
    await service.create(viewer, "Empty")


def fill(music):
    for seed, title in enumerate(TITLES):
        make_audio(music / f"{seed}.mp3", seed=seed, title=title, artist="-M-", album="Sea")


async def test_an_export_reads_back_the_same_and_holds_no_formula(serve_music, music, tmp_path):
    fill(music)
    server = await serve_music()
    await listen(server)
    (music / "0.mp3").unlink()
    await server.scan()

    content = await server.call("GET /me/export")
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]
    export = read(tmp_path / "mine.csv", content)
    a, b, c = TITLES
    assert list(marks(export, "starred_at").items()) == [(c, 100), (a, 200)]
    assert (marks(export, "rating"), marks(export, "play_count")) == ({b: 3}, {b: 7})
    assert marks(export, "history") == {b: (1e9, 1e9 + 60.5)}
    assert playlists(export) == {"+Calm": [b, a, b], "Empty": []}
    [person] = export.people
    calm = next(each for each in person.playlists if each.public)
    assert calm.description == "Two\n=lines" and person.artists["-M-"].starred
    assert [(each.rating, each.starred) for each in person.albums.values()] == [(2, False)]
    assert {track.path for track in export.tracks.values()} == {
        f"{music}/{n}.mp3" for n in range(3)
    }

    mia = await server.as_user("mia")
    assert len((await mia.call("GET /me/export")).splitlines()) == 1
    await run_cli(server.ctx.server_dir, "export", str(tmp_path / "command.csv"))
    assert (tmp_path / "command.csv").read_bytes() == content


async def test_ones_own_export_adds_nothing_here_and_all_of_it_to_another(serve_music, music):
    fill(music)
    server = await serve_music()
    await listen(server)
    await server.ctx.songs.change(lambda writer: writer.date({1: 1e9 + 4e-7}))  # which is rounded
    rules = {"where": {"all": [{"field": "rating", "operator": "above", "value": 2}]}}
    await server.call("POST /playlists", {"name": "Good", "rules": rules}, status=201)
    content = await server.call("GET /me/export")
    [song] = (await server.call("GET /songs", keyword="home"))["songs"]
    mia = await server.as_user("mia")

    for person, added in [(server, None), (mia, 7)]:
        await person.call(f"POST /songs/{song['id']}/played", status=204)
        await hand_in(person, content, "mine.csv")
        report = (await finish(person))["report"]
        assert report["added"].get("plays") == added and bool(report["added"]) == bool(added)
        assert (await person.call(f"GET /songs/{song['id']}"))["play_count"] == 8


async def test_the_page_saves_the_export(serve_music, music, browser, tmp_path):
    fill(music)
    server = await serve_music()
    await listen(server)
    page = await browser.open(server, "#/account")
    async with page.expect_download() as saving:
        await page.get_by_role("button", name="Export as CSV").click()
    download = await saving.value
    await download.save_as(tmp_path / download.suggested_filename)
    assert download.suggested_filename.endswith(".csv")
    assert marks(read(tmp_path / download.suggested_filename), "rating") == {TITLES[1]: 3}
