"""Which plugins are installed, read without importing any of them."""

import importlib
import importlib.metadata
import importlib.util
import os
import site
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import attrs

from soundpost.errors import PluginError

GROUP = "soundpost.plugins"
OWN_PACKAGES = ("soundpost", "soundpost_plugins")
_projects: dict[Path, set[str]] = defaultdict(set)  # what each site folder has added to sys.path


@attrs.frozen(kw_only=True)
class Installed:
    name: str
    version: str
    summary: str
    built_in: bool
    load: Callable[[], Any]
    package: str = ""
    """The top-level package of a third party's code, which is imported anew when it changes."""


def site_dir_in(data_dir: Path) -> Path:
    """Where the plugins that were installed into a data folder are, for this Python."""
    return data_dir / ".plugins" / "python{}.{}".format(*sys.version_info)


def discover(site_dir: Path | None = None) -> dict[str, Installed]:
    if site_dir and site_dir.is_dir():
        _add_site(site_dir)
    importlib.invalidate_caches()  # a plugin may have been installed since the server started
    return dict(_installed(tuple(_distributions())))


def _distributions() -> Iterator[tuple[str, int]]:
    """Each one's folder and its time, which cost a twentieth of reading what they declare."""
    for folder in sys.path:
        with suppress(OSError), os.scandir(folder or ".") as entries:
            for entry in entries:
                if entry.name.endswith(("dist-info", "egg-info")):
                    yield entry.path, entry.stat().st_ctime_ns


@lru_cache(maxsize=1)
def _installed(_distributions: object) -> dict[str, Installed]:
    found: dict[str, Installed] = {}
    describe = cache(lambda distribution: distribution.metadata.json)  # slow, and often shared
    for entry in importlib.metadata.entry_points(group=GROUP):
        if entry.name not in found or not found[entry.name].built_in:
            about, package = describe(entry.dist), entry.module.partition(".")[0]
            found[entry.name] = Installed(
                name=entry.name,
                version=str(about.get("version", "")),
                summary=str(about.get("summary", "")),
                built_in=about.get("name") == "soundpost",
                load=partial(_load, entry),
                package="" if package in OWN_PACKAGES else package,
            )
    return found


def _load(entry: importlib.metadata.EntryPoint) -> Any:
    module = importlib.import_module(entry.module)
    if entry.attr and not hasattr(module, entry.attr.partition(".")[0]):
        raise PluginError(
            f"{entry.module} has no {entry.attr}, which its entry point names. Give the class "
            "that name, or change the entry point in pyproject.toml and install the plugin again"
        )
    return entry.load()


def _add_site(site_dir: Path) -> None:
    """Put it last in the path, so that nothing there replaces the server's own."""
    links = [line for file in site_dir.glob("*.pth") for line in file.read_bytes().splitlines()]
    # An editable plugin may have been installed again from another folder.
    for project in [each for each in _projects[site_dir] if os.fsencode(each) not in links]:
        _projects[site_dir].remove(project)
        with suppress(ValueError):
            sys.path.remove(project)
    before = {*sys.path, str(site_dir)}
    site.addsitedir(str(site_dir))
    _projects[site_dir] |= set(sys.path) - before


def absent(plugin: str, name: str) -> Installed:
    """Stands for a plugin that is switched on as `name`, but is not there."""

    def load() -> None:
        raise PluginError(
            "It is not installed. After an upgrade of Python, run `soundpost plugins install`; "
            f"to do without it, `soundpost plugins disable {name}`"
        )

    return Installed(name=plugin, version="", summary="", built_in=False, load=load)


def built_in_apis() -> list[ModuleType]:
    """Import the `api` module of each built-in plugin that has one."""
    entries = importlib.metadata.distribution("soundpost").entry_points.select(group=GROUP)
    names = [f"{entry.module.rpartition('.')[0]}.api" for entry in entries]
    return [importlib.import_module(name) for name in names if importlib.util.find_spec(name)]
