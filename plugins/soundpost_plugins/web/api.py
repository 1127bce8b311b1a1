"""What the page takes from a plugin's `static` folder, and what it offers the scripts there."""

from pathlib import Path

from soundpost_plugins.web.assets import LANGUAGES, SCRIPT, STATIC, listed

__all__ = ["LANGUAGES", "PAGE_API", "SCRIPT", "served_files", "translator_files"]

PAGE_API = STATIC / "soundpost.js"
"""The module that scripts import as "soundpost"."""


def served_files(static: Path) -> dict[str, Path]:
    """The files of a `static` folder that the page can fetch, by their paths in it."""
    return listed(static).files


def translator_files() -> dict[str, Path]:
    """`language.js` and each language's `TAG.json`, for a page that stands without the player."""
    paths = [STATIC / "core" / "language.js", *sorted((STATIC / LANGUAGES).glob("*.json"))]
    return {path.name: path for path in paths}
