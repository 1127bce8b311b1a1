import random
from operator import methodcaller

import pytest
from peewee import CompositeKey, ForeignKeyField, TextField

from soundpost import Invalid, Lyrics, NotFound, SongRow, Table, library
from soundpost.library import OWNER, Viewer
from support.copies import file, link


class Mood(Table):
    song = ForeignKeyField(SongRow, on_delete="CASCADE")
    mood = TextField()

    class Meta:
        primary_key = CompositeKey("song", "mood")


class Moods:
    api_version = 1
    tables = (Mood,)


def merge(kernel, keep, *ids):
    return kernel.songs.change(lambda writer: writer.merge(keep, ids))


def update(kernel, id, **values):
    return kernel.songs.change(lambda writer: writer.update_copies({id: values}))


async def test_the_best_copy_that_is_there_plays_under_the_kept_songs_names(kernel, add):
    mp3, flac, far = await add(file("a/1.mp3", title="Tide"), file("b/1.flac"), link("far"))
    await merge(kernel, mp3, flac, far)

    async def playing():
        song = await kernel.songs.get(flac)
        return song.id, song.title, song.type, song.file_path or song.url

    assert await playing() == (mp3, "Tide", "local", "/music/b/1.flac")
    await update(kernel, flac, damage="it is cut off")
    assert await playing() == (mp3, "Tide", "local", "/music/a/1.mp3")
    await update(kernel, mp3, missing=True)
    assert await playing() == (mp3, "Tide", "remote", "https://songs.example/far")


async def test_a_song_as_it_plays_from_a_copy_is_what_the_library_would_store(kernel, add):
    [id] = await add(link("far"))
    before = await kernel.songs.get(id)
    other = {"status": "standing_in", "plugin": "nas", "source_data": "7", "duration": 40.0}
    await kernel.songs.change(lambda writer: writer.add_copy(id, other))
    after = await kernel.songs.get(id)
    substitute, origin = await kernel.songs.copies(after)
    assert (after.duration, after.substitute.plugin, after.origin) == (40, "nas", before.origin)
    assert before.playing_from(substitute).audio_key == after.audio_key
    assert after.playing_from(origin).duration == 0
    assert after.playing_from(origin).substitute is None


async def test_a_merge_adds_up_each_users_marks(kernel, add, read, write):
    flac, mp3 = await add(file("a/1.flac", album="Blue"), file("b/1.mp3", album="Blue"))
    album = (await kernel.songs.get(mp3)).album_id
    await kernel.users.change(lambda users: users.add("Ada"))

    def listen():
        library.star(OWNER, "song", [mp3], {mp3: 9.0})
        library.star(OWNER, "album", [album])
        library.change_marks(OWNER, "song", {flac: {"play_count": 2, "played_at": 1.0}})
        library.record_plays(OWNER, [library.Play(song_id=mp3, kind="finish", played_at=3.0)] * 7)
        bookmark = {"position_ms": 500, "bookmark_changed_at": 1.0, "rating": 4}
        library.change_marks(Viewer(2), "song", {mp3: bookmark})
        library.save_queue(OWNER, library.Queue(song_ids=[mp3, flac], current=1))

    await write(listen)
    await merge(kernel, flac, mp3)
    mine, theirs = await kernel.songs.get(mp3), await kernel.songs.get(mp3, Viewer(2))
    assert (mine.id, mine.starred_at, mine.play_count, mine.played_at) == (flac, 9, 9, 3)
    assert (theirs.rating, theirs.position_ms, theirs.starred_at) == (4, 500, None)
    assert {play.song_id for play in (await read(lambda: library.plays(OWNER, None))).items} == {
        flac
    }
    assert (await read(lambda: library.queue(OWNER))).song_ids == [flac, flac]
    [left] = await read(library.albums().all)
    assert (left.song_count, left.play_count, bool(left.starred_at)) == (1, 9, True)


async def test_a_merge_takes_along_the_rows_of_a_plugin_that_is_off(open_kernel):
    kernel = await open_kernel(moods=Moods)
    kept, other = await kernel.songs.change(lambda writer: writer.add([link("a"), link("b")]))
    moods = [(kept, "calm"), (other, "calm"), (other, "sad")]
    await kernel.store.write(lambda: Mood.insert_rows(["song_id", "mood"], moods))
    await kernel.plugins.disable("moods")
    await merge(kernel, kept, other)
    assert await kernel.store.read(lambda: sorted(Mood.select().tuples())) == [
        (kept, "calm"),
        (kept, "sad"),
    ]


async def test_a_merge_keeps_typed_lyrics_and_a_chosen_cover(kernel, add):
    kept, other = await add(file("a/1.flac"), file("b/1.mp3"))
    typed = {"lyrics": Lyrics(lyric="la"), "lyric_source": "manual", "cover": "mine.jpg"}
    await kernel.songs.edit(other, typed)
    await merge(kernel, kept, other)
    song = await kernel.songs.get(kept)
    assert (song.cover, song.lyric_source) == ("mine.jpg", "manual")
    assert await kernel.songs.lyrics(kept) == Lyrics(lyric="la")


async def test_a_split_copy_has_its_old_id_names_and_lyrics_again(kernel, add):
    words = {"lyrics": Lyrics(lyric="la"), "lyric_source": "embedded"}
    kept, other = await add(file("a/1.flac"), file("b/2.mp3", album="Red", **words))
    await merge(kernel, kept, other)
    assert await kernel.songs.change(lambda writer: writer.split(other)) == other
    first, second = await kernel.songs.many([kept, other])
    assert (first.title, first.lyric_source, second.title) == ("1.flac", "", "2.mp3")
    assert (await kernel.songs.album(second.album_id)).name == "Red"
    assert await kernel.songs.lyrics(other) == Lyrics(lyric="la")
    with pytest.raises(Invalid, match="the only one"):
        await kernel.songs.change(lambda writer: writer.split(kept))


async def test_a_bad_merge_changes_nothing(kernel, add):
    song, other, radio = await add(link("a"), link("b"), link("fm", kind="radio"))
    with pytest.raises(NotFound, match="no song 99"):
        await merge(kernel, song, other, 99)
    with pytest.raises(Invalid, match="radio"):
        await merge(kernel, song, other, radio)
    assert await kernel.songs.count(library.songs()) == 3


async def test_the_owners_fields_outlast_the_copy_that_gave_the_others(kernel, add):
    kept, other = await add(file("a/1.mp3", artist="A"), file("b/2.flac", artist="B"))
    await kernel.songs.edit(kept, {"title": "Mine"})
    await merge(kernel, kept, other)
    await kernel.songs.change(lambda writer: writer.remove_copies([kept]))
    song = await kernel.songs.get(kept)
    assert (song.title, song.artist, song.edited) == ("Mine", "B", {"title"})


async def test_adding_a_merged_remote_song_again_finds_it(kernel, add):
    kept, _ = ids = await add(file("a/1.mp3"), link("far"))
    await merge(kernel, *ids)
    assert await kernel.songs.change(lambda writer: writer.upsert([link("far")])) == [kept]
    assert await kernel.songs.count(library.songs()) == 1


async def test_no_merging_and_splitting_loses_a_copy_a_play_or_an_id(kernel, add, read, write):
    ids, chance = await add(*(file(f"{n % 3}/{n}.mp3") for n in range(12))), random.Random(2)
    await write(lambda: library.change_marks(OWNER, "song", {id: {"play_count": 1} for id in ids}))
    for _ in range(60):
        if chance.random() < 0.5:
            await merge(kernel, *chance.choices(ids, k=3))
        elif (
            len(copies := await kernel.songs.copies(await kernel.songs.get(chance.choice(ids)))) > 1
        ):
            await kernel.songs.change(methodcaller("split", chance.choice(copies).id))
        songs, albums = await read(lambda: (library.songs().all(), library.albums().all()))
        assert len(await kernel.songs.many(ids)) == await read(library.copies().count) == 12
        assert sum(s.play_count for s in songs) == sum(a.play_count for a in albums) == 12
        assert sum(album.song_count for album in albums) == len(songs)


async def test_the_kept_songs_own_copy_keeps_its_id_and_edits_in_a_split(kernel, add):
    kept, *others = await add(file("a/1.flac"), file("b/2.mp3"), file("c/3.mp3"))
    before = await kernel.songs.edit(kept, {"title": "Mine"})
    await merge(kernel, kept, *others)
    assert await kernel.songs.change(lambda writer: writer.split(kept)) == kept
    first, second, third = await kernel.songs.many([kept, *others])
    assert (first.title, first.album_id, first.copy_id) == ("Mine", before.album_id, kept)
    assert (second.id, third.id, second.title) == (others[0], others[0], "2.mp3")


async def test_a_queue_stays_behind_in_a_split_as_playlists_do(kernel, add, read, write):
    kept, other = await add(file("a/1.flac"), file("b/2.mp3"))
    await write(lambda: library.save_queue(OWNER, library.Queue(song_ids=[other, kept])))
    await merge(kernel, kept, other)
    await kernel.songs.change(lambda writer: writer.split(other))
    assert (await read(lambda: library.queue(OWNER))).song_ids == [kept, kept]


@pytest.mark.parametrize(("name", "follows"), [("Red (Remaster)", True), ("Hits", False)])
async def test_an_albums_star_goes_only_to_another_edition(kernel, add, write, name, follows):
    ids = await add(file("a/1.flac", album=name), file("b/1.mp3", album="Red"))
    kept, other = await kernel.songs.many(ids)
    await write(lambda: library.star(OWNER, "album", [other.album_id]))
    await merge(kernel, *ids)
    assert bool((await kernel.songs.album(kept.album_id)).starred_at) == follows


async def test_a_newcomer_that_gave_its_names_is_the_one_to_leave(kernel, add):
    kept, newcomer = await add(link("far"), file("b/2.mp3"))
    await merge(kernel, kept, newcomer)
    await kernel.songs.change(lambda writer: writer.lead_with(newcomer))
    assert await kernel.songs.change(lambda writer: writer.split(newcomer)) == newcomer
    assert (await kernel.songs.get(kept)).type == "remote"
