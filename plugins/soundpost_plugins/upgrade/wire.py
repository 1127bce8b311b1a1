"""What the upgrade routes take and give."""

import dataclasses
from typing import Self

import attrs

from soundpost_launcher import running_build
from soundpost_plugins.upgrade.fetching import Offer
from soundpost_plugins.upgrade.manifest import BuildType, Channel


@attrs.frozen(kw_only=True)
class Current:
    version: str
    git_commit: str
    build_time: str
    channel: Channel
    build_type: BuildType

    @classmethod
    def running(cls) -> Self:
        return cls(**dataclasses.asdict(running_build()))


@attrs.frozen(kw_only=True)
class Available:
    version: str
    git_commit: str
    build_time: str
    download_url_prefix: str
    release_notes: str

    @classmethod
    def of(cls, offer: Offer) -> Self:
        return cls(
            version=offer.release.version,
            git_commit=offer.release.git_commit,
            build_time=offer.release.build_time,
            download_url_prefix=str(offer.folder.with_user(None).with_query(None)),
            release_notes=offer.release.release_notes,
        )


@attrs.frozen(kw_only=True)
class Check:
    """`error` says why no release was found, and `last_failure` why the last upgrade failed."""

    is_docker: bool
    has_update: bool
    current_version: str
    current_channel: Channel
    current_build_type: BuildType
    latest_version: str
    release_notes: str
    current: Current
    updates: dict[str, Available]
    error: str = ""
    last_failure: str = ""


@attrs.frozen(kw_only=True)
class Absent:
    error: str


@attrs.frozen(kw_only=True)
class Versions:
    current: Current
    stable: Available | Absent
    dev: Available | Absent


@attrs.frozen(kw_only=True)
class Start:
    version_type: Channel


@attrs.frozen(kw_only=True)
class WayBack:
    """`previous` is blank if there is no way back, and `cost` if the database can stay."""

    previous: str
    cost: str


@attrs.frozen(kw_only=True)
class GoBack:
    restore_database: bool = False
