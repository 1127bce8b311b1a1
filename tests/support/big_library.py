"""A library of any size that has no files, and the calls whose replies are of bounded size."""

import os
import random
from contextlib import ExitStack
from urllib.parse import urlencode

from soundpost import library
from soundpost.library import counting, indexes, schema
from soundpost.tables import Counter, on_sqlite, sql_rows

GENRES = ["Rock", "Pop", "Jazz", "Classical", "Electronic", "Folk", "Hip-Hop", "Metal", "Soul"]
WORDS = """
    love night river stone blue fire rain golden shadow city dream electric winter summer heart
    road moon silver broken wild ocean glass echo paper morning ghost velvet iron garden storm
    mirror light desert radio sugar north machine honey thunder window café звезда город""".split()
SYLLABLES = [one + other for one in "bdfgklmnprstvz" for other in ("an", "el", "im", "or", "ut")]
PREFIXES = [f"{one}{other}".title() for other in ("a", "o") for one in SYLLABLES]
NO_METAL = {"not": {"field": "genre", "operator": "is", "value": "Metal"}}
MARKED = 200


def fill(songs, folders, user_ids):
    """Add songs through the writer. The first folder has a fifth, and 2% are episodes."""
    dice, copies = random.Random(0), []

    def name(most):
        return " ".join(dice.sample(WORDS, dice.randint(min(most, 2), most))).title()

    while len(copies) < songs - songs // 50:
        artist, root = name(3), os.fsencode(folders[len(copies) > songs // 5])
        for number in range(3):
            album = {"album": f"{name(2)} {number}", "album_artist": artist, "root": root}
            album |= {"year": dice.randint(1960, 2017), "genre": dice.choice(GENRES)}
            album |= {"composer": name(2)} if album["genre"] == "Classical" else {}
            inside = f"{artist}/{album['album']}".encode()
            album |= {"folder": root + b"/" + inside, "folder_cover": f"{len(copies):032x}.jpg"}
            for track in range(1, dice.randint(9, 17)):
                title, size = name(dice.randint(1, 4)), dice.randrange(10**6, 10**7)
                path = inside + f"/{track:02} {title}.mp3".encode()
                audio = {"format": "mp3", "codec": "mp3", "file_size": size, "duration": size / 4e4}
                own = {"title": title, "artist": artist, "track": track, "relative_path": path}
                copies.append(album | audio | own | {"modified_ns": size})
    episodes = [
        {"title": name(4), "album": "The Show", "kind": "episode", "url": f"https://e.example/{n}"}
        for n in range(songs // 50)
    ]
    with library.Writer() as writer:
        music = writer.add(copies[: songs - len(episodes)])
        writer.keep_for(dict.fromkeys(writer.add(episodes), user_ids[:1]))
    for viewer in map(library.viewer_of, user_ids):
        library.star(viewer, "song", dice.sample(music, MARKED))
        plays = enumerate(dice.sample(music, MARKED))
        library.record_plays(
            viewer,
            [library.Play(song_id=id, kind="finish", played_at=1e9 + at) for at, id in plays],
        )


def multiply(times):
    """Copy the songs in SQL, each time with another word before every name. Marks stay as many."""
    [(songs, albums)] = sql_rows("SELECT MAX(id), MAX(album_id) FROM song")
    people = sql_rows("SELECT id, name FROM artist")
    sql_rows("CREATE TEMP TABLE renamed (old BIGINT PRIMARY KEY, new BIGINT)")
    tables = [
        *(schema.SongRow, schema.CopyRow, schema.TagRow, schema.CreditRow, schema.ArtistRow),
        *(schema.AlbumRow, schema.AlbumCreditRow, schema.SeenAlbumRow, schema.SeenAlbumCreditRow),
    ]
    for name in (table._meta.table_name for table in tables):
        sql_rows(f"CREATE TEMP TABLE first_{name} AS SELECT * FROM {name}")
    with ExitStack() as stack:
        for name in indexes.SEARCH_KEYS:
            stack.enter_context(indexes.indexed_afterwards(name))
        for turn, word in enumerate(PREFIXES[: times - 1], 1):
            sql_rows("DELETE FROM renamed")
            pairs = (f"({id}, {library.artist_id(f'{word} {name}')})" for id, name in people)
            sql_rows(f"INSERT INTO renamed VALUES {', '.join(pairs)}")
            for table in tables:
                name = table._meta.table_name
                columns = [c for c in table._meta.columns if c != "number"]
                new = [_changed(name, c, word, turn * songs, turn * albums) for c in columns]
                listed = ", ".join(columns)
                sql_rows(f"INSERT INTO {name} ({listed}) SELECT {', '.join(new)} FROM first_{name}")
    for name in ("renamed", *(f"first_{table._meta.table_name}" for table in tables)):
        sql_rows(f"DROP TABLE {name}")
    Counter.advance("song.id", songs * times)
    Counter.advance("album.id", albums * times)
    counting.count_afresh()
    if not on_sqlite():
        sql_rows("ANALYZE")


def _changed(table, column, word, songs, albums):
    def as_bytes(text):
        return f"CAST({text} AS BLOB)" if on_sqlite() else f"convert_to({text}, 'UTF8')"

    def as_text(path):
        return f"CAST({path} AS TEXT)" if on_sqlite() else f"convert_from({path}, 'UTF8')"

    def in_folder(path):
        for folder in ("/first/", "/second/"):
            path = f"REPLACE({path}, '{folder}', '{folder}{word} ')"
        return f"REPLACE({path}, 'remote:', 'remote:{word} ')"

    if column == "id":
        column = {"song_copy": "song", "seen_album": "album"}.get(table, table) + "_id"
        return _changed("", column, word, songs, albums).replace(column, "id")
    if column in ("song_id", "lead_id", "copy_id", "origin_id", "album_id"):
        return f"{column} + {albums if column == 'album_id' else songs}"
    if column == "artist_id":
        return "(SELECT new FROM renamed WHERE old = artist_id)"
    if column in ("title", "artist", "album", "album_artist", "name") and table != "song_tag":
        return f"COALESCE('{word} ' || NULLIF({column}, ''), '')"
    if column.startswith(("sort_", "order_", "search_n")) and column[-3:] not in ("_as", "nre"):
        return f"COALESCE('{word.lower()} ' || NULLIF({column}, ''), '')"
    start, lines = f"{word.lower()} ", "RTRIM(search_text, '\n')"
    return {
        "search_text": f"'{start}' || REPLACE({lines}, '\n', '\n{start}') || '\n\n'",
        "folder": as_bytes(in_folder(as_text("folder"))),
        "file_path": in_folder("file_path"),
        "short_path": in_folder("short_path"),
        "relative_path": as_bytes(f"'{word} ' || {as_text('relative_path')}"),
        "digest": f"COALESCE('{word}' || NULLIF(digest, ''), '')",
        "added_at": f"added_at + {songs}",
        "updated_at": f"updated_at + {songs}",
    }.get(column, column)


def _api(route, **query):
    return f"/api/v1/{route}?{urlencode(query)}"


def _rest(name, **query):
    return f"/rest/{name}?{urlencode(query)}"


def bounded_calls(dice, total, album, song, folder):
    """One address of each kind, by name. `total` is the caller's number of songs."""
    word, genre, year = dice.choice(WORDS), dice.choice(GENRES[:7]), dice.randint(1960, 2017)
    letters, absent = word[: dice.randint(1, 2)], dice.choice("qxj") + dice.choice("qxj")
    page = {"limit": 50, "offset": dice.randrange(50), "order": dice.choice(["asc", "desc"])}
    some, sync = {"size": 50, "offset": page["offset"]}, {"artistCount": 0, "albumCount": 0}
    of_songs = "added_at title artist album year genre duration updated_at file_modified_at"
    of_albums = "added_at name artist year date played_at random"
    lists = "newest random alphabeticalByName alphabeticalByArtist frequent recent starred"
    return {
        **{
            f"Songs by {sort}": _api("songs", sort=sort, **page)
            for sort in f"{of_songs} bpm play_count starred_at".split()
        },
        "Unplayed songs first": _api("songs", sort="play_count", order="asc", limit=50),
        "The last songs": _api("songs", sort="title", limit=50, offset=total - 50 - page["offset"]),
        "Songs of a genre": _api("songs", genre=genre, sort="album", **page),
        "Songs of a year": _api("songs", year=year, limit=10),
        "Songs of an artist": _api("songs", artist_id=album["artist_id"], **page),
        "Starred songs": _api("songs", starred="true", limit=20),
        "Radios": _api("songs", type="radio"),
        "Episodes": _api("songs", kind="episode", limit=10),
        "Random songs": _api("songs/random"),
        "Forgotten favourites": _api("songs/random", starred="true", kind="music", idle_days=90),
        "Songs with one or two letters": _api("songs", keyword=letters),
        "Songs with letters that none has": _api("songs", keyword=absent),
        "Songs with a word that none has": _api("songs", keyword=f"{absent}{word}"),
        "The number of songs": _api("songs/count"),
        **{f"Albums by {sort}": _api("albums", sort=sort, **page) for sort in of_albums.split()},
        "Albums of a genre": _api("albums", genre=genre, limit=10),
        "Albums with one or two letters": _api("albums", keyword=letters, limit=10),
        "Books": _api("books"),
        "An album": _api(f"albums/{album['id']}"),
        "An artist": _api(f"artists/{album['artist_id']}"),
        "Artists": _api("artists", limit=20, offset=page["offset"] // 10),
        **{f"Facets of {f}": _api("songs/facets", field=f, limit=6) for f in ("genre", "decade")},
        "Facets of artist": _api("songs/facets", field="artist", limit=10),
        "Statistics": _api("songs/stats"),
        "A folder": _api("folders", path=folder),
        "Songs of a folder": _api("songs", path_prefix=folder),
        "Works": _api("works"),
        "Bookmarks": _api("bookmarks"),
        "Top artists": _api("plays/top/artist", limit=4),
        "Playlists": _api("playlists"),
        "A mix of a song": _api("mix", song_id=song),
        "A mix of a genre": _api("mix", genre=genre),
        "search3, a word": _rest("search3", query=word),
        "search3, one or two letters": _rest("search3", query=letters),
        "search3, letters that none has": _rest("search3", query=absent),
        "search3, a word that none has": _rest("search3", query=f"{absent}{word}"),
        "search3, the last 100 of all": _rest(
            "search3", query="", songCount=100, songOffset=total - 100 - page["offset"], **sync
        ),
        "search3, 100 anywhere": _rest(
            "search3", query="", songCount=100, songOffset=dice.randrange(total - 100), **sync
        ),
        **{f"getAlbumList2 {k}": _rest("getAlbumList2", type=k, **some) for k in lists.split()},
        "getAlbumList2 byGenre": _rest("getAlbumList2", type="byGenre", genre=genre),
        "getAlbumList2 byYear": _rest("getAlbumList2", type="byYear", fromYear=year, toYear=2020),
        "getAlbum": _rest("getAlbum", id=f"album-{album['id']}"),
        "getArtist": _rest("getArtist", id=f"artist-{album['artist_id']}"),
        "getRandomSongs": _rest("getRandomSongs", size=50),
        "getRandomSongs of a genre": _rest("getRandomSongs", size=20, genre=genre),
        "getSongsByGenre": _rest("getSongsByGenre", genre=genre, count=50, offset=page["offset"]),
        **{n: _rest(n) for n in "getGenres getMusicFolders getScanStatus getStarred2".split()},
        "getInternetRadioStations": _rest("getInternetRadioStations"),
    }


def growing_calls():
    """Their replies grow with the library, or have a total that is counted hit by hit."""
    return {
        "The top folder": _api("folders"),
        "Songs with a common word": _api("songs", keyword="love"),
        **{n: _rest(n) for n in ("getArtists", "getIndexes")},
    }
