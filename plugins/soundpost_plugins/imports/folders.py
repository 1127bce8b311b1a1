"""Which music folders here stand for each of the old server's."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from soundpost_plugins.imports.matching import Matches
from soundpost_plugins.imports.paths import plain
from soundpost_plugins.imports.run import Run


def _holds(folder: str, path: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


class Folders:
    def __init__(self, old: Mapping[str, str], found: Matches, roots: list[Path]) -> None:
        self.moves = found.moves
        self._roots = {root: plain(str(root)) for root in roots}
        self._places = {
            key: max(self.moves.places(path), key=lambda move: found.moved[move[2:]])[1]
            for key, path in old.items()
        }

    def inside(self, key: str) -> list[Path]:
        """The music folders that are at or below an old folder's likeliest place."""
        place = self._places.get(key)
        return [r for r, path in self._roots.items() if place is not None and _holds(place, path)]

    def allowed(self, key: str, keys: Collection[str]) -> list[Path]:
        """Those inside it that hold nothing of an old folder which is not among `keys`."""
        barred = [place for other, place in self._places.items() if other not in keys]

        def is_mixed(root: str, place: str) -> bool:
            return _holds(root, place) or (_holds(place, root) and _holds(self._places[key], place))

        return [r for r in self.inside(key) if not any(is_mixed(self._roots[r], p) for p in barred)]

    def numbered(self) -> dict[int, Path]:
        """By Navidrome's `library_id`, which its rules may name."""
        return {int(k): own[0] for k in self._places if k.isdecimal() and (own := self.inside(k))}

    def keep_ids(self, run: Run) -> None:
        """An app that was set to an old folder gets those inside it, or else the one around it."""
        earlier = run.earlier("folder")
        for key, place in self._places.items():
            around = [root for root, path in self._roots.items() if _holds(path, place)]
            roots = [os.fsencode(root).hex() for root in self.inside(key) or around]
            if key.isdecimal() and roots and roots != earlier.get(key):
                run.note("folder", key, roots)
