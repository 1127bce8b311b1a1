"""The process that scales images. It imports no kernel, so that it starts in a moment."""

import io
import os
import pickle
import signal
import sys
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageOps

from soundpost_plugins.covers.formats import EXTENSIONS, MOST_PIXELS

MOST_DECODING_BYTES = 4 * MOST_PIXELS
LONGEST_SIDE = 2**16
LARGEST_FACTOR = 64
STRIP_PIXELS = 250_000


def main() -> None:
    """Answer each request with a length and a JPEG, which is empty if there can be none."""
    if sys.platform != "win32":
        os.nice(10)  # listeners come first
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # it ends in silence if the server is killed
    while True:
        try:
            original, width, target = pickle.load(sys.stdin.buffer)
        except (EOFError, pickle.UnpicklingError):
            return
        image = _stored(Path(original), width, Path(target))
        sys.stdout.buffer.writelines((len(image).to_bytes(4), image))
        sys.stdout.buffer.flush()


def _stored(original: Path, width: int, target: Path) -> bytes:
    with suppress(OSError):  # an earlier request may have just made it
        if image := target.read_bytes():
            return image
    if not (scaled := thumbnail(original, width)):
        return b""
    draft = target.with_name(f"{target.name}.{os.urandom(8).hex()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(scaled)
        draft.replace(target)
    except OSError:  # a full disk only costs time
        with suppress(OSError):
            draft.unlink()
    return scaled


def thumbnail(original: Path, width: int) -> bytes | None:
    """Scale an image down to a JPEG. None if it cannot be decoded, or only in too much memory."""
    try:
        with Image.open(original, formats=list(EXTENSIONS)) as opened:
            needed = _prepare_decoding(opened, width)
            if needed > MOST_DECODING_BYTES or max(opened.size) > LONGEST_SIDE:
                return None
            image = _reduced(opened, width)
        ImageOps.exif_transpose(image, in_place=True)
    except (OSError, ValueError, SyntaxError):
        return None
    image.thumbnail((width, width * 4), Image.Resampling.LANCZOS)
    image.save(encoded := io.BytesIO(), "JPEG", quality=85, comment=b"")
    return encoded.getvalue()


def _prepare_decoding(image: Image.Image, width: int) -> int:
    """Have a JPEG scaled as it is decoded, and return the bytes that decoding will take."""
    # A progressive JPEG is held whole all the same, and WebP is decoded through three more copies.
    extra = 12 if image.format == "WEBP" else 0
    if image.info.get("progressive"):
        extra = 2 * len(image.getbands())
    whole = extra * image.width * image.height
    image.draft("RGB", (width, width))
    return whole + 4 * image.width * image.height


def _reduced(image: Image.Image, width: int) -> Image.Image:
    """Shrink it onto white by a whole factor, in strips so that it is never copied whole."""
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


if __name__ == "__main__":
    main()
