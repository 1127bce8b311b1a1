"""An episode's chapters: in the feed as Podlove's, or in a Podcasting 2.0 file that it names."""

import json
from typing import Any

from soundpost import Context, SourceError, open_url, raw_rows, read_json
from soundpost_plugins.books.api import Chapter
from soundpost_podcasts.feeds import with_login
from soundpost_podcasts.tables import EpisodeRow, FeedRow

LARGEST_FILE = 2 * 2**20


async def of(ctx: Context[Any], song_id: int) -> list[Chapter] | None:
    found = EpisodeRow.select(EpisodeRow.chapters, EpisodeRow.chapters_url, FeedRow.address)
    query = found.join(FeedRow).where(EpisodeRow.song == song_id)
    for inline, url, address in await ctx.store.read(lambda: raw_rows(query)):
        if pairs := json.loads(inline):
            return [Chapter(title=title, start=start) for start, title in pairs]
        if url:
            async with open_url(ctx.http, with_login(url, address)) as reply:
                return _in_file(await read_json(reply, LARGEST_FILE))
    return None


def _in_file(content: Any) -> list[Chapter]:
    """An entry whose `toc` is false only changes the picture."""
    if not (isinstance(content, dict) and isinstance(entries := content.get("chapters"), list)):
        raise SourceError("The episode's chapters file has no list of chapters")
    return [
        Chapter(title=str(each.get("title") or ""), start=each["startTime"])
        for each in entries
        if isinstance(each, dict) and each.get("toc") is not False
        if isinstance(each.get("startTime"), int | float) and 0 <= each["startTime"] < 10**7
    ]
