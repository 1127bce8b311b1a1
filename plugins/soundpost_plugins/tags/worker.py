"""A worker process: it answers each list of files in turn, and ends when its input closes."""

import gc
import os
import pickle
import signal
import sys
from typing import Any

from soundpost_plugins.tags.reading import read

ENOUGH_PICTURE_BYTES = 4 * 2**20
LARGEST_PICTURE = 32 * 2**20


def read_all(
    paths: list[str], aliases: dict[str, str], legacy_encoding: str
) -> list[dict[str, Any] | str | None]:
    """Stops early once the pictures are large, so that they are not all in memory at once."""
    answers: list[dict[str, Any] | str | None] = []
    last_cover, picture_bytes = b"", 0
    for path in paths:
        try:
            answers.append(tags := read(path, aliases, legacy_encoding))
        except Exception as error:  # whatever a broken file provokes is that file's failure
            answers.append(getattr(error, "strerror", None) or str(error) or type(error).__name__)
            continue
        if not tags or not tags["cover"]:
            continue
        if len(tags["cover"]) > LARGEST_PICTURE:
            tags["cover"] = None
        elif tags["cover"] == last_cover:  # pickle sends an album's picture once
            tags["cover"] = last_cover
        else:
            last_cover = tags["cover"]
            if (picture_bytes := picture_bytes + len(last_cover)) > ENOUGH_PICTURE_BYTES:
                break
    return answers


def main() -> None:
    if sys.platform != "win32":
        os.nice(10)  # listeners come first
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # it ends in silence if the server is killed
    gc.freeze()
    gc.set_threshold(20_000)
    while True:
        try:
            request = pickle.load(sys.stdin.buffer)
        except (EOFError, pickle.UnpicklingError):
            return
        _send(pickle.dumps(read_all(*request)))


def _send(message: bytes) -> None:
    sys.stdout.buffer.writelines((len(message).to_bytes(4), message))
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
