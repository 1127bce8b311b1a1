"""What an administrator lets a user see."""

import os
from pathlib import PurePath
from typing import Any

import attrs
import orjson
from attrs import frozen

from soundpost.library.criteria import AllOf, AnyOf, Criterion, Has, InScope, Where
from soundpost.library.criteria_json import lasting_criterion_from_json
from soundpost.library.names import name_digest

BY_ADDRESS = "url"


@frozen(kw_only=True)
class Limits:
    """Which songs exist for a user. None sets no limit, and an empty list allows nothing.

    `folders` are music folders, or lie inside those. `sources` are plugins, and `url` for what was
    added by its address. `filter` is a criterion as JSON.
    """

    refuses_unknown_keys = True

    folders: list[str] | None = None
    sources: list[str] | None = None
    filter: dict[str, Any] | None = None

    def folders_in(self, root: bytes) -> list[str]:
        """As much of a music folder as is allowed: itself, some folders inside it, or nothing."""
        if self.folders is None:
            return [os.fsdecode(root)]
        return [folder for folder in self.folders if root in _at_or_above(folder)]

    def allow_source(self, plugin: str) -> bool:
        """`plugin` is blank for an address."""
        return self.sources is None or (plugin or BY_ADDRESS) in self.sources

    @property
    def text(self) -> str:
        return orjson.dumps(attrs.asdict(self), option=orjson.OPT_SORT_KEYS).decode()

    @property
    def key(self) -> int:
        """The same for users whose limits are."""
        return name_digest(self.text)

    @property
    def sees(self) -> Criterion | None:
        """That of a viewer who has them."""
        return None if self == Limits() else InScope(self.key)

    def of_copies(self) -> Criterion:
        local, remote = Where("root", "is_set"), Where("root", "is", b"")
        plugins = ["" if name == BY_ADDRESS else name for name in self.sources or ()]
        return AnyOf(
            local if self.folders is None else AnyOf(*map(_files_of, self.folders)),
            remote if self.sources is None else remote & Where("plugin", "in", plugins),
        )

    def of_songs(self) -> Criterion:
        """Raises `Invalid` for a mistake in the filter."""
        criteria = [] if self.filter is None else [lasting_criterion_from_json(self.filter)]
        if self.folders is not None or self.sources is not None:
            criteria.append(Has("copy", Where("status", "is", "own") & self.of_copies()))
        return AllOf(*criteria)


def _files_of(folder: str) -> Criterion:
    """Without those of a link in it that is a music folder of its own."""
    itself, *above = _at_or_above(folder)
    # By a file's own path, since its `folder` is its album's, which may hold several discs.
    starts = {root: os.path.join(os.path.relpath(itself, root), b"") for root in above}
    inside = (
        Where("root", "is", root) & Where("relative_path", "starts_with", start)
        for root, start in starts.items()
    )
    return AnyOf(Where("root", "is", itself), *inside)


def _at_or_above(folder: str) -> list[bytes]:
    path = PurePath(folder)
    return list(map(bytes, (path, *path.parents)))
