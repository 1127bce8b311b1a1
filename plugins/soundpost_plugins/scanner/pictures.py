"""Reading folders' pictures, and limiting how many pictures a scan has in memory."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from soundpost import display_path
from soundpost_plugins.scanner.importer import Visit
from soundpost_plugins.scanner.walk import File

LARGEST_PICTURE = 32 * 2**20
READ_AHEAD_BYTES = 32 * 2**20
USUAL_GROUP_BYTES = READ_AHEAD_BYTES // 4  # so that each tag worker can have a group of files


class PictureBudget:
    """Holds reading back while the pictures that wait to be stored may be large."""

    def __init__(self) -> None:
        self._reserved = 0
        self._released = asyncio.Event()
        self._expected = USUAL_GROUP_BYTES

    def estimate(self, files: Iterable[File]) -> int:
        return min(sum(file.size for file in files), self._expected)

    def observe(self, size: int) -> None:
        """After files with large pictures, expect more. Parsing one takes several copies."""
        self._expected = max(USUAL_GROUP_BYTES, 4 * size)

    async def reserve(self, size: int) -> None:
        while self._reserved and self._reserved + size > READ_AHEAD_BYTES:
            self._released.clear()
            await self._released.wait()
        self._reserved += size

    def release(self, size: int) -> None:
        self._reserved -= size
        self._released.set()


def read_pictures(visits: list[Visit]) -> list[tuple[Visit, str]]:
    """Give each visit its folder's pictures, and return what went wrong."""
    problems = []
    for visit in visits:
        for directory, file in visit.folder.covers.items():
            try:
                if file.size <= LARGEST_PICTURE:
                    visit.pictures[directory] = Path(file.path).read_bytes()
            except OSError as error:
                problems.append((visit, f"Cannot read {display_path(file.path)}: {error.strerror}"))
    return problems
