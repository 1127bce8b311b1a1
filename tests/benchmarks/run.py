"""Run the benchmarks, each beside its peer. They need Linux, and Debian's `mpd` and `wrk`."""

import argparse
import importlib
import shutil
import tempfile
from pathlib import Path

import race

NAMES = """
    scan scale million streaming listeners startup reloading
    remote subsonic race household duplicates migration
    play_next holdups moving_in""".split()
NEEDS = {"scan": "mpd", "streaming": "wrk", "subsonic": "wrk", "race": "wrk"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)}; default all"
    )
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="a folder for the libraries, for the next time")
    race.add_options(parser)
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no benchmark {unknown.pop()}")
    names = options.names or NAMES
    if absent := [NEEDS[name] for name in names if name in NEEDS and not shutil.which(NEEDS[name])]:
        parser.error(f"{absent[0]} is not on the PATH")
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        for name in names:
            further = [options] if name == "race" else []
            importlib.import_module(name).run(folder, options.runs, *further)


if __name__ == "__main__":
    main()
