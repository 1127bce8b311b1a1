"""Covers that are known by their address. Each is fetched once, and then stored like any other."""

from soundpost import (
    Context,
    Invalid,
    NotFound,
    Song,
    SourceError,
    TooLarge,
    library,
)
from soundpost_plugins.covers.folder import CoverFolder
from soundpost_plugins.covers.formats import LARGEST_IMAGE
from soundpost_plugins.covers.settings import CoverSettings


async def fetch_cover(ctx: Context[CoverSettings], folder: CoverFolder, song: Song) -> str:
    """Return the stored image's name."""

    def save() -> str:
        name = folder.save(image)
        if [now.cover_url for now in library.songs().load([song.id])] == [song.cover_url]:
            with library.Writer() as writer:
                writer.keep_fetched_cover(song.id, name)
        return name

    plugin = await ctx.songs.plugin_behind(song, "cover_url")
    try:
        image = await ctx.network.read(song.cover_url, largest=LARGEST_IMAGE, plugin=plugin)
        return await ctx.store.write(save)
    except (SourceError, Invalid, TooLarge) as error:
        kind = NotFound if isinstance(error, NotFound) else SourceError
        raise kind(f"The cover cannot be fetched: {error}") from None
