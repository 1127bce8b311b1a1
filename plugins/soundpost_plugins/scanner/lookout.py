"""A script that watches one folder until its input closes: `lookout.py FOLDER POLL_SECONDS`.

Setting up a watch holds the GIL while it reads every sub-folder, which would freeze a server.
Each line of output is JSON: a list of changes, or the text of a failure. The first list, which may
be empty, comes once the watch is set up. With a `POLL_SECONDS` of 0, the system reports changes.
"""

import json
import os
import sys
import threading

import watchfiles

FIRST_ANSWER_MS = 200


def watch(folder: str, poll_seconds: float) -> None:
    if hasattr(os, "nice"):
        os.nice(10)  # listeners come first
    threading.Thread(target=end_with_input, daemon=True).start()
    batches = watchfiles.watch(
        folder,
        watch_filter=None,
        rust_timeout=FIRST_ANSWER_MS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
        force_polling=bool(poll_seconds) or None,
        poll_delay_ms=int(poll_seconds * 1000) or 300,
    )
    for count, batch in enumerate(batches):
        if batch or not count:
            say([(change.name, path) for change, path in batch])


def end_with_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def say(message: object) -> None:
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    try:
        watch(sys.argv[1], float(sys.argv[2]))
    except Exception as error:  # the watcher's own failures have no common class
        say(str(error) or type(error).__name__)
