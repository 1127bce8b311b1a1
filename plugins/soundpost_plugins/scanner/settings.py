import os
from typing import Literal

from attrs import frozen

from soundpost import setting

TitleSource = Literal["tag", "filename"]
SHORTEST_INTERVAL, LONGEST_INTERVAL = 60, 86_400


def _check_absolute(paths: list[str]) -> None:
    for path in paths:
        if not os.path.isabs(os.path.expanduser(path)):
            raise ValueError(f"{path!r} must be an absolute path")


def _check_not_blank(entries: list[str]) -> None:
    if not all(map(str.strip, entries)):
        raise ValueError("an entry is blank")


@frozen
class ScannerSettings:
    folders: list[str] = setting([], "The music folders.", check=_check_absolute)
    exclude_dirs: list[str] = setting(
        [], "Names of folders to leave out, in any letter case; * and ? are wildcards."
    )
    exclude_paths: list[str] = setting(
        [],
        "Folders and files to leave out: absolute, or relative to a music folder.",
        check=_check_not_blank,
    )
    auto_create_exclude_dirs: list[str] = setting([], "Names of folders that get no playlist.")
    skip_system_folders: bool = setting(
        True, "Leave out recycle bins, snapshots and the like, such as #recycle and @eaDir."
    )
    title_source: TitleSource = setting("tag", "Where a song's title comes from.")
    artist_separators: list[str] = setting(
        [], 'What else splits an artist tag besides ";", such as " / ".', check=_check_not_blank
    )
    settle_seconds: float = setting(
        10.0, "Seconds that a file must be unchanged before it is read.", minimum=0, maximum=600
    )
    watch: bool = setting(True, "Watch the music folders, and scan those that change.")
    auto_scan: bool = setting(True, "Scan everything on an interval, for what watching misses.")
    auto_scan_seconds: int = setting(
        3600, "Seconds between two such scans.", minimum=SHORTEST_INTERVAL, maximum=LONGEST_INTERVAL
    )
