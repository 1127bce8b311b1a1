"""Checking images. Pillow is imported on first use, as it slows every start."""

import io

from soundpost import Invalid, TooLarge
from soundpost_plugins.covers.formats import EXTENSIONS, LARGEST_IMAGE, MOST_PIXELS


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
