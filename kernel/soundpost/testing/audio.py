"""Audio files made on the spot, so that no recording has to be checked in."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import imageio_ffmpeg
import mutagen

LONG_AGO = 1_600_000_000  # a scan waits for files that were written in the last few seconds


@lru_cache(maxsize=512)
def audio_bytes(
    format: str = "mp3", seconds: float = 1.0, seed: int = 0, options: tuple[str, ...] = ()
) -> bytes:
    """Noise in the format that an extension names. Another seed gives other audio."""
    return _encoded(format, seconds, seed, options)


def _encoded(format: str, seconds: float, seed: int, options: tuple[str, ...]) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch, f"audio.{format}")
        noise = f"anoisesrc=duration={seconds}:seed={seed}:amplitude=0.2:sample_rate=24000"
        command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-f", "lavfi", "-i", noise]
        subprocess.run([*command, *options, target], check=True)
        return target.read_bytes()


def make_audio(
    path: Path,
    seconds: float = 1.0,
    *,
    seed: int = 0,
    options: Sequence[str] = (),
    **tags: str | list[str],
) -> Path:
    """Write an audio file. MP3, FLAC, M4A, Ogg and Opus take tags, by their Vorbis names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(audio_bytes(path.suffix[1:].lower(), seconds, seed, tuple(options)))
    if tags:
        file: Any = mutagen.File(path, easy=True)
        file.update(tags)
        file.save()
    os.utime(path, (LONG_AGO, LONG_AGO))
    return path
