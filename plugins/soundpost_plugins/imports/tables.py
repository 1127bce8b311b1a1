"""What imports have done: to do nothing twice, and to undo the last one."""

from peewee import (
    AutoField,
    BigIntegerField,
    BooleanField,
    CompositeKey,
    DoubleField,
    ForeignKeyField,
    IntegerField,
    TextField,
)

from soundpost import SongRow, Table, UserRow


class RunRow(Table):
    """Until it `is_whole` it is being written or undone, or else is waiting to be taken back.

    Once its undo has begun, it is `by` nobody.
    """

    id = AutoField()
    by = ForeignKeyField(UserRow, null=True, on_delete="SET NULL", backref="+")
    origin = TextField()
    source = TextField()  # the same for each export of one library
    token = TextField()  # marks its plays, also through a backup. A restored run has none.
    at = DoubleField()
    is_whole = BooleanField(default=False)

    class Meta:
        table_name = "imports_run"


class StepRow(Table):
    """Something that a run took over, such as a playlist, with the facts as JSON."""

    id = AutoField()
    run = ForeignKeyField(RunRow, on_delete="CASCADE", backref="+")
    user = ForeignKeyField(UserRow, null=True, on_delete="CASCADE", backref="+")
    kind = TextField(index=True)
    key = TextField()
    facts = TextField()

    user_id: int | None

    class Meta:
        table_name = "imports_step"


class TakenRow(Table):
    """What was new in the marks that a run was offered, and as JSON what it changed for that.

    It has no unique key, so that merged songs keep all their rows.
    """

    id = AutoField()
    run = ForeignKeyField(RunRow, on_delete="CASCADE", backref="+")
    user = ForeignKeyField(UserRow, on_delete="CASCADE", index=False, backref="+")
    kind = TextField()
    song = ForeignKeyField(SongRow, null=True, on_delete="CASCADE", backref="+")
    item = BigIntegerField(null=True)  # an album or an artist
    starred = BooleanField()
    rating = IntegerField()
    plays = BigIntegerField()
    position_ms = BigIntegerField(null=True)
    changes = TextField()

    class Meta:
        table_name = "imports_taken"


class MatchRow(Table):
    """Which song a user's track became. None if that was deleted.

    While the song is only wanted, `track` has its clues as JSON, and `candidate` may be it.
    """

    user = ForeignKeyField(UserRow, on_delete="CASCADE", index=False, backref="+")
    digest = TextField()
    song = ForeignKeyField(SongRow, null=True, on_delete="SET NULL", backref="+")
    run_id = IntegerField(null=True)
    track = TextField(null=True)
    old_id = TextField(default="")
    candidate = ForeignKeyField(SongRow, null=True, on_delete="SET NULL", backref="+")
    refused = TextField(default="")  # the ids of candidates, separated by spaces
    sought = TextField(default="")  # as JSON, when each source last said that it lacks the song

    user_id: int
    song_id: int
    candidate_id: int | None

    class Meta:
        table_name = "imports_match"
        primary_key = CompositeKey("user", "digest")


class OldIdRow(Table):
    """An id that apps got from the other server."""

    key = TextField(primary_key=True)
    run_id = IntegerField(null=True)
    kind = TextField()
    song = ForeignKeyField(SongRow, null=True, on_delete="CASCADE", backref="+")
    item = BigIntegerField(null=True)

    class Meta:
        table_name = "imports_old_id"


TABLES = (RunRow, StepRow, TakenRow, MatchRow, OldIdRow)
