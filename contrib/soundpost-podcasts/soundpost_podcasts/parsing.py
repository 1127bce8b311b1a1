"""Turns a feed into JSON. It runs as a program, so that no feed can hold up the server.

Its input is the feed's address on one line, and then the feed.
"""

import html
import io
import json
import logging
import re
import sys
from html.parser import HTMLParser
from typing import Any

import podcastparser

LONGEST_NAME, LONGEST_DESCRIPTION = 1000, 10_000
LONGEST_DURATION, LATEST = 10**7, 32_503_680_000  # the year 3000
MOST_CHAPTERS = 1000
BREAKS = {"br": "\n", "li": "\n• ", "tr": "\n"} | dict.fromkeys(
    "p div ul ol blockquote h1 h2 h3 h4 h5 h6".split(), "\n\n"
)

# The parser knows Podcasting 2.0 only by an early address, which few feeds use.
podcastparser.Namespace.NAMESPACES["https://podcastindex.org/namespace/1.0"] = "index"
_CHAPTERS_FILE = podcastparser.EpisodeAttrFromUrl("chapters_json_url")
podcastparser.MAPPING["rss/channel/item/index:chapters"] = _CHAPTERS_FILE


class _Text(HTMLParser):
    """Keeps paragraphs, and where each link leads."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._link, self._is_code = "", False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_code = tag in ("script", "style")
        self.parts.append(BREAKS.get(tag, ""))
        if tag == "a":
            self._link = dict(attrs).get("href") or ""

    def handle_endtag(self, tag: str) -> None:
        self._is_code = False
        if tag == "a" and self._link.startswith("http") and "://" not in self.parts[-1]:
            self.parts.append(f" ({self._link})")
        elif BREAKS.get(tag) == "\n\n":
            self.parts.append("\n\n")

    def handle_data(self, data: str) -> None:
        if not self._is_code:
            self.parts.append(re.sub(r"\s+", " ", data))


def as_text(description: str) -> str:
    if podcastparser.is_html(description := description[: 10 * LONGEST_DESCRIPTION]):
        (parser := _Text()).feed(description)
        parser.close()
        description = "".join(parser.parts)
    else:
        description = html.unescape(description)
    lines = "\n".join(line.strip() for line in description.splitlines())
    return re.sub(r"\n{3,}", "\n\n", lines).strip()[:LONGEST_DESCRIPTION]


def _name(text: str) -> str:
    return html.unescape(text)[:LONGEST_NAME].strip()


def _audio(enclosures: list[dict[str, Any]]) -> str:
    """A video's sound will do, and so may a file of no stated type, but not a picture or a text."""
    kinds = ("audio/", "video/", "application/ogg", "application/octet-stream", "binary/")
    urls = (
        e["url"] for kind in kinds for e in enclosures if e["mime_type"].lower().startswith(kind)
    )
    return next(filter(None, urls), "")


def parse(url: str, content: bytes) -> dict[str, Any]:
    feed = podcastparser.parse(url, io.BytesIO(content.lstrip()))  # PHP lets blank lines slip out
    episodes: dict[str, dict[str, Any]] = {}
    # Without dates, a feed's own order is taken to be the newest first.
    newest_first = sorted(feed["episodes"], key=lambda each: -each["published"])
    for each in reversed(newest_first):
        if not (audio := _audio(each["enclosures"])):
            continue
        guid = each["guid"] or audio
        if guid in episodes and episodes[guid]["url"] != audio:  # one id or link for them all
            guid = audio
        episodes[guid] = {
            "guid": guid,
            "url": audio,
            "title": _name(each["title"]) or "Untitled",
            "description": as_text(each.get("description_html") or each["description"]),
            "published_at": each["published"] if 0 < each["published"] < LATEST else 0,
            "duration": each["total_time"] if 0 < each["total_time"] < LONGEST_DURATION else 0,
            "explicit": each.get("explicit", feed.get("explicit", False)),
            "chapters": [
                {"title": _name(chapter["title"]), "start": chapter["start"]}
                for chapter in each.get("chapters", [])[:MOST_CHAPTERS]
                if 0 <= chapter["start"] < LONGEST_DURATION
            ],
            "chapters_url": each.get("chapters_json_url", ""),
        }
    return {
        "title": _name(feed["title"]) or "Untitled",
        "author": _name(feed.get("itunes_author", "")),
        "description": as_text(feed.get("description", "")),
        "cover_url": feed.get("cover_url", ""),
        "new_url": feed.get("new_url", ""),
        "episodes": list(episodes.values())[::-1],
    }


if __name__ == "__main__":
    logging.disable()
    try:
        json.dump(
            parse(sys.stdin.buffer.readline().decode().strip(), sys.stdin.buffer.read()), sys.stdout
        )
    except podcastparser.FeedParseError as error:
        sys.exit(f"line {error.getLineNumber()}: {error.getMessage():.100}")
