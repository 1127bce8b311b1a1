"""Making a plain wheel of Soundpost into one of a release."""

import base64
import dataclasses
import hashlib
import json
import re
import zipfile
from pathlib import Path

from soundpost_launcher import Build

WEB_PLAYER = "soundpost_plugins/web/"


def stamp(plain: Path, target: Path, build: Build) -> None:
    """Copy a wheel with the build's facts added, and for `lite` without the web player."""
    with zipfile.ZipFile(plain) as wheel:
        files = {each.filename: wheel.read(each) for each in wheel.infolist() if not each.is_dir()}
    [record] = [name for name in files if name.endswith(".dist-info/RECORD")]
    del files[record]
    files[Build.STAMP] = json.dumps(dataclasses.asdict(build), indent=2).encode()
    if build.build_type == "lite":
        files = {name: files[name] for name in files if not name.startswith(WEB_PLAYER)}
        entry_points = record.replace("RECORD", "entry_points.txt")
        files[entry_points] = re.sub(rb"(?m)^web *=.*\n?", b"", files[entry_points])
    lines = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, data in files.items():
            wheel.writestr(name, data)


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
