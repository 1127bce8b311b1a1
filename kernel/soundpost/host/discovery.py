"""Which plugins are installed, read without importing any of them."""

import importlib
import importlib.metadata
import importlib.util
import os
import re
import site
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain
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
    distributions: dict[str, list[Installed]] = {}
    for folder in sys.path:
        for name, plugins in _declared_in(folder, tuple(_stamps(folder))):
            distributions.setdefault(name, plugins)  # the first hides the others, as in an import
    found: dict[str, Installed] = {}
    for plugin in chain(*distributions.values()):
        if plugin.name not in found or not found[plugin.name].built_in:
            found[plugin.name] = plugin
    return found


def _stamps(folder: str) -> Iterator[tuple[str, int]]:
    """Each distribution's folder and time, which cost a twentieth of reading what it declares."""
    with suppress(OSError), os.scandir(folder or ".") as entries:
        for entry in entries:
            if entry.name.endswith(("dist-info", "egg-info")):
                yield entry.name, entry.stat().st_ctime_ns


@lru_cache
def _declared_in(folder: str, _stamps: object) -> list[tuple[str, list[Installed]]]:
    """The name of each distribution in a folder of the path that has plugins, and those."""
    found = []
    for distribution in importlib.metadata.distributions(path=[folder]):
        if entries := distribution.entry_points.select(group=GROUP):
            about = distribution.metadata.json
            name = re.sub(r"[-_.]+", "-", str(about.get("name"))).lower()
            found.append((name, [_installed(entry, about) for entry in entries]))
    return found


def _installed(entry: importlib.metadata.EntryPoint, about: Mapping[str, object]) -> Installed:
    package = entry.module.partition(".")[0]
    return Installed(
        name=entry.name,
        version=str(about.get("version", "")),
        summary=str(about.get("summary", "")),
        built_in=about.get("name") == "soundpost",
        load=partial(_load, entry),
        package="" if package in OWN_PACKAGES else package,
    )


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
