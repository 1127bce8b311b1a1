import asyncio
import io
from hashlib import sha256

import pytest
from aiohttp.test_utils import make_mocked_request
from mutagen import id3
from PIL import Image

from plugins.scanner.support import add_id3, column, picture, write
from soundpost import Invalid, NotFound, TooLarge, hookspecs
from soundpost.testing import make_audio, until
from soundpost_plugins.covers.api import COVERS

IMAGE = picture("red", "PNG", (1200, 600))
NAME = f"{sha256(IMAGE).hexdigest()}.png"


def stored(server):
    folder = server.data_dir / "covers"
    return {str(each.relative_to(folder)) for each in folder.rglob("*") if each.is_file()}


@pytest.fixture
async def library(serve_music, music):
    """Two songs with one picture: embedded in one, and misnamed beside the other."""
    add_id3(make_audio(music / "A/a.mp3"), id3.APIC(mime="image/jpeg", data=IMAGE))
    make_audio(music / "B/b.mp3", seed=1)
    write(music / "B/cover.jpg", IMAGE)
    return await serve_music()


@pytest.fixture
async def address(library):
    return f"/api/v1/songs/{(await column(library, 'id'))['a.mp3']}/cover"


async def test_a_picture_is_stored_once_under_its_hash_and_true_type(library, address):
    assert stored(library) == {f"{NAME[:2]}/{NAME[2:4]}/{NAME}"}
    async with library.client.get(address) as response:
        assert (response.content_type, await response.read()) == ("image/png", IMAGE)


async def test_thumbnails_are_jpegs_of_at_most_1024_pixels(library, address):
    for width, size in ((100, (100, 50)), (5000, (1024, 512))):
        image = Image.open(io.BytesIO(await library.call(f"GET {address}", w=width)))
        assert (image.format, image.size) == ("JPEG", size)


async def test_thumbnails_asked_for_together_are_each_their_own_made_or_not(library, address):
    for widths in ([10, 20, 30], [40, 30, 20, 20, 10, 50]):
        images = await asyncio.gather(*(library.call(f"GET {address}", w=w) for w in widths))
        assert [Image.open(io.BytesIO(image)).width for image in images] == widths


async def test_an_etag_holds_for_one_width_of_one_picture(library, address, music):
    async def get(width, etag=""):
        headers = {"If-None-Match": etag}
        async with library.client.get(f"{address}?w={width}", headers=headers) as response:
            return response.status, response.headers["ETag"]

    _, etag = await get(100)
    assert (await get(100, etag))[0] == 304
    assert (await get(200, etag))[0] == 200
    add_id3(music / "A/a.mp3", id3.APIC(data=picture("blue")))
    await library.scan(reimport=True)
    assert (await get(100, etag))[0] == 200


async def test_a_picture_and_its_thumbnails_go_with_the_last_song(library, address):
    for _ in range(2):  # the second time, it is kept in memory
        await library.call(f"GET {address}", w=100)
    ids = await column(library, "id")
    await library.call(f"DELETE /songs/{ids['a.mp3']}", delete_files="true")
    await library.ctx.hooks.each(hookspecs.on_scan_finished, changed=True, playlist_files=[])
    assert len(stored(library)) == 2

    await library.call(f"DELETE /songs/{ids['b.mp3']}")
    assert await until(lambda: not stored(library))
    await library.ctx.hooks.each(hookspecs.on_scan_finished, changed=True, playlist_files=[])
    with pytest.raises(NotFound):
        await library.ctx.services.get(COVERS).respond(make_mocked_request("GET", "/"), NAME, 100)


async def test_missing_songs_keep_their_picture(library, music):
    (music / "A/a.mp3").unlink()
    (music / "B/b.mp3").unlink()
    assert (await library.scan())["cleaned_files"] == 2
    assert len(stored(library)) == 1


async def test_a_held_picture_outlives_its_songs_until_it_is_let_go(library, music):
    shelf = library.ctx.services.get(COVERS)
    await library.ctx.store.write(lambda: shelf.hold("playlist:7", NAME))
    make_audio(music / "A/a.mp3")
    (music / "B/cover.jpg").unlink()
    await library.scan()
    assert set((await column(library, "cover_url")).values()) == {""}
    assert len(stored(library)) == 1

    await library.ctx.store.write(lambda: shelf.hold("playlist:7", None))
    make_audio(music / "new.mp3")
    await library.scan()
    assert not stored(library)


async def test_a_reimport_restores_a_lost_picture(library, address):
    (library.data_dir / "covers" / stored(library).pop()).unlink()
    assert "reimport" in (await library.call(f"GET {address}", status=404))["error"]
    await library.scan(reimport=True)
    assert await library.call(f"GET {address}") == IMAGE


async def test_only_raster_images_of_a_sane_size_are_stored(server):
    shelf = server.ctx.services.get(COVERS)
    with pytest.raises(Invalid, match="JPEG"):
        await server.ctx.store.write(lambda: shelf.save(b"<svg></svg>"))
    with pytest.raises(TooLarge):
        await server.ctx.store.write(lambda: shelf.save(IMAGE + bytes(32 * 2**20)))
    assert not stored(server)
