"""Checking images. Pillow is imported on first use, as it slows every start."""

import ctypes
import io
import sys
from contextlib import suppress

from soundpost import Invalid, TooLarge
from soundpost_plugins.covers.formats import EXTENSIONS, LARGEST_IMAGE, MOST_PIXELS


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
