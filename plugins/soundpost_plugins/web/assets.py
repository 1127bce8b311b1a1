"""The files in a plugin's `static` folder. Only what is listed here is ever served."""

import hashlib
from fnmatch import fnmatch
from pathlib import Path

from attrs import frozen

STATIC = Path(__file__).parent / "static"
SCRIPT, STYLE, LANGUAGES = "index.js", "index.css", "languages"
CONTENT_TYPES = {
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".webp": "image/webp",
}


@frozen
class Assets:
    files: dict[str, Path]
    version: str

    @property
    def languages(self) -> list[str]:
        """The tags of the languages that have a file, such as zh-Hans."""
        return [Path(name).stem for name in self.files if fnmatch(name, f"{LANGUAGES}/*.json")]


def listed(folder: Path) -> Assets:
    paths = sorted(p for p in folder.rglob("*") if p.suffix in CONTENT_TYPES and p.is_file())
    files = {path.relative_to(folder).as_posix(): path for path in paths}
    digest = hashlib.blake2b(digest_size=6)
    for name, path in files.items():
        digest.update(name.encode(errors="replace") + path.read_bytes())
    return Assets(files, digest.hexdigest())
