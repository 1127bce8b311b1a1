"""Reading the thumbnails that are already made. A grid of albums asks for many at once."""

import asyncio

from soundpost_plugins.covers.folder import CoverFolder

Wanted = tuple[str, int]  # an image's name, and a width


class StoredThumbnails:
    """Those that are wanted together are read together, since going to a thread costs the most."""

    def __init__(self, folder: CoverFolder) -> None:
        self._folder = folder
        self._turn = asyncio.Lock()
        self._wanted: set[Wanted] = set()
        self._reading: asyncio.Task[dict[Wanted, bytes]]

    async def find(self, name: str, width: int) -> bytes | None:
        if not self._wanted:
            self._reading = asyncio.create_task(self._read())
        self._wanted.add((name, width))
        return (await asyncio.shield(self._reading)).get((name, width))

    async def _read(self) -> dict[Wanted, bytes]:
        async with self._turn:
            wanted, self._wanted = self._wanted, set()
            return await asyncio.to_thread(self._folder.thumbnails, wanted)
