"""A script that watches one folder until its input closes.

Setting up a watch holds the GIL while it reads every sub-folder, which would freeze a server.
It takes `FOLDER WATCHFILES_DIR [SECONDS]`, and with `SECONDS` it polls that often. Each line of
output is a Python literal: a list of changes, or the text of a failure. The first list, which may
be empty, comes once the watch is set up.

There is one of these for each music folder, so it imports next to nothing. Of watchfiles it takes
only the backend, which halves its memory.
"""

import _thread
import os
import sys

KINDS = {1: "added", 2: "modified", 3: "deleted"}
LONGEST_GROUP_MS, STEP_MS, FIRST_ANSWER_MS = 1600, 50, 200
CHANGES_TO_A_LINE = 200  # so that reading one holds up no play


def watch(folder: str, watchfiles_dir: str, poll_seconds: str = "") -> None:
    sys.path.append(watchfiles_dir)
    from _rust_notify import RustNotify  # type: ignore[import-not-found]

    if hasattr(os, "nice"):
        os.nice(10)  # listeners come first
    _thread.start_new_thread(end_with_input, ())
    watcher = RustNotify(
        [folder],
        debug=False,
        force_polling=bool(poll_seconds),
        poll_delay_ms=int(float(poll_seconds or 0) * 1000),
        recursive=True,
        ignore_permission_denied=True,
    )
    patience = FIRST_ANSWER_MS
    while True:
        changes = watcher.watch(LONGEST_GROUP_MS, STEP_MS, patience, None)
        found = [] if changes == "timeout" else [(KINDS[kind], path) for kind, path in changes]
        for start in range(0, len(found) or 1, CHANGES_TO_A_LINE):
            say(found[start : start + CHANGES_TO_A_LINE])
        patience = 0  # which is for ever


def end_with_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def say(report: list[tuple[str, str]] | str) -> None:
    try:
        print(ascii(report), flush=True)
    except BrokenPipeError:  # the server was killed
        os._exit(0)


if __name__ == "__main__":
    try:
        watch(*sys.argv[1:])
    except Exception as error:  # the watcher's own failures have no common class
        say(str(error) or type(error).__name__)
