"""The release manifest: what the builder writes, and a server reads."""

import dataclasses
import re
from typing import Literal

import attrs
import orjson

from soundpost import Invalid, NotFound, SourceError, structure
from soundpost_launcher import Build

Channel = Literal["stable", "dev"]
BuildType = Literal["full", "lite"]

FORMAT = 1
LARGEST_RELEASE = 2**30
# These end up in paths and on pip's command line.
PATTERNS = {
    "name": r"[A-Za-z0-9][\w.+!-]{0,200}\.whl",
    "sha256": r"[0-9a-f]{64}",
    "version": r"\d[\w.+]{0,40}",
    "build_time": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ",
}


def _well_formed(_owner: object, field: "attrs.Attribute[str]", value: str) -> None:
    if not re.fullmatch(PATTERNS[field.name], value, re.ASCII):
        raise ValueError(f"has a malformed {field.name}: {value!r:.80}")


@attrs.frozen(kw_only=True)
class Wheel:
    name: str = attrs.field(validator=_well_formed)
    size: int = attrs.field(validator=attrs.validators.gt(0))
    sha256: str = attrs.field(validator=_well_formed)


@attrs.frozen(kw_only=True)
class Release:
    """`dependencies` has a list of wheels for each platform and version of Python."""

    version: str = attrs.field(validator=_well_formed)
    git_commit: str
    build_time: str = attrs.field(validator=_well_formed)
    channel: Channel
    build_type: BuildType
    release_notes: str
    download_url_prefix: str
    wheel: Wheel
    dependencies: dict[str, list[Wheel]]

    @property
    def build(self) -> Build:
        return Build(**{each.name: getattr(self, each.name) for each in dataclasses.fields(Build)})

    def wheels_for(self, platform: str) -> list[Wheel]:
        if platform not in self.dependencies:
            raise NotFound(
                f"Soundpost {self.build} is not built for {platform}, which this server is, but "
                f"for {', '.join(self.dependencies) or 'nothing'}"
            )
        wheels = [self.wheel, *self.dependencies[platform]]
        if sum(each.size for each in wheels) > LARGEST_RELEASE:
            raise SourceError(f"Soundpost {self.build} is larger than the limit of 1 GiB")
        return wheels


@attrs.frozen(kw_only=True)
class Manifest:
    format: int
    releases: list[Release]

    @classmethod
    def parse(cls, content: bytes) -> "Manifest":
        try:
            document = orjson.loads(content)
            if isinstance(document, dict) and document.get("format", FORMAT) != FORMAT:
                raise Invalid(f"its format is not {FORMAT}, the one that this release reads")
            manifest: Manifest = structure(document, cls, "manifest")
        except (orjson.JSONDecodeError, Invalid) as error:
            raise SourceError(f"The manifest cannot be used: {error}") from None
        return manifest

    def newest(self, channel: Channel, build_type: BuildType) -> Release:
        newest = None
        for each in self.releases:
            is_same_kind = (each.channel, each.build_type) == (channel, build_type)
            if is_same_kind and (newest is None or each.build.is_newer_than(newest.build)):
                newest = each
        if newest is None:
            raise NotFound(f"The manifest has no {build_type} build on the {channel} channel")
        return newest
