"""Calls in a library that grows: the work that they take, and that each plan gives one answer."""

import random
from collections import defaultdict
from functools import partial

import pytest

from soundpost import Paging, library
from soundpost.database.sqlite import Sqlite
from soundpost.library import BY_ALBUM, Has, Where
from soundpost.testing import PASSWORD
from soundpost_plugins.subsonic.selections import Scope
from support import big_library
from support.copies import file, link

# The first of these after a write reads every artist.
KEPT = ("Facets of artist",)


@pytest.fixture
async def household(start_server, tmp_path, songs):
    """An administrator, and a user who has only the oldest folder and no metal."""
    folders = [str(tmp_path / name) for name in ("first", "second")]
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
    server = await start_server(settings={"scanner.folders": folders, "scanner.watch": False})
    await server.scan_ended()
    limits = {"folders": folders[:1], "filter": big_library.NO_METAL}
    kit = await server.as_user("kit", limits=limits, password=PASSWORD)
    ids = [(await server.ctx.users.named(name)).id for name in ("admin", "kit")]
    await server.ctx.store.write(partial(big_library.fill, songs, folders, ids))
    return {"admin": server, "kit": kit}


@pytest.fixture
def steps(monkeypatch):
    """It gains an item for every 50 steps of SQLite's virtual machine."""
    taken, usual = [], Sqlite._initialize_connection

    def initialize(self, connection):
        usual(self, connection)
        connection.set_progress_handler(partial(taken.append, None), 50)

    monkeypatch.setattr(Sqlite, "_initialize_connection", initialize)
    return taken


async def work_of_calls(household, steps):
    work = defaultdict(list)
    for user, server in household.items():
        login = {"u": user, "p": PASSWORD, "f": "json", "c": "test", "v": "1.16.1"}
        listed = await server.call("GET /songs", sort="added_at", order="asc", limit=1)
        [song] = listed["songs"]
        album = await server.call(f"GET /albums/{song['album_id']}")
        about = listed["total"], album, song["id"], song["file_path"].rpartition("/")[0] + "/"
        for seed in (0, 1):
            for name, path in big_library.bounded_calls(random.Random(seed), *about).items():
                steps.clear()
                is_rest = path.startswith("/rest")
                async with server.client.get(path, params=login if is_rest else {}) as response:
                    reply = await response.text()
                assert response.status == 200 and '"failed"' not in reply, (path, reply)
                work[user, name].append(len(steps))
    return {key: each[-1] if key[1] in KEPT else sum(each) / 2 for key, each in work.items()}


@pytest.mark.sqlite
@pytest.mark.parametrize("songs", [4000])
async def test_a_bounded_call_takes_no_more_work_in_a_larger_library(steps, household):
    small = await work_of_calls(household, steps)
    await household["admin"].ctx.store.write(partial(big_library.multiply, 7))
    large = await work_of_calls(household, steps)
    assert large["admin", "Songs by title"] > 20  # so the steps are counted
    # The allowance is for chance. Reading every album once would take several times as much.
    grown = {key: (small[key], large[key]) for key in small if large[key] > 3 * small[key] + 150}
    # These pick from a fiftieth of the songs, and so level off only at about the larger size.
    for key in [("admin", "Songs of a year"), ("kit", "A mix of a song")]:
        grown.pop(key, None)
    assert not grown, str(grown)


@pytest.mark.sqlite
@pytest.mark.parametrize("songs", [4000])
async def test_the_newest_of_an_old_folder_are_found_without_passing_the_rest(steps, household):
    work = {}
    for user, server in [*household.items()] * 2:  # the first calls open connections
        steps.clear()
        await server.call("GET /songs", limit=50)
        work[user] = len(steps)
    assert work["kit"] < 2 * work["admin"], work


@pytest.mark.sqlite
@pytest.mark.parametrize("songs", [4000])
async def test_a_small_music_folder_is_listed_without_passing_the_rest(steps, household, tmp_path):
    server, few = household["admin"], bytes(tmp_path / "few")
    await server.ctx.store.write(partial(big_library.multiply, 3))
    own = file("Few/one.mp3", album="Few", root=few, folder=few + b"/Few")
    await server.ctx.songs.change(lambda writer: writer.add([own, link("Far", album="Far")]))
    for root, name in {few: "Few", b"": "Far"}.items():
        scope = Scope(server.ctx.users.first_administrator.viewer, (root,))
        for field, listed in {"name": scope.albums, "album": scope.songs}.items():
            steps.clear()
            page = partial(listed.order_by("added_at").rows, [field], slice(50))
            assert await server.ctx.store.read(page) == [(name,)]
            assert len(steps) < 1200, (name, field)  # passing all the songs takes five times that


@pytest.mark.parametrize("songs", [700])
async def test_every_plan_gives_the_same_rows(household):
    store = household["admin"].ctx.store
    await store.write(partial(big_library.multiply, 3))
    orders = [(name,) for name in ("id", "added_at", "title", "played_at")]
    orders += [("year", *BY_ALBUM), ("composer", *BY_ALBUM)]
    words = ["e", "ve", "я", "зв", "love", "love r", "bana", "qq", "it's", "a\\b"]
    tests = [
        *(Where("text", "has_words", each) for each in words),
        Where("genre", "is", "Jazz"),
        Where("year", "at_least", 1970),
        Where("starred_at", "is_set"),
        ~Where("is_spoken", "is_set"),
        ~Where("play_count", "above", 0),
    ]
    of_songs = [
        Where("type", "is", "remote"),
        Has("copy", Where("file_path", "starts_with", "/first/B")),
    ]

    def compare(user_id):
        dice, viewer = random.Random(user_id), library.viewer_of(user_id)
        for turn in range(32):
            subject = library.albums if turn % 4 == 3 else library.songs
            is_song = subject is library.songs
            chosen = dice.sample(tests + of_songs * is_song, dice.randint(0, 2))
            sign = dice.choice(["", "-"])
            order = [sign + name for name in (dice.choice(orders) if is_song else ["name"])]
            # Two negations hide a test from the counts and from every index.
            whole = subject(viewer).where(*(~~test for test in chosen)).order_by(*order).ids()
            selection = subject(viewer).where(*chosen).order_by(*order)
            for start in (0, dice.randint(0, len(whole)), max(len(whole) - 7, 0), len(whole) + 600):
                assert selection.ids(slice(start, start + 20)) == whole[start : start + 20], chosen
                page = selection.page_of_ids(Paging(limit=20, offset=start))
                assert (page.items, page.total) == (whole[start : start + 20], len(whole)), chosen
            drawn = selection.order_by("random").ids(slice(10))
            assert len(set(drawn) & set(whole)) == min(10, len(whole))

    for name in household:
        await store.read(partial(compare, (await household[name].ctx.users.named(name)).id))
    assert await store.read(library.miscounts) == []
