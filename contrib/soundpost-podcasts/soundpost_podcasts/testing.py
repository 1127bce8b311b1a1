"""A podcast's host on loopback, for tests."""

import hashlib
from email.utils import formatdate
from xml.sax.saxutils import escape

from aiohttp import web

from soundpost.testing import Origin, Server, audio_bytes, until

FIRST_DAY, DAY = 1_700_000_000, 86_400


class Show:
    """A feed at `url` that answers conditional requests. `statuses` are those that it has sent."""

    def __init__(self, origin: Origin, title: str, episodes: int = 0, path: str = "") -> None:
        self.origin, self.title, self.about = origin, title, ""
        self.items: list[str] = []
        self.statuses: list[int] = []
        self.url = origin.handle(path or f"/{title}.xml", self.answer)
        for _ in range(episodes):
            self.publish()

    def publish(self, tags: str = "", audio: bytes = b"") -> None:
        """Add an episode, a day after the last. `tags` are XML, and replace the usual ones."""
        number = len(self.items) + 1
        url = self.origin.serve(f"/{self.title}/{number}.mp3", audio or audio_bytes(seconds=3))
        self.items.insert(
            0,
            f"<item><title>{escape(self.title)} {number}</title><guid>{number}</guid>"
            f"<pubDate>{formatdate(FIRST_DAY + number * DAY)}</pubDate>"
            f'<enclosure url="{url}?token=paid" type="audio/mpeg" length="1"/>{tags}</item>',
        )

    async def answer(self, request: web.Request) -> web.Response:
        text = (
            '<rss version="2.0" xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"'
            ' xmlns:podcast="https://podcastindex.org/namespace/1.0"'
            ' xmlns:psc="http://podlove.org/simple-chapters"><channel>'
            f"<title>{escape(self.title)}</title>{self.about}{''.join(self.items)}</channel></rss>"
        )
        etag = f'"{hashlib.sha256(text.encode()).hexdigest()}"'
        self.statuses.append(status := 304 if request.headers.get("If-None-Match") == etag else 200)
        return web.Response(status=status, text=text, headers={"ETag": etag})


async def refreshed(server: Server) -> None:
    """Wait for any refresh that is under way, and then for a new one of the user's podcasts."""
    service = server.plugin("podcasts").service
    await until(lambda: not service.refresher.busy)
    await server.call("POST /podcasts/refresh", status=204)
    await until(lambda: not service.refresher.busy)
