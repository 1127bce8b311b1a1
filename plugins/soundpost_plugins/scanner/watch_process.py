"""A script that watches one folder until its input closes. It takes `FOLDER SECONDS [--poll]`.

Setting up a watch holds the GIL while it reads every sub-folder, which would freeze a server.
Each line of output is JSON: a list of changes, or the text of a failure. The first list, which may
be empty, comes once the watch is set up. `SECONDS` lie between two polls, which watchfiles also
resorts to by itself, as under WSL.
"""

import json
import os
import sys
import threading

import watchfiles

FIRST_ANSWER_MS = 200


def watch(folder: str, poll_seconds: float, must_poll: bool) -> None:
    if hasattr(os, "nice"):
        os.nice(10)  # listeners come first
    threading.Thread(target=end_with_input, daemon=True).start()
    batches = watchfiles.watch(
        folder,
        watch_filter=None,
        rust_timeout=FIRST_ANSWER_MS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
        force_polling=must_poll or None,
        poll_delay_ms=int(poll_seconds * 1000),
    )
    for count, batch in enumerate(batches):
        if batch or not count:
            say([(change.name, path) for change, path in batch])


def end_with_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def say(message: object) -> None:
    try:
        print(json.dumps(message), flush=True)
    except BrokenPipeError:  # the server was killed
        os._exit(0)


if __name__ == "__main__":
    try:
        watch(sys.argv[1], float(sys.argv[2]), "--poll" in sys.argv[3:])
    except Exception as error:  # the watcher's own failures have no common class
        say(str(error) or type(error).__name__)
