"""For plugins that know the chapters of a book or an episode."""

from pathlib import Path

from attrs import frozen

from soundpost import Song, hookspec


@frozen(kw_only=True)
class Chapter:
    """It starts so many seconds into its file, and lasts until the next one does."""

    title: str
    start: float


@hookspec(deadline=20)
async def read_chapters(path: Path) -> list[Chapter] | None:
    """List the chapters that are marked in a file. The first answer counts."""


@hookspec(deadline=20)
async def published_chapters(song: Song) -> list[Chapter] | None:
    """List the chapters that were published beside an episode. They replace those in its audio."""
