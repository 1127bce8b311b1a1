"""The comparison that healing uses, for plugins that must not mistake one song for another."""

from collections.abc import Callable, Collection
from typing import Any, Protocol

import attrs

from soundpost import Candidate, Context, NewRemoteSong, Service, Song, User
from soundpost_plugins.orchestrator import matching
from soundpost_plugins.orchestrator.matching import version_marks as version_marks
from soundpost_plugins.orchestrator.settings import OrchestratorSettings
from soundpost_plugins.orchestrator.shortlist import recording

Judge = Callable[[Song, Song | Candidate], matching.Verdict]


class Finder(Protocol):
    def sources(self, user: User) -> list[str]:
        """The sources that can be searched, and from which a user may add songs."""

    async def find(
        self, wanted: Candidate, sources: Collection[str]
    ) -> tuple[NewRemoteSong | None, list[str]]:
        """Ask each once. Give a result that is the `same` recording, and who has answered."""


FINDER = Service[Finder]("orchestrator.finder", plugin="orchestrator")


def judge_by_text(ctx: Context[Any]) -> Judge:
    """A function that gives the verdict on a song and another, under the owner's settings."""
    names = attrs.fields_dict(OrchestratorSettings)
    settings = OrchestratorSettings(**{n: ctx.config.get(f"orchestrator.{n}").value for n in names})
    return lambda song, other: matching.compare(recording(song), recording(other), settings).verdict
