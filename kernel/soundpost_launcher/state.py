"""`state.json`: which release is selected. Its fields may be added to, but never changed."""

import json
import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from soundpost_launcher.disk import replacing

NAME = re.compile(r"\d[\w.+-]*", re.ASCII)


@dataclass(kw_only=True)
class ReleaseState:
    """docs/internals/releases.md describes each field."""

    releases: list[str] = field(default_factory=list)
    wanted: list[str] | None = None
    unproven: bool = False
    plugins: list[str] = field(default_factory=list)
    patience: float = 300
    database: str = "soundpost.db"
    failure: str = ""
    notice: str = ""
    _unknown: dict[str, Any] = field(default_factory=dict)  # a later release's, which must survive

    @classmethod
    def read(cls, file: Path) -> Self:
        try:
            stored = dict(json.loads(file.read_bytes()))
            known = {
                each.name: stored.pop(each.name) for each in fields(cls) if each.name in stored
            }
            state = cls(**known, _unknown=stored)
            if all(map(NAME.fullmatch, state.releases + (state.wanted or []))):
                return state
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except (ValueError, TypeError):
            pass
        return cls(failure=f"{file} is damaged, so the base install runs.")

    def write(self, file: Path) -> None:
        known = {name: value for name, value in vars(self).items() if name != "_unknown"}
        with replacing(file) as draft:
            draft.write_text(json.dumps(known | self._unknown, indent=2))
