"""Running pip so that it adds to the server's environment, and never changes it."""

import importlib.metadata
import shutil
import sys
import tomllib
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from packaging.utils import canonicalize_name

from soundpost import Invalid, Program

LAST_LINES = 15


class VersionConflict(Invalid):
    """No versions meet every requirement and every constraint."""


async def build_wheel(target: str, folder: Path) -> Path:
    """Make or fetch the wheel that a path, URL or name stands for."""
    await _pip("wheel", "--no-deps", *_offline(target), "--wheel-dir", str(folder), "--", target)
    return next(folder.glob("*.whl"))


async def build_editable_wheel(project: str, folder: Path) -> Path:
    """Make a wheel that points to the project. pip has no command for it, but installs one."""
    content = folder / "content"
    options = ["--no-deps", "--no-compile", *_offline(project), "--target", str(content)]
    await _pip("install", *options, "--editable", project)
    stem = next(content.glob("*.dist-info")).stem
    archive = Path(shutil.make_archive(str(folder / "wheel"), "zip", content))
    return archive.rename(folder / f"{stem}-0.editable-py3-none-any.whl")


async def install(targets: Sequence[str], constraints: Iterable[str], scratch: Path) -> Path:
    """Install with the dependencies that the server lacks, and return the folder of packages."""
    (file := scratch / "constraints.txt").write_text("\n".join(constraints), encoding="utf-8")
    options = ["--prefix", str(prefix := scratch / "prefix"), "--constraint", str(file)]
    quiet = ["--no-warn-script-location", "--no-warn-conflicts"]
    await _pip("install", *options, *quiet, "--", *targets)
    return min(prefix.rglob("*.dist-info"), key=lambda each: len(each.parts)).parent


def own_packages(site_dir: Path) -> dict[str, str]:
    """The versions of the packages in the server's own environment, by name."""
    # The projects of editable plugins follow that folder in the path.
    own = takewhile(lambda entry: Path(entry) != site_dir, sys.path)
    return versions_in(*(Path(entry) for entry in own if entry and Path(entry) != Path.cwd()))


def versions_in(*folders: Path) -> dict[str, str]:
    found = reversed(list(importlib.metadata.distributions(path=list(map(str, folders)))))
    described = (each.metadata for each in found)  # `name` and `version` would each parse it anew
    return {
        canonicalize_name(about["Name"]): about["Version"] for about in described if about["Name"]
    }


def _offline(target: str) -> list[str]:
    """The server has flit's backend, so building such a project needs no network."""
    try:
        project = tomllib.loads(Path(target, "pyproject.toml").read_text(encoding="utf-8"))
        backends = [each.replace("-", "_")[:9] for each in project["build-system"]["requires"]]
    except (OSError, ValueError, KeyError):
        return []
    return ["--no-build-isolation"] if backends == ["flit_core"] else []


async def _pip(*arguments: str) -> None:
    command = [sys.executable, "-P", "-m", "pip", "--disable-pip-version-check", "--no-input"]
    environment = {"PIP_ROOT_USER_ACTION": "ignore", "PIP_USER": "0"}
    pip, output = Program([*command, *arguments], environment=environment), b""
    try:
        async for chunk in pip.output():
            output += chunk
    except Invalid:
        # pip explains a conflict on its standard output.
        said = f"{output.decode(errors='replace')}{pip.log}".strip()
        kind = VersionConflict if "ResolutionImpossible" in said else Invalid
        last = said.splitlines()[-LAST_LINES:]
        raise kind("\n  ".join(["pip failed, and nothing was changed:", *last])) from None
