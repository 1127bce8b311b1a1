import asyncio
import io
import os
import re
import signal
from contextlib import suppress
from pathlib import Path

import pytest
from mutagen import id3
from PIL import Image, ImageChops, ImageOps, ImageStat

from plugins.scanner.support import add_id3, picture, write
from soundpost.testing import make_audio, until
from soundpost_plugins.covers.worker import thumbnail

pytestmark = pytest.mark.unforked  # a fork shares its memory
needs_proc = pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs /proc")


def megabytes(pid, name):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(rf"{name}:\s*(\d+)", status)[1]) * 1024 / 10**6


def scalers(pid):
    """The processes that scale covers for a server."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_child = (folder / "stat").read_text().rpartition(")")[2].split()[1] == str(pid)
            if is_child and b"covers.worker" in (folder / "cmdline").read_bytes():
                found.append(int(folder.name))
    return found


@needs_proc
async def test_huge_pictures_are_scaled_in_turn_and_the_memory_is_given_back(cli, music):
    make_audio(music / "a.mp3")
    write(music / "cover.png", picture("red", "PNG", (8000, 8000)))
    server = await cli.serve(music)
    await server.prints("Scan completed")
    before = megabytes(server.pid, "VmRSS")
    for scaled in await asyncio.gather(
        *(server.call("GET /songs/1/cover", w=w) for w in (100, 99))
    ):
        assert Image.open(io.BytesIO(scaled)).width <= 100
    [scaler] = scalers(server.pid)
    assert megabytes(scaler, "VmHWM") < 256 + 50  # one picture's pixels, and Python with Pillow
    assert megabytes(server.pid, "VmHWM") < before + 20
    await until(lambda: not scalers(server.pid), timeout=60)


@needs_proc
async def test_a_cover_is_sent_whole_if_its_scaling_dies_and_the_next_is_scaled(serve_music, music):
    make_audio(music / "a.mp3")
    write(music / "cover.png", picture("red", "PNG", (300, 300)))
    server, others = await serve_music(), scalers(os.getpid())

    async def width(wanted):
        return Image.open(io.BytesIO(await server.call("GET /songs/1/cover", w=wanted))).width

    assert await width(10) == 10
    [scaler] = set(scalers(os.getpid())).difference(others)
    os.kill(scaler, signal.SIGSTOP)
    both = asyncio.gather(width(20), width(20))
    await until(server.plugin("covers").covers._scaler._waiting.qsize)
    os.kill(scaler, signal.SIGKILL)
    assert sorted(await both) == [20, 300]


@needs_proc
async def test_a_browser_does_not_keep_a_whole_cover_as_its_thumbnail(serve_music, music):
    make_audio(music / "a.mp3")
    write(music / "cover.png", picture("red", "PNG", (300, 300)))
    server, others = await serve_music(), scalers(os.getpid())

    async def get(width, etag='"none"'):
        address = f"/api/v1/songs/1/cover?v=1&w={width}"
        async with server.client.get(address, headers={"If-None-Match": etag}) as response:
            assert response.status == 200
            return Image.open(io.BytesIO(await response.read())).width, response.headers

    await get(10)
    [scaler] = set(scalers(os.getpid())).difference(others)
    os.kill(scaler, signal.SIGKILL)
    width, headers = await get(20)
    assert (width, headers["Cache-Control"]) == (300, "private, no-cache")
    width, headers = await get(20, headers["ETag"])
    assert (width, headers["Cache-Control"]) == (20, "private, max-age=604800")


@needs_proc
async def test_a_scan_holds_only_a_few_large_pictures_at_once(cli, music):
    for n in range(16):
        image = picture() + bytes([n]) * 10 * 2**20
        add_id3(make_audio(music / f"{n}.mp3"), id3.APIC(data=image))
    server = await cli.serve(music)
    await server.prints("Scan completed")
    assert len(list(cli.data_dir.glob("covers/??/??/*"))) == 16
    assert megabytes(server.pid, "VmHWM") < megabytes(server.pid, "VmRSS") + 100


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "L"])
def test_strips_join_up_to_the_picture_on_white_and_the_right_way_up(tmp_path, mode):
    ramps = Image.linear_gradient("L"), Image.radial_gradient("L")
    image = Image.merge("RGBA", [*ramps, *ramps]).resize((1203, 701)).convert(mode)
    (exif := Image.Exif())[0x0112] = 6
    image.save(path := tmp_path / "a.png", exif=exif)
    upright = ImageOps.exif_transpose(Image.open(path)).convert("RGBA")
    whole = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")
    scaled = Image.open(io.BytesIO(thumbnail(path, 100)))
    assert scaled.width == 100 and abs(scaled.height - 172) <= 1
    assert max(ImageStat.Stat(ImageChops.difference(scaled, whole.resize(scaled.size))).mean) < 3


def test_a_picture_that_would_take_too_much_to_decode_is_not_scaled(tmp_path):
    Image.new("RGB", (4100, 4000)).save(path := tmp_path / "a.webp", lossless=True, method=0)
    assert thumbnail(path, 100) is None
