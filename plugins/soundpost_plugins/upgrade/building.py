"""The release builder. Its output is a folder that any static web server can publish."""

import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import attrs
import orjson

from soundpost import Conflict, Invalid, NotFound, atomic_path
from soundpost_launcher import Build
from soundpost_plugins.upgrade.manifest import FORMAT, BuildType, Channel, Manifest, Release, Wheel
from soundpost_plugins.upgrade.stamping import stamp

LAST_LINES = 15


@attrs.frozen(kw_only=True)
class Builder:
    """With `wheels`, dependencies come from that folder and not from a package index."""

    site: Path
    channel: Channel
    build_type: BuildType
    platform: str
    wheels: Path | None

    def build(self, source: Path, notes: str) -> Release:
        manifest = self._manifest()
        self.site.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".building-", dir=self.site) as name:
            _pip_wheel(Path(name), "--no-deps", str(source.absolute()))
            plain = next(Path(name).glob("*.whl"))
            build = self._describe(plain, source, manifest)
            moment = re.sub("[-:]", "", build.build_time)
            prefix = f"{self.channel}-{self.build_type}-{build.version}-{moment}/"
            (folder := Path(name, "release")).mkdir()
            stamp(plain, folder / plain.name, build)
            release = Release(
                **vars(build),
                release_notes=notes,
                download_url_prefix=prefix,
                wheel=_measure(folder / plain.name),
                dependencies={},
            )
            release = self._with_dependencies(release, folder)
            folder.rename(self.site / prefix)
        self._publish([*manifest.releases, release])
        return release

    def add_platform(self) -> Release:
        """Give the newest release the dependencies that this machine needs."""
        manifest = self._manifest()
        before = manifest.newest(self.channel, self.build_type)
        if self.platform in before.dependencies:
            raise Conflict(f"Soundpost {before.build} is already built for {self.platform}")
        release = self._with_dependencies(before, self.site / before.download_url_prefix)
        self._publish([release if each is before else each for each in manifest.releases])
        return release

    def _describe(self, wheel: Path, source: Path, manifest: Manifest) -> Build:
        name, version, *_ = wheel.name.split("-")
        if name != "soundpost":
            raise Invalid(f"{source} holds {name}, and not Soundpost")
        if self.channel == "stable" and not re.fullmatch(r"\d+(\.\d+)*", version):
            raise Invalid(f"A stable version is only numbers, like 1.4.0, which {version} is not")
        build = Build(
            version=version,
            git_commit=_commit(source),
            build_time=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            channel=self.channel,
            build_type=self.build_type,
        )
        with suppress(NotFound):
            last = manifest.newest(self.channel, self.build_type).build
            if not build.is_newer_than(last):
                raise Conflict(f"The manifest has {last}, so no server would take {build}")
        return build

    def _with_dependencies(self, release: Release, folder: Path) -> Release:
        offline = ["--no-index", "--find-links", str(self.wheels)] if self.wheels else []
        with tempfile.TemporaryDirectory() as name:
            _pip_wheel(Path(name), *offline, str((folder / release.wheel.name).absolute()))
            names = sorted({each.name for each in Path(name).iterdir()} - {release.wheel.name})
            for each in names:
                if not (folder / each).exists():  # another platform has published its checksum
                    with atomic_path(folder / each) as draft:
                        shutil.copyfile(Path(name, each), draft)
        measured = {each.name: _measure(each) for each in sorted(folder.glob("*.whl"))}
        sums = "".join(f"{each.sha256}  {each.name}\n" for each in measured.values())
        (folder / "SHA256SUMS").write_text(sums)
        ours = {self.platform: [measured[each] for each in names]}
        return attrs.evolve(release, dependencies=release.dependencies | ours)

    def _manifest(self) -> Manifest:
        if (file := self.site / "manifest.json").exists():
            return Manifest.parse(file.read_bytes())
        return Manifest(format=FORMAT, releases=[])

    def _publish(self, releases: list[Release]) -> None:
        """Only the last of each kind is listed, or a nightly build would outgrow the manifest."""
        last = {(each.channel, each.build_type): each for each in releases}
        manifest = Manifest(format=FORMAT, releases=list(last.values()))
        with atomic_path(self.site / "manifest.json") as draft:
            draft.write_bytes(orjson.dumps(attrs.asdict(manifest), option=orjson.OPT_INDENT_2))


def _measure(wheel: Path) -> Wheel:
    with wheel.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return Wheel(name=wheel.name, size=wheel.stat().st_size, sha256=digest)


def _commit(source: Path) -> str:
    if not (source / ".git").exists() or not shutil.which("git"):
        return ""
    command = ["git", "-C", str(source), "describe", "--always", "--dirty", "--exclude=*"]
    return subprocess.run([*command, "--abbrev=40"], capture_output=True, text=True).stdout.strip()


def _pip_wheel(folder: Path, *arguments: str) -> None:
    pip = [sys.executable, "-P", "-m", "pip", "--disable-pip-version-check", "--no-input", "wheel"]
    ended = subprocess.run(
        [*pip, "--wheel-dir", str(folder), *arguments], capture_output=True, errors="replace"
    )
    if ended.returncode:
        last = ended.stderr.strip().splitlines()[-LAST_LINES:]
        raise Invalid("\n  ".join(["pip failed, and nothing was published:", *last]))
