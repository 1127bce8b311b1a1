"""Checking and scaling images. Pillow is imported on first use, as it slows every start."""

import ctypes
import io
import sys
import threading
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from soundpost import Invalid, TooLarge

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

LARGEST_IMAGE = 32 * 2**20
MOST_PIXELS = 64_000_000
MOST_DECODING_BYTES = 4 * MOST_PIXELS
SMALL_DECODING_BYTES = 16 * 2**20
LONGEST_SIDE = 2**16
LARGEST_FACTOR = 64
STRIP_PIXELS = 250_000
# Raster formats only: an SVG could carry a script.
EXTENSIONS = {"JPEG": "jpg", "PNG": "png", "GIF": "gif", "WEBP": "webp", "BMP": "bmp"}
CONTENT_TYPES = {extension: f"image/{name.lower()}" for name, extension in EXTENSIONS.items()}
_decoding_large = threading.Lock()


def return_freed_memory() -> None:
    """Left to itself, glibc keeps freed blocks of up to 32 MiB, in each thread that had one."""
    trim_threshold, mmap_threshold = -1, -3
    if sys.platform == "linux":
        with suppress(AttributeError):  # musl has no such function, and no need of it
            ctypes.CDLL(None).mallopt(mmap_threshold, 2 * 2**20)
            ctypes.CDLL(None).mallopt(trim_threshold, 4 * 2**20)


def extension_of(image: bytes) -> str:
    """Name an image's format by its content, or refuse it."""
    from PIL import Image

    if len(image) > LARGEST_IMAGE:
        raise TooLarge(f"A cover may be at most {LARGEST_IMAGE // 2**20} MiB")
    too_many_pixels = TooLarge(f"A cover may have at most {MOST_PIXELS // 10**6} million pixels")
    try:
        with Image.open(io.BytesIO(image), formats=list(EXTENSIONS)) as opened:
            if opened.width * opened.height > MOST_PIXELS:
                raise too_many_pixels
            return EXTENSIONS.get(opened.format or "", "jpg")  # a camera's JPEG opens as MPO
    except Image.DecompressionBombError:
        raise too_many_pixels from None
    except (OSError, ValueError):
        raise Invalid("A cover must be a JPEG, PNG, GIF, WebP or BMP image") from None


def thumbnail(original: Path, width: int) -> bytes | None:
    """Scale an image down to a JPEG. None if it cannot be decoded, or only in too much memory."""
    from PIL import Image, ImageOps

    try:
        with Image.open(original, formats=list(EXTENSIONS)) as opened:
            needed = _prepare_decoding(opened, width)
            if needed > MOST_DECODING_BYTES or max(opened.size) > LONGEST_SIDE:
                return None
            with _decoding_large if needed > SMALL_DECODING_BYTES else nullcontext():
                image = _reduced(opened, width)
                opened.close()  # frees its pixels before the next one's turn
        ImageOps.exif_transpose(image, in_place=True)
    except (OSError, ValueError, SyntaxError):
        return None
    image.thumbnail((width, width * 4), Image.Resampling.LANCZOS)
    image.save(encoded := io.BytesIO(), "JPEG", quality=85, comment=b"")
    return encoded.getvalue()


def _prepare_decoding(image: "Picture", width: int) -> int:
    """Have a JPEG scaled as it is decoded, and return the bytes that decoding will take."""
    # A progressive JPEG is held whole all the same, and WebP is decoded through three more copies.
    extra = 12 if image.format == "WEBP" else 0
    if image.info.get("progressive"):
        extra = 2 * len(image.getbands())
    whole = extra * image.width * image.height
    image.draft("RGB", (width, width))
    return whole + 4 * image.width * image.height


def _reduced(image: "Picture", width: int) -> "Picture":
    """Shrink it onto white by a whole factor, in strips so that it is never copied whole."""
    from PIL import Image

    factor = max(1, min(image.size) * 2 // (3 * width), max(image.size) // (4 * width))
    factor = min(factor, LARGEST_FACTOR)  # a strip is at least this many rows
    if image.mode == "RGB" and "transparency" not in image.info:  # nothing shows through
        return image.reduce(factor)
    rows = factor * max(1, STRIP_PIXELS // (factor * image.width))
    reduced = Image.new("RGB", (-(-image.width // factor), -(-image.height // factor)), "white")
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        strip = strip.convert("RGBA").reduce(factor)
        reduced.paste(strip, (0, top // factor), mask=strip)
    reduced.info = image.info  # which says how to turn it
    return reduced
