"""Tell from their text whether two catalogue entries are one recording.

The rules are slow to import and many starts never need them, so that waits for their first use.
"""

from soundpost_plugins.orchestrator.matching.recording import Comparison, Recording, Verdict
from soundpost_plugins.orchestrator.settings import OrchestratorSettings


def compare(wanted: Recording, candidate: Recording, settings: OrchestratorSettings) -> Comparison:
    from soundpost_plugins.orchestrator.matching import verdict

    return verdict.compare(wanted, candidate, settings)


def rank(
    wanted: Recording, candidate: Recording, settings: OrchestratorSettings
) -> tuple[int, float]:
    """How many of id, album and exact length the two share, and their similarity."""
    from soundpost_plugins.orchestrator.matching import pair, ranking

    both = pair.Pair.of(wanted, candidate)
    shared = bool(both.same_id) + both.same_album + both.exact_length
    return shared, ranking.similarity(both, settings)


def search_text(wanted: Recording) -> str:
    from soundpost_plugins.orchestrator.matching import ranking

    return ranking.search_text(wanted)


__all__ = ["Comparison", "Recording", "Verdict", "compare", "rank", "search_text"]


def version_marks(text: str) -> set[str]:
    """The kinds of version that a name claims, such as `live`. `Deluxe Version` is none."""
    from soundpost_plugins.orchestrator.matching import versions

    return versions.album_marks(text)
