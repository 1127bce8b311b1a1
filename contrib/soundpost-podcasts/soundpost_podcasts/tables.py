"""A feed is read once, however many users subscribe to it."""

from peewee import AutoField, CompositeKey, DoubleField, ForeignKeyField, IntegerField, TextField

from soundpost import SongRow, Table, UserRow


class FeedRow(Table):
    id = AutoField()
    key = TextField(unique=True)  # a digest of `url`, which can be too long for an index
    url = TextField()  # as it was subscribed to
    address = TextField()  # where it is now
    title = TextField()
    author = TextField(default="")
    description = TextField(default="")
    etag = TextField(default="")
    modified = TextField(default="")
    error = TextField(default="")
    checked_at = DoubleField(default=0)
    rests_until = DoubleField(default=0)  # as its server asked

    class Meta:
        table_name = "podcasts_feed"


class EpisodeRow(Table):
    key = TextField(primary_key=True)
    feed = ForeignKeyField(FeedRow, on_delete="CASCADE", backref="+")
    song = ForeignKeyField(SongRow, on_delete="CASCADE", backref="+")
    url = TextField()  # kept out of the song, since a paid feed's is a secret
    description = TextField()
    chapters = TextField(default="[]")  # JSON pairs of a start and a title
    chapters_url = TextField(default="")
    published_at = DoubleField()
    rank = DoubleField()  # the higher, the newer, even without dates

    class Meta:
        table_name = "podcasts_episode"


class SubscriptionRow(Table):
    user = ForeignKeyField(UserRow, on_delete="CASCADE", backref="+")
    feed = ForeignKeyField(FeedRow, on_delete="CASCADE", backref="+")
    keep = IntegerField()

    class Meta:
        table_name = "podcasts_subscription"
        primary_key = CompositeKey("user", "feed")


class RemovedRow(Table):
    """An episode that a user does not want to see."""

    user = ForeignKeyField(UserRow, on_delete="CASCADE", backref="+")
    key = TextField()

    class Meta:
        table_name = "podcasts_removed"
        primary_key = CompositeKey("user", "key")
