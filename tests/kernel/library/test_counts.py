"""The stored counts, beside a recount and beside the songs themselves."""

import random
from collections import Counter

import pytest

from soundpost import Invalid, library
from soundpost.library import OWNER, Where
from soundpost.tables import sql_rows
from support.changes import LIMITS, change
from support.copies import file, link

MUSIC = ~Where("is_spoken", "is_set")
TESTS = [
    (),
    (MUSIC,),
    (Where("genre", "is", "HIP-HOP"), MUSIC),
    (Where("year", "at_least", 1991),),
    (Where("text", "has_words", "b"),),
    (Where("text", "has_words", "晴天"),),
    (~Where("starred_at", "is_set"),),
]
OF_ARTISTS = [
    (),
    (MUSIC, Where("role", "in", ["artist", "album_artist"])),
    (Where("role", "is", "composer"),),
    (Where("is_album_artist", "is_set"),),
    (Where("is_episode", "is_set"),),
]


def compare(viewer):
    for subject in (library.songs, library.albums):
        for tests in TESTS:
            # Two negations hide a test from the counts and from every index.
            assert subject(viewer).where(*tests).count() == len(
                subject(viewer).where(*(~~test for test in tests)).ids()
            ), (subject, tests)
    for tests in OF_ARTISTS:
        artists = library.artists(viewer).where(*tests)
        assert artists.count() == len(artists.ids()), tests
    songs = library.songs(viewer)
    plain = songs.where(Where("id", "above", 0))
    for totals, by in [
        ([("count", "id"), ("sum", "file_size")], ["type"]),
        *(([("distinct", field)], []) for field in ("artist", "genre")),
        *(([("count", "id")], [field]) for field in ("artist", "composer", "decade")),
    ]:
        assert sorted(songs.totals(*totals, by=by)) == sorted(plain.totals(*totals, by=by)), by
    stored, summed = (each.totals(("sum", "duration"))[0][0] or 0 for each in (songs, plain))
    assert stored == pytest.approx(summed)
    genres = (
        each.totals(("count", "id"), ("distinct", "album_id"), by=["genre"])
        for each in (songs, plain)
    )
    stored, summed = ({library.tag_key(name): rest for name, *rest in rows} for rows in genres)
    assert stored == summed
    paths = library.copies(viewer).where(Where("file_path", "is_set")).rows(["file_path"])
    below = Counter(path.split("/")[2] for (path,) in paths if path.startswith("/music/"))
    assert library.FolderTree(viewer).subfolders("/music/") == below


@pytest.mark.parametrize("seed", range(2))
async def test_the_counts_are_true_after_any_changes(kernel, read, seed):
    dice = random.Random(seed)
    ids = [(await kernel.users.change(lambda users, n=n: users.add(n))).id for n in ("Ann", "Bob")]

    def work(writer):
        for _ in range(dice.randint(1, 3)):
            change(writer, dice, ids)

    for turn in range(48):
        try:
            await kernel.songs.change(work)
        except Invalid:  # such as a split of a song's only copy, which undoes the whole write
            continue
        assert await read(library.miscounts) == [], turn
        if turn % 8 == 7:
            for user in [OWNER.user_id, *ids]:
                await read(lambda user=user: compare(library.viewer_of(user)))
            limits = dice.choice(LIMITS)
            await kernel.users.change(
                lambda users, new=limits: users.change(dice.choice(ids), limits=new)
            )


async def test_a_write_counts_what_it_has_just_added(kernel):
    def work(writer):
        before = library.songs().count()
        writer.add([link("one")])
        return before, library.songs().count()

    assert await kernel.songs.change(work) == (0, 1)


async def test_a_wrong_count_is_found_and_mended(add, read, write):
    await add(link("one", genre="Folk"))
    await write(lambda: sql_rows("UPDATE stored_count SET amount = 5 WHERE facet = 'genre'"))
    assert await read(library.miscounts) == ["song genre folk Folk: 5 is stored, and there are 1"]
    await write(lambda: sql_rows("DELETE FROM stored_count WHERE facet = 'genre'"))
    assert await read(library.miscounts) == ["song genre folk Folk: 0 is stored, and there are 1"]
    await write(library.count_afresh)
    assert await read(library.miscounts) == []


async def test_a_stamp_follows_what_an_open_writer_has_done(kernel, read):
    def work(writer):
        writer.add([link("one")])
        return library.songs().stamp()

    assert await read(library.songs().stamp) != await kernel.songs.change(work)


async def test_a_stamp_is_small_whatever_is_asked(read):
    stamp = await read(library.songs().where(~Where("id", "in", range(50_000))).stamp)
    assert len(repr(stamp)) < 500


async def test_a_damaged_files_length_counts_as_unknown(add, read):
    await add(file("one.ogg", duration=2**63 / 48_000), file("two.ogg", duration=5.0))
    assert await read(lambda: library.songs().totals(("sum", "duration"))) == [(5.0,)]


async def test_the_longest_names_fit_every_index(add, read):
    dice = random.Random(0)  # so that PostgreSQL cannot compress them
    names = "title artist album genre work composer artist_sort".split()
    said = {n: "".join(chr(dice.randrange(0xAC00, 0xD7A3)) for _ in range(1000)) for n in names}
    [id] = await add(file("Long/one.mp3", **said))
    [song] = await read(library.songs().all)
    assert (song.title, song.genre) == (said["title"], said["genre"])
    [(shown, _)] = await read(lambda: library.songs().totals(("count", "id"), by=["genre"]))
    for field, value in [*said.items(), ("genre", shown)]:
        for operator in ("is", "matches", "begins_with"):
            theirs = library.songs().where(Where(field, operator, value))
            assert (await read(theirs.ids), await read(theirs.count)) == ([id], 1), field
