"""The library's tables. Only this package reads or writes them.

What is known comes from a song's copies and its owner's edits. The rest of a song's row, its tags,
its credits and its album are worked out from those, so that lists need no joins.
"""

from typing import Any

from peewee import (
    SQL,
    AutoField,
    BigIntegerField,
    BooleanField,
    CompositeKey,
    DoubleField,
    ForeignKeyField,
    IntegerField,
    TextField,
)

from soundpost.library.indexes import create_indexes
from soundpost.tables import Counter, PathField, Table, on_sqlite


class _Searched(Table):
    """`indexes.py` has the indexes of its orders, and that of its `search_text`."""

    @classmethod
    def create_table(cls, *args: Any, **options: Any) -> None:
        super().create_table(*args, **options)
        create_indexes(cls._meta.table_name)


class SongRow(_Searched):
    """A foreign key to its `id` follows the song through a merge."""

    id = IntegerField(primary_key=True)
    lead_id = IntegerField()  # the copy whose fields it shows
    edits = TextField(default="{}")  # the fields that the owner set, as JSON
    fetched_cover = TextField(default="")  # what `cover_url` gave
    added_at = DoubleField()
    updated_at = DoubleField()
    seen_by = BigIntegerField()  # the bits of the scopes that it is in
    audience = BigIntegerField()  # see `audiences.py`

    copy_id = IntegerField()  # the one that plays
    origin_id = IntegerField()  # the best of its own
    type = TextField()
    missing = BooleanField()
    duration = DoubleField()
    modified_ns = BigIntegerField()  # its origin's
    album_id = IntegerField(null=True, index=True)
    folder = PathField(index=True)  # where its album lives
    place = PathField()  # sorts the songs of an album
    cover = TextField(index=True)
    folder_cover = TextField()
    has_lyric_file = BooleanField()
    sort_title = TextField()  # `sort_` is for comparing, and `order_` for the order of lists
    sort_artist = TextField()
    sort_album = TextField()
    order_title = TextField()
    order_artist = TextField()
    order_album = TextField()
    order_genre = TextField()
    first_year = IntegerField()  # that of the original release, if this is a reissue
    search_name = TextField()
    search_text = TextField()

    # The fields that albums and lists depend on. The others are in `tags`, as JSON.
    kind = TextField()
    title = TextField()
    artist = TextField()
    album = TextField()
    album_artist = TextField()
    track = IntegerField()
    disc = IntegerField()
    year = IntegerField()
    genre = TextField()
    compilation = BooleanField()
    cover_url = TextField()
    tags = TextField()

    class Meta:
        table_name = "song"


class CopyRow(Table):
    """Songs and copies are numbered together: a song's first copy has the song's id."""

    id = IntegerField(primary_key=True)
    song = ForeignKeyField(SongRow, on_delete="CASCADE", backref="+")
    status = TextField(default="own")
    pinned = BooleanField(default=False)
    missing = BooleanField(default=False)
    failed = BooleanField(default=False)
    damage = TextField(default="")
    reason = TextField(default="")
    added_at = DoubleField()
    seen_by = BigIntegerField(default=0)
    fields = TextField(default="{}")  # what it says about the song, as JSON

    duration = DoubleField(default=0.0)
    format = TextField(default="")
    codec = TextField(default="")
    bit_rate = IntegerField(default=0)
    bit_depth = IntegerField(default=0)
    sample_rate = IntegerField(default=0)
    channels = IntegerField(default=0)
    file_size = BigIntegerField(default=0)

    root = PathField(default=b"")
    relative_path = PathField(null=True)
    span_start = DoubleField(null=True)
    span_end = DoubleField(null=True)
    folder = PathField(default=b"")  # where its album lives: the parent of a `CD1` folder
    file_path = TextField(default="")
    short_path = TextField(default="")  # the same from the music folder's own name on
    modified_ns = BigIntegerField(default=0)
    is_link = BooleanField(default=False)
    audio_id = TextField(default="", index=True)
    tag_id = TextField(default="", index=True)
    tag_title = TextField(default="")
    tag_warning = TextField(default="")
    embedded_cover = TextField(default="")
    folder_cover = TextField(default="")
    has_lyric_file = BooleanField(default=False)

    url = TextField(default="")
    plugin = TextField(default="")
    source_data = TextField(default="")
    dedup_key = TextField(default="")
    digest = TextField(default="")

    class Meta:
        table_name = "song_copy"
        indexes = ((("folder", "missing", "seen_by"), False),)


# Few copies have these, and a query for them spells out the same condition.
for _name, _test in {"digest": " <> ''", "tag_warning": " <> ''", "is_link": ""}.items():
    CopyRow.add_index(getattr(CopyRow, _name), where=SQL(_name + _test))
CopyRow.add_index(CopyRow.id, name="song_copy_remote", where=SQL("digest <> ''"))


class AliasRow(Table):
    """The id of a song that was merged into another."""

    id = IntegerField(primary_key=True)
    song = ForeignKeyField(SongRow, on_delete="CASCADE", backref="+")

    class Meta:
        table_name = "song_alias"


class AlbumAliasRow(Table):
    """The id of an album that became part of another."""

    id = IntegerField(primary_key=True)
    album_id = IntegerField(index=True)  # no foreign key: that album may join a third in turn

    class Meta:
        table_name = "album_alias"


class FormerAlbumRow(Table):
    """The album of a copy's song before that was merged away, for a split to go back to."""

    copy = ForeignKeyField(CopyRow, on_delete="CASCADE", primary_key=True, backref="+")
    album_id = IntegerField()

    class Meta:
        table_name = "former_album"


class DivisionRow(Table):
    """A track of a song that was divided. `dividing.py` says why it is kept."""

    number = BigIntegerField()
    place = IntegerField()
    song = ForeignKeyField(SongRow, on_delete="CASCADE", backref="+")

    class Meta:
        table_name = "song_division"
        primary_key = CompositeKey("number", "place")


class TagRow(Table):
    """One value of a listed field. Like the credits, this has no rows for what is missing."""

    song = ForeignKeyField(SongRow, on_delete="CASCADE", index=False, backref="+")
    name = TextField()
    key = TextField()  # the same for all spellings of the value
    value = TextField()

    class Meta:
        table_name = "song_tag"
        primary_key = CompositeKey("song", "name", "key")
        indexes = ((("name", "key", "value", "song"), False),)


class CreditRow(Table):
    song = ForeignKeyField(SongRow, on_delete="CASCADE", index=False, backref="+")
    role = TextField()
    artist_id = BigIntegerField()
    position = IntegerField()

    class Meta:
        table_name = "song_credit"
        primary_key = CompositeKey("song", "role", "artist_id")
        indexes = ((("artist_id", "role", "song"), False),)


class SortNameRow(Table):
    """How a song's tags would have an artist sorted."""

    song = ForeignKeyField(SongRow, on_delete="CASCADE", index=False, backref="+")
    artist_id = BigIntegerField()
    name = TextField()

    class Meta:
        table_name = "song_sort_name"
        primary_key = CompositeKey("song", "artist_id")
        indexes = ((("artist_id", "name"), False),)


class AlbumRow(_Searched):
    """An album whose songs are all missing stays, with a count of 0, so that it keeps its id."""

    id = IntegerField(primary_key=True)
    name = TextField()
    artist = TextField()
    artist_id = BigIntegerField(null=True)
    year = IntegerField()
    genre = TextField()
    cover = TextField()
    compilation = BooleanField()
    song_count = IntegerField()
    duration = DoubleField()
    added_at = DoubleField()
    folder = PathField(index=True)
    sort_name = TextField(index=True)
    sort_artist = TextField(index=True)
    order_name = TextField()
    order_artist = TextField()
    first_date = TextField()  # that of the original release, if this is a reissue
    first_year = IntegerField(index=True)
    tags = TextField()  # the fields that its songs share, as JSON
    search_name = TextField()
    search_text = TextField()
    kind = TextField(index=True)  # that of all its songs, or `music` if they differ
    audience = BigIntegerField()  # whoever has one of its songs
    listed = TextField()  # each value of its songs' listed fields, as JSON: name, key and audience

    class Meta:
        table_name = "album"


class AlbumCreditRow(Table):
    """The role is `album_artist`, or any that someone has on one of its songs."""

    album = ForeignKeyField(AlbumRow, on_delete="CASCADE", index=False, backref="+")
    artist_id = BigIntegerField(index=True)
    role = TextField()

    class Meta:
        table_name = "album_credit"
        primary_key = CompositeKey("album", "artist_id", "role")


class ArtistRow(_Searched):
    id = BigIntegerField(primary_key=True)
    name = TextField()
    sort_name = TextField(index=True)
    sort_as = TextField()  # as it is tagged
    order_name = TextField()
    search_name = TextField()
    search_text = TextField()
    class_key = BigIntegerField()  # see `artist_classes.py`

    class Meta:
        table_name = "artist"
        indexes = ((("class_key", "id"), False),)


class PictureRow(Table):
    """An artist's picture, once for each of their albums that lies below it. The first counts."""

    artist_id = BigIntegerField()
    place = IntegerField()
    cover = TextField(index=True)
    album_id = IntegerField()

    class Meta:
        table_name = "artist_picture"
        primary_key = CompositeKey("artist_id", "place")


class ScopeRow(Table):
    """Limits that some user has. `scopes.py` keeps what they let through."""

    key = BigIntegerField(primary_key=True)
    bit = BigIntegerField()
    limits = TextField()  # as JSON

    class Meta:
        table_name = "scope"


class SeenAlbumRow(AlbumRow):
    """An album as it is with only the songs of one scope."""

    number = AutoField()  # for the search index
    id = BigIntegerField()
    scope = BigIntegerField()

    class Meta:
        table_name = "seen_album"
        indexes = ((("scope", "id"), True), (("id",), False))


class SeenAlbumCreditRow(Table):
    scope = BigIntegerField()
    album_id = BigIntegerField()
    artist_id = BigIntegerField()
    role = TextField()

    class Meta:
        table_name = "seen_album_credit"
        primary_key = CompositeKey("album_id", "scope", "artist_id", "role")
        indexes = ((("scope", "artist_id", "role", "album_id"), False),)


class _Lyrics(Table):
    lyric = TextField()
    tlyric = TextField()
    rlyric = TextField()
    lxlyric = TextField()


class CopyLyricsRow(_Lyrics):
    copy = ForeignKeyField(CopyRow, on_delete="CASCADE", primary_key=True, backref="+")

    class Meta:
        table_name = "copy_lyrics"


class EditedLyricsRow(_Lyrics):
    song = ForeignKeyField(SongRow, on_delete="CASCADE", primary_key=True, backref="+")

    class Meta:
        table_name = "song_lyrics"


class UserRow(Table):
    """Give a foreign key to its `id` `on_delete="CASCADE"`, and the rows go with their user."""

    id = IntegerField(primary_key=True)
    name = TextField()
    role = TextField()
    permissions = TextField(default="")  # separated by spaces
    limits = TextField(default="{}")  # as JSON

    class Meta:
        table_name = "users"

    @classmethod
    def create_first(cls, name: str = "admin") -> None:
        if not cls.select().exists():
            cls.create(id=Counter.advance("user ids"), name=name, role="administrator")


class AudienceRow(Table):
    """One of a set of users. A song stays kept even if nobody is left in its set."""

    user = ForeignKeyField(UserRow, on_delete="CASCADE", index=False, backref="+")
    key = BigIntegerField(index=True)

    class Meta:
        table_name = "audience"
        primary_key = CompositeKey("user", "key")


class CountRow(Table):
    """How many songs, albums or files of one class have one value. `counting.py` keeps it."""

    subject = TextField()
    facet = TextField()  # a listed field, `credits`, `years`, `letters` and so on; blank for all
    key = TextField()
    value = TextField()
    audience = BigIntegerField()
    seen_by = BigIntegerField()
    type = TextField()
    kind = TextField()
    has_cover = BooleanField()
    amount = BigIntegerField()

    class Meta:
        table_name = "stored_count"
        primary_key = CompositeKey(
            *"subject facet key value audience seen_by type kind has_cover".split()
        )

    @classmethod
    def create_table(cls, *args: Any, **options: Any) -> None:
        cls._meta.without_rowid = on_sqlite()
        super().create_table(*args, **options)


CountRow.add_index(CountRow.amount, where=SQL("amount = 0"))


class MarkRow(Table):
    user = ForeignKeyField(UserRow, on_delete="CASCADE", index=False, backref="+")
    kind = TextField()
    item = BigIntegerField()
    name = TextField()
    starred_at = DoubleField(null=True)
    star_order = BigIntegerField()
    rating = IntegerField()
    rated_at = DoubleField(null=True)
    play_count = IntegerField()
    played_at = DoubleField(null=True)
    position_ms = BigIntegerField(null=True)
    comment = TextField()
    bookmarked_at = DoubleField(null=True)
    bookmark_changed_at = DoubleField(null=True)

    class Meta:
        table_name = "mark"
        primary_key = CompositeKey("user", "kind", "item")
        indexes = ((("item", "kind"), False),)


STARRED = "star_order > 0"
MarkRow.add_index(MarkRow.user, MarkRow.kind, MarkRow.star_order, where=SQL(STARRED))
LOW_RATING = "rating IN (1, 2)"
MarkRow.add_index(
    MarkRow.user, MarkRow.kind, MarkRow.item, MarkRow.rating, name="mark_low", where=SQL(LOW_RATING)
)


class PlayRow(Table):
    id = AutoField()
    user = ForeignKeyField(UserRow, on_delete="CASCADE", index=False, backref="+")
    song = ForeignKeyField(SongRow, on_delete="CASCADE", backref="+")
    kind = TextField()
    played_at = DoubleField()
    client = TextField()
    context_type = TextField()
    context_key = TextField()
    times = IntegerField()

    class Meta:
        table_name = "play"
        indexes = (
            (("user", "played_at"), False),
            (("user", "context_type", "context_key"), False),
        )


class QueueRow(Table):
    user = ForeignKeyField(UserRow, on_delete="CASCADE", primary_key=True, backref="+")
    song_ids = TextField()  # separated by spaces
    current = IntegerField()
    position_ms = BigIntegerField()
    changed_by = TextField()
    changed_at = DoubleField()

    class Meta:
        table_name = "play_queue"


class RevisionRow(Table):
    """A token that changes with the songs, or with one user's marks. See `revisions.py`."""

    id = IntegerField(primary_key=True)
    token = BigIntegerField()

    class Meta:
        table_name = "revision"


TABLES: list[type[Table]] = [
    *(RevisionRow, ScopeRow, SeenAlbumRow, SeenAlbumCreditRow),
    *(SongRow, CopyRow, AliasRow, TagRow, CreditRow, AlbumRow, AlbumCreditRow, ArtistRow),
    *(
        AlbumAliasRow,
        DivisionRow,
        FormerAlbumRow,
        PictureRow,
        SortNameRow,
        CopyLyricsRow,
        EditedLyricsRow,
        UserRow,
        MarkRow,
        PlayRow,
        QueueRow,
        CountRow,
        AudienceRow,
    ),
]
