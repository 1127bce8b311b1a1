"""Random lists between random writes, beside the same lists worked out in plain Python."""

import random
from contextlib import suppress
from functools import partial
from operator import itemgetter

import pytest

from soundpost import Invalid, Paging, library
from soundpost.library import OWNER, Has, Where, counting, planning, query, reading
from soundpost.users.writer import all_users
from support.changes import LIMITS, change, copy

MARKS = ["starred_at", "rating", "play_count"]
SHARED = [*MARKS, "id", "year", "first_year", "kind", "text", "added_at", "order_artist"]
OF_SONGS = "type duration bpm composer album_id place order_title order_album order_genre".split()
OF_ALBUMS = ["first_date", "order_name", "song_count"]
BY_ALBUM = "album album_id place"
ORDERS = {
    library.songs: [
        *"id title duration rating starred_at".split(),
        *(f"{first} {BY_ALBUM}" for first in ("", "artist", "genre", "year", "bpm", "composer")),
        "play_count rating title",
    ],
    library.albums: ["id", "name", "first_date", "year first_date", "artist name", "play_count"],
}


def has_word(typed, stored=None):
    return Where("text", "has_words", typed), lambda row: (stored or typed) in row["text"]


def in_folder(start):
    test = Has("copy", Where("file_path", "starts_with", start))
    return test, lambda row: any(path.startswith(start) for path in row["paths"])


def has_root(root, of_songs=lambda test: test):
    test = of_songs(Has("copy", Where("root", "is", root)))
    return test, lambda row: root in row["roots"]


TESTS = [
    *map(has_word, ["b", "eb", "ebb", "mara", "晴天", "%", "qq"]),
    has_word("b_?", "b"),
    (Where("genre", "is", "HIP-HOP"), lambda row: "hip hop" in row["genres"]),
    (Where("genre", "is", "metal"), lambda row: "metal" in row["genres"]),
    (Where("year", "at_least", 1991), lambda row: row["year"] >= 1991),
    (Where("first_year", "between", (1, 1990)), lambda row: 1 <= row["first_year"] <= 1990),
    (Where("is_spoken", "is_set"), lambda row: row["kind"] == "episode"),
    (Where("starred_at", "is_set"), lambda row: bool(row["starred_at"])),
    (Where("rating", "below", 3), lambda row: row["rating"] < 3),
    (Where("play_count", "above", 0), lambda row: row["play_count"] > 0),
    (Where("id", "in", range(0, 90, 3)), lambda row: row["id"] in range(0, 90, 3)),
]
TESTS_OF_SONGS = [
    *map(in_folder, ["/music/A/", "/more/Bé/", "/m"]),
    *map(has_root, [b"/more", b""]),
    (Where("type", "is", "remote"), lambda row: row["type"] == "remote"),
    (Where("composer", "is", "bo"), lambda row: row["composer"] == "Bo"),
]
TESTS_OF_ALBUMS = [has_root(root, partial(Has, "song")) for root in (b"/more", b"/music", b"")]


class Undone(Exception):
    pass


@pytest.fixture(autouse=True)
def small_is_large(monkeypatch):
    """So that a few dozen songs take every way that a million would."""
    monkeypatch.setattr(reading, "STRIDE", 3)
    monkeypatch.setattr(counting, "BLOCK", 4)
    monkeypatch.setattr(reading, "SMALL_TABLE", 5)
    monkeypatch.setattr(planning, "SMALL_TABLE", 5)
    monkeypatch.setattr(query, "CANDIDATES", 5)


def dicts(selection, fields):
    return [dict(zip(fields, row, strict=True)) for row in selection.rows(fields)]


def songs_of(user):
    """Who sees what is worked out from the limits themselves, and not from what is stored."""
    songs = dicts(library.songs(library.Viewer(user.id)), [*SHARED, *OF_SONGS, "genre"])
    copies = dicts(library.copies(), ["song_id", "root", "status", "file_path"])
    kept, limits = library.kept_for(song["id"] for song in songs), user.limits
    for song in songs:
        its = [each for each in copies if each["song_id"] == song["id"]]
        its = [each for each in its if not each["root"] or limits.folders_in(each["root"])]
        song["roots"] = {each["root"] for each in its}
        song["paths"] = [each["file_path"] for each in its]
        song["genres"] = set(map(library.tag_key, song["genre"].split("; ")))
        is_allowed = any(each["status"] == "own" for each in its)
        is_filtered = limits.filter and "metal" in song["genres"]
        song["in_scope"] = is_allowed and not is_filtered
        song["seen"] = song["in_scope"] and user.id in kept.get(song["id"], [user.id])
    return [song for song in songs if song["seen"]]


def albums_of(user, songs):
    albums = dicts(library.albums(user.viewer), [*SHARED, *OF_ALBUMS])
    assert {album["id"] for album in albums} == {song["album_id"] for song in songs} - {None}
    for album in albums:
        its = [song for song in songs if song["album_id"] == album["id"]]
        for name in ("genres", "roots"):
            album[name] = set().union(*map(itemgetter(name), its))
    return albums


def in_order(rows, order):
    ties = "-id" if order[-1].startswith("-") else "id"
    for field in reversed([*order, ties]):
        name = field.lstrip("-")
        rows = sorted(rows, key=lambda row: sort_key(row, name), reverse=field != name)
    return [row["id"] for row in rows]


def sort_key(row, name):
    value = row.get(f"order_{name}", row.get(name))
    return 0 if value is None else value


def a_test(dice, tests):
    (one, passes), (other, also) = dice.sample(tests, 2)
    either = one | other, lambda row: passes(row) or also(row)
    return dice.choice([(one, passes)] * 3 + [(~one, lambda row: not passes(row)), either])


def a_question(dice):
    subject = dice.choice([library.songs, library.songs, library.albums])
    known = TESTS + (TESTS_OF_SONGS if subject is library.songs else TESTS_OF_ALBUMS)
    tests = [a_test(dice, known) for _ in range(dice.choice([0, 1, 1, 2]))]
    signs = dice.choice([[""], ["-"], ["", "-"]])
    order = [dice.choice(signs) + name for name in dice.choice(ORDERS[subject]).split()]
    return subject, tests, order


def ask(dice, questions, user_id):
    [user] = [each for each in all_users() if each.id == user_id]
    rows = {library.songs: (songs := songs_of(user)), library.albums: albums_of(user, songs)}
    for subject, tests, order in questions:
        criteria = [criterion for criterion, _ in tests]
        selection = subject(user.viewer).where(*criteria).order_by(*order)
        whole = in_order([r for r in rows[subject] if all(passes(r) for _, passes in tests)], order)
        start, size = dice.randint(0, len(whole) + 2), dice.randint(1, 6)
        about = user.name, subject.__name__, criteria, order, start, size
        assert selection.ids(slice(start, start + size)) == whole[start : start + size], about
        page = selection.page_of_ids(Paging(limit=size, offset=start))
        assert (page.items, page.total) == (whole[start : start + size], len(whole)), about
        drawn = selection.order_by("random").ids(slice(size))
        assert len(set(drawn) & set(whole)) == len(drawn) == min(size, len(whole)), about
        best = selection.order_by("relevance", *order)
        pages = best.ids(slice(start)) + best.ids(slice(start, 999))
        assert sorted(pages) == sorted(whole), about


def mark(dice, user_id):
    viewer, songs = library.Viewer(user_id), library.songs().ids()
    kind, ids = dice.choice([("song", songs), ("album", library.albums().ids())])
    library.star(viewer, kind, dice.sample(ids, 2))
    library.change_marks(viewer, kind, {dice.choice(ids): {"rating": dice.randint(0, 5)}})
    play = library.Play(song_id=dice.choice(songs), kind="finish", played_at=1e9)
    library.record_plays(viewer, [play])


@pytest.mark.parametrize("seed", range(2))
async def test_any_list_is_that_of_a_plain_model(kernel, add, read, write, seed):
    dice = random.Random(seed)
    ann, bob = [(await kernel.users.change(lambda u, n=n: u.add(n))).id for n in ("Ann", "Bob")]
    await kernel.users.change(lambda users: users.change(bob, limits=dice.choice(LIMITS[1:])))
    await add(*(copy(dice) for _ in range(60)))
    # They come again and again, so that whatever is kept for too long shows.
    questions = [a_question(dice) for _ in range(24)]

    def work(is_undone):
        with library.Writer() as writer:
            for _ in range(dice.randint(0, 3)):
                change(writer, dice, [ann, bob])
        mark(dice, dice.choice([OWNER.user_id, ann, bob]))
        if is_undone:
            ask(dice, questions, bob)
            raise Undone

    for turn in range(8):
        with suppress(Invalid, Undone):
            await write(lambda turn=turn: work(is_undone=turn % 4 == 3))
        for user in (OWNER.user_id, ann, bob):
            await read(lambda user=user: ask(dice, questions, user))
