from peewee import (
    AutoField,
    BooleanField,
    CompositeKey,
    DoubleField,
    ForeignKeyField,
    IntegerField,
    TextField,
)

from soundpost import PathField, SongRow, Table, UserRow
from soundpost_plugins.playlists.api import FAVORITES, RADIO_FAVORITES

BUILT_IN = (FAVORITES, RADIO_FAVORITES)


class PlaylistRow(Table):
    """The built-in playlists and those that scans make have no `user`, and so outlive them all."""

    id = IntegerField(primary_key=True)
    user = ForeignKeyField(UserRow, null=True, on_delete="CASCADE", index=False, backref="+")
    type = TextField()
    name = TextField(index=True)
    description = TextField(default="")
    search_text = TextField(default="")
    cover = TextField(default="")
    cover_url = TextField(default="")
    auto_created = BooleanField(default=False)
    public = BooleanField(default=False)
    position = IntegerField(index=True)  # for those who have not moved it
    created_at = DoubleField()
    updated_at = DoubleField()
    rules = TextField(null=True)  # of a smart playlist, as JSON. Such a one has no entries.
    navidrome_id = TextField(null=True)  # by which rules from there name it

    user_id: int | None

    class Meta:
        table_name = "playlists_playlist"
        indexes = ((("user", "name"), True),)


class ContributorRow(Table):
    """Someone who may add to another's playlist."""

    playlist = ForeignKeyField(PlaylistRow, on_delete="CASCADE", index=False, backref="+")
    user = ForeignKeyField(UserRow, on_delete="CASCADE", backref="+")

    class Meta:
        table_name = "playlists_contributor"
        primary_key = CompositeKey("playlist", "user")


class PreferenceRow(Table):
    """How one user has arranged a playlist, which need not be their own."""

    user = ForeignKeyField(UserRow, on_delete="CASCADE", index=False, backref="+")
    playlist = ForeignKeyField(PlaylistRow, on_delete="CASCADE", backref="+")
    hidden = BooleanField()
    position = IntegerField(null=True)
    sort_by = TextField()
    sort_order = TextField()
    pinned_at = DoubleField(null=True)
    last_played_at = DoubleField(null=True)
    updated_at = DoubleField(null=True)  # of a built-in one, whose songs are this user's

    class Meta:
        table_name = "playlists_preference"
        primary_key = CompositeKey("user", "playlist")


class EntryRow(Table):
    """Positions rise within a playlist, and may have gaps. The built-in playlists have no rows."""

    playlist = ForeignKeyField(PlaylistRow, on_delete="CASCADE", index=False)
    song = ForeignKeyField(SongRow, on_delete="CASCADE", backref="+")
    position = IntegerField()
    added_at = DoubleField()
    copy_id = IntegerField(null=True)  # the one that the playlist's file or folder names
    added_by = IntegerField(null=True)  # a contributor, who may take it out again

    class Meta:
        table_name = "playlists_entry"
        primary_key = CompositeKey("playlist", "position", "song")  # lists read only this index


class OriginRow(Table):
    """A file or a folder. It outlives a deleted playlist, so that no scan makes that again.

    A file that is only awaited has the path that it had on another server.
    """

    id = AutoField()
    kind = TextField()
    path = PathField()
    playlist = ForeignKeyField(PlaylistRow, null=True, on_delete="SET NULL")
    given_name = TextField(default="")  # blank until it has had a playlist
    offered = TextField(default="[]")  # its copies when last read, to tell the owner's edits by
    signature = TextField(default="")
    lines = TextField(default="[]")
    warning = TextField(default="")
    said = TextField(null=True)  # the playlist's columns as an `.nsp` file last gave them, as JSON

    class Meta:
        table_name = "playlists_origin"
        indexes = ((("kind", "path"), True),)


class StampRow(Table):
    """How the library stood when the origins of one kind were last compared with it."""

    kind = TextField(primary_key=True)
    stamp = TextField()

    class Meta:
        table_name = "playlists_stamp"
