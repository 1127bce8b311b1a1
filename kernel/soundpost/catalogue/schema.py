"""The catalogue's tables. Anyone may query them, and only `SongWriter` changes them."""

from typing import Any

from peewee import (
    SQL,
    BigIntegerField,
    BooleanField,
    CompositeKey,
    DoubleField,
    ForeignKeyField,
    IntegerField,
    TextField,
)

from soundpost.tables import PathField, Table, current, on_sqlite

# Spelt out, since a database uses a partial index only for the very same condition.
PRESENT = SQL("NOT missing")


class SongRow(Table):
    id = IntegerField(primary_key=True)
    type = TextField()
    title = TextField()
    artist = TextField(default="")
    album = TextField(default="")
    album_id = IntegerField(null=True, index=True)
    album_artist = TextField(default="")
    track = IntegerField(default=0)
    track_total = IntegerField(default=0)
    disc = IntegerField(default=0)
    year = IntegerField(default=0)
    genre = TextField(default="")
    language = TextField(default="")
    style = TextField(default="")
    compilation = BooleanField(default=False)
    isrc = TextField(default="")
    musicbrainz_recording_id = TextField(default="")
    musicbrainz_album_id = TextField(default="")
    musicbrainz_artist_id = TextField(default="")
    track_gain = DoubleField(null=True)
    track_peak = DoubleField(null=True)
    album_gain = DoubleField(null=True)
    album_peak = DoubleField(null=True)

    duration = DoubleField(default=0.0)
    format = TextField(default="")
    codec = TextField(default="")
    bit_rate = IntegerField(default=0)
    sample_rate = IntegerField(default=0)
    file_size = BigIntegerField(default=0)

    root = PathField(default=b"")
    relative_path = PathField(null=True)
    folder = PathField(default=b"")  # where its album lives: the parent of a `CD1` folder
    file_path = TextField(default="")
    modified_ns = BigIntegerField(default=0)
    missing = BooleanField(default=False)
    audio_id = TextField(default="", index=True)
    tag_id = TextField(default="", index=True)
    tag_title = TextField(default="")
    tag_warning = TextField(default="")

    cover = TextField(default="")
    embedded_cover = TextField(default="")
    folder_cover = TextField(default="")
    cover_url = TextField(default="")
    fetched_cover = TextField(default="")  # what `cover_url` gave
    lyric_source = TextField(default="")
    lyric_url = TextField(default="")
    has_lyric_file = BooleanField(default=False)

    url = TextField(default="")
    plugin = TextField(default="")
    source_data = TextField(default="")
    dedup_key = TextField(default="")
    origin_digest = TextField(default="")
    substitute_plugin = TextField(default="")
    substitute_key = TextField(default="")
    substitute_data = TextField(default="")
    pinned = BooleanField(default=False)
    is_live = BooleanField(default=False)
    is_video = BooleanField(default=False)

    play_count = IntegerField(default=0)
    played_at = DoubleField(null=True)
    added_at = DoubleField(default=0.0)
    updated_at = DoubleField(default=0.0)
    edited = TextField(default="")  # the columns that the owner set, which scans leave alone

    sort_title = TextField(default="")
    sort_artist = TextField(default="")
    sort_album = TextField(default="")
    search_text = TextField(default="")

    class Meta:
        table_name = "song"
        indexes = ((("folder", "missing", "relative_path"), False),)

    @classmethod
    def create_table(cls, *args: Any, **options: Any) -> None:
        super().create_table(*args, **options)
        for statement in _SONG_INDEXES + (_SEARCH_INDEX if on_sqlite() else []):
            current.database.execute_sql(statement)


# With `missing` among its columns, SQLite counts and skips in an index without opening the table.
_SONG_INDEXES = [
    f"CREATE INDEX IF NOT EXISTS song_by_{column} ON song ({column}, id, missing) WHERE NOT missing"
    for column in ("type", "sort_title", "sort_artist", "sort_album")
] + [
    "CREATE INDEX IF NOT EXISTS song_by_id ON song (id, missing) WHERE NOT missing",
    "CREATE INDEX IF NOT EXISTS song_by_warning ON song (tag_warning) WHERE tag_warning <> ''",
    "CREATE INDEX IF NOT EXISTS song_played ON song (album_id, play_count, played_at) "
    "WHERE play_count > 0",
    "CREATE INDEX IF NOT EXISTS song_by_origin ON song (origin_digest) WHERE origin_digest <> ''",
]
_INDEX_NEW = "INSERT INTO song_search (rowid, search_text) VALUES (new.id, new.search_text);"
_FORGET_OLD = (
    "INSERT INTO song_search (song_search, rowid, search_text) "
    "VALUES ('delete', old.id, old.search_text);"
)
_SEARCH_INDEX = [
    "CREATE VIRTUAL TABLE IF NOT EXISTS song_search USING fts5(search_text, content=song, "
    "content_rowid=id, columnsize=0, tokenize='trigram case_sensitive 1')",
    f"CREATE TRIGGER IF NOT EXISTS song_added AFTER INSERT ON song BEGIN {_INDEX_NEW} END",
    f"CREATE TRIGGER IF NOT EXISTS song_deleted AFTER DELETE ON song BEGIN {_FORGET_OLD} END",
    "CREATE TRIGGER IF NOT EXISTS song_renamed AFTER UPDATE OF search_text ON song "
    f"BEGIN {_FORGET_OLD} {_INDEX_NEW} END",
]


class SearchRow(Table):
    """SQLite's index of `search_text`, which is empty for a missing song. Triggers keep it."""

    id = IntegerField(primary_key=True, column_name="rowid")

    class Meta:
        table_name = "song_search"


class AlbumRow(Table):
    """An album whose songs are all missing stays, with a count of 0, so that it keeps its id."""

    id = IntegerField(primary_key=True)
    name = TextField()
    artist = TextField()
    artist_id = BigIntegerField(null=True)
    year = IntegerField(index=True)
    genre = TextField()
    cover = TextField()
    compilation = BooleanField()
    song_count = IntegerField()
    duration = DoubleField()
    added_at = DoubleField(index=True)
    folder = PathField(index=True)
    sort_name = TextField(index=True)
    sort_artist = TextField(index=True)

    class Meta:
        table_name = "album"


class ArtistRow(Table):
    id = BigIntegerField(primary_key=True)
    name = TextField()
    sort_name = TextField(index=True)

    class Meta:
        table_name = "artist"


class SongArtist(Table):
    """Like `SongGenre` and `AlbumArtist`, this has no rows for what is missing."""

    song = ForeignKeyField(SongRow, on_delete="CASCADE", index=False)
    artist_id = BigIntegerField(index=True)

    class Meta:
        primary_key = CompositeKey("song", "artist_id")


class SongGenre(Table):
    song = ForeignKeyField(SongRow, on_delete="CASCADE", index=False)
    genre = TextField(index=True)

    class Meta:
        primary_key = CompositeKey("song", "genre")


class AlbumArtist(Table):
    album = ForeignKeyField(AlbumRow, on_delete="CASCADE", index=False)
    artist_id = BigIntegerField(index=True)
    guest = BooleanField()

    class Meta:
        primary_key = CompositeKey("album", "artist_id")


class LyricsRow(Table):
    song = ForeignKeyField(SongRow, on_delete="CASCADE", primary_key=True)
    lyric = TextField()
    tlyric = TextField()
    rlyric = TextField()
    lxlyric = TextField()

    class Meta:
        table_name = "song_lyrics"


TABLES = [SongRow, AlbumRow, ArtistRow, SongArtist, SongGenre, AlbumArtist, LyricsRow]
