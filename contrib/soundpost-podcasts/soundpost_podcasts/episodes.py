"""A feed's episodes, as songs. Everything here runs inside a store transaction."""

import hashlib
import json
import time
from collections import Counter
from typing import Any

from peewee import chunked, fn

from soundpost import Context, NewRemoteSong, library, raw_rows
from soundpost.library import Criterion, Viewer, Where, Writer
from soundpost_plugins.playlists.api import PLAYLISTS
from soundpost_podcasts.feeds import Feed, Item, web_url
from soundpost_podcasts.tables import EpisodeRow, FeedRow, RemovedRow, SubscriptionRow

CHOSEN = Where("starred_at", "is_set") | Where("position_ms", "is_set")
NEWEST_FIRST = (EpisodeRow.rank.desc(), EpisodeRow.key)
_FROM_ITEM = ("url", "description", "published_at", "chapters", "chapters_url")


def digest(*texts: str) -> str:
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:32]


def take_in(source: str, row: FeedRow, feed: Feed, writer: Writer) -> None:
    """Add the episodes that someone keeps, and update those that are there."""
    for name in ("title", "author", "description", "address", "etag", "modified"):
        setattr(row, name, getattr(feed, name))
    row.save()
    stored = EpisodeRow.select(EpisodeRow.key, EpisodeRow.rank).where(EpisodeRow.feed == row.id)
    ranks, keep, now = dict(raw_rows(stored)), _most_kept(row.id), time.time()
    items = {digest(row.url, item.guid): item for item in feed.episodes if web_url(item.url)}
    wanted = {key: items[key] for n, key in enumerate(items) if n < keep or key in ranks}
    copies = [_song(source, key, feed, item, row.key) for key, item in wanted.items()]
    for copy in (copy for copy in copies if copy["dedup_key"] in ranks):
        copy.pop("duration", None)  # by now it may have been measured
    ids = writer.upsert(copies)
    for part in chunked(wanted, 500):
        EpisodeRow.delete().where(EpisodeRow.key.in_(part)).execute()
    EpisodeRow.insert_rows(
        ["key", "feed_id", "song_id", "rank", *_FROM_ITEM],
        (
            (key, row.id, id, _rank(item, n, now), *_columns(item))
            for n, (id, (key, item)) in enumerate(zip(ids, wanted.items(), strict=True))
        ),
    )


def _columns(item: Item) -> tuple[object, ...]:
    chapters = json.dumps([(each.start, each.title) for each in item.chapters])
    return item.url, item.description, item.published_at, chapters, web_url(item.chapters_url)


def _rank(item: Item, place: int, now: float) -> float:
    """One without a date comes after those with one, as it does in the parsed feed."""
    return (item.published_at or now - 2**32) - place / 10**4


def _song(source: str, key: str, feed: Feed, item: Item, folder: str) -> dict[str, Any]:
    day = time.strftime("%Y-%m-%d", time.gmtime(item.published_at)) if item.published_at else None
    song = NewRemoteSong(
        plugin_entry_path=source,
        dedup_key=key,
        source_data=json.dumps({"episode": key}),
        title=item.title,
        artist=feed.author or feed.title,
        album=feed.title,
        duration=item.duration,
        cover_url=web_url(feed.cover_url),
        fields={"kind": "episode", "date": day, "source_folder": folder},
    )
    # Pinned, it is never healed with a song of the same name.
    return song.columns() | {"explicit": "explicit" if item.explicit else "", "pinned": True}


def _most_kept(feed_id: int) -> int:
    most = SubscriptionRow.select(fn.MAX(SubscriptionRow.keep))
    return most.where(SubscriptionRow.feed == feed_id).scalar() or 0


def keep_private(feed_id: int) -> None:
    """Episodes exist for subscribers. One who has left keeps those that they had chosen."""
    subscribers = SubscriptionRow.select(SubscriptionRow.user)
    users = {id for (id,) in raw_rows(subscribers.where(SubscriptionRow.feed == feed_id))}
    songs = EpisodeRow.select(EpisodeRow.song).where(EpisodeRow.feed == feed_id)
    audiences = {id: set(users) for (id,) in raw_rows(songs)}
    before = library.kept_for(audiences)
    for user_id in set[int]().union(*before.values()) - users:
        had = [id for id in before if user_id in before[id]]
        for (id,) in library.songs(Viewer(user_id)).where(CHOSEN).rows_among("id", had, ["id"]):
            audiences[id].add(user_id)
    library.keep_for(audiences)


def drop_old(ctx: Context[Any], feed_id: int, writer: Writer) -> None:
    """Their songs are only hidden, so that one which comes back is still marked as played."""
    keep_private(feed_id)
    rows = EpisodeRow.select(EpisodeRow.song).where(EpisodeRow.feed == feed_id)
    ids, keep = [id for (id,) in raw_rows(rows.order_by(*NEWEST_FIRST))], _most_kept(feed_id)
    old = set(ids[keep:]) - set(ids[:keep])
    tests: list[tuple[Viewer, Criterion]] = [(Viewer(user.id), CHOSEN) for user in ctx.users.all()]
    if playlists := ctx.services.find(PLAYLISTS):
        tests.append((library.OWNER, playlists.songs_listed()))
    for viewer, test in tests:
        old -= {id for (id,) in library.songs(viewer).where(test).rows_among("id", old, ["id"])}
    own = library.copies().where(Where("plugin", "is", ctx.name))
    writer.update_copies(
        {id: {"missing": True} for (id,) in own.rows_among("song_id", old, ["id"])}
    )
    for part in chunked(old, 500):
        EpisodeRow.delete().where(EpisodeRow.feed == feed_id, EpisodeRow.song.in_(part)).execute()
    if not keep and not rows.exists():
        FeedRow.discard(feed_id)


def listed(viewer: Viewer, feed_id: int | None = None) -> list[tuple[str, int, int]]:
    """The key, feed and song of the episodes that a user keeps or has chosen, the newest first."""
    subscribed = (SubscriptionRow.feed == EpisodeRow.feed) & (
        SubscriptionRow.user == viewer.user_id
    )
    query = EpisodeRow.select(
        EpisodeRow.key, EpisodeRow.feed, EpisodeRow.song, SubscriptionRow.keep
    )
    query = query.join(SubscriptionRow, on=subscribed).order_by(*NEWEST_FIRST)
    rows = raw_rows(query if feed_id is None else query.where(EpisodeRow.feed == feed_id))
    marks = library.songs(viewer).rows_among(
        "id", (row[2] for row in rows), ["id", "starred_at", "position_ms"]
    )
    is_chosen = {id: star is not None or position is not None for id, star, position in marks}
    removed = set(
        raw_rows(RemovedRow.select(RemovedRow.key).where(RemovedRow.user == viewer.user_id))
    )
    found, counts = [], Counter[int]()
    for key, feed, song, keep in rows:
        counts[feed] += 1
        if (
            song in is_chosen
            and (counts[feed] <= keep or is_chosen[song])
            and (key,) not in removed
        ):
            found.append((key, feed, song))
    return found
