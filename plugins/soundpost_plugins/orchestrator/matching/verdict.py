"""The comparison. Each rule gives its objection or None, and the gravest objection decides."""

from soundpost_plugins.orchestrator.matching import identity, takes
from soundpost_plugins.orchestrator.matching.pair import Pair
from soundpost_plugins.orchestrator.matching.ranking import similarity
from soundpost_plugins.orchestrator.matching.recording import (
    Comparison,
    Recording,
    different,
    unsure,
)
from soundpost_plugins.orchestrator.settings import OrchestratorSettings

# Below this length the allowance shrinks: five seconds is a quarter of an interlude.
SHORT_TRACK_SECONDS = 40
# Another fade, or another gap between tracks, changes a length by up to this share.
OTHER_ENDING = 0.05


def compare(wanted: Recording, candidate: Recording, settings: OrchestratorSettings) -> Comparison:
    pair = Pair.of(wanted, candidate)
    found = [identity.number(pair), takes.name(pair), takes.version(pair), takes.album(pair)]
    if pair.same_id:
        # An id settles every doubt, but tags get copied onto other versions and other parts.
        found = [each for each in found if each and each.verdict == "different"]
    else:
        found = [identity.title(pair), identity.artist(pair), *found]
        found += [takes.ids(pair), takes.release(pair), _floor(pair, settings)]
    found += [takes.advisory(pair), takes.file_name(pair), _length(pair, settings)]
    objections = [each for each in found if each]
    if refusal := next((each for each in objections if each.verdict == "different"), None):
        return refusal
    if objections:
        return unsure("; ".join(each.reason for each in objections))
    return Comparison("same", _agreement(pair))


def _agreement(pair: Pair) -> str:
    if pair.same_id:
        return f"it has the same {pair.same_id}"
    if pair.same_album and pair.lengths:
        return "its title, artist, album and length agree"
    if pair.same_album:
        return "its title, artist and album agree"
    return "its title, artist and length agree" if pair.lengths else "its title and artist agree"


def _floor(pair: Pair, settings: OrchestratorSettings) -> Comparison | None:
    is_below = similarity(pair, settings) < settings.min_similarity
    return different("it is not similar enough") if is_below else None


def _length(pair: Pair, settings: OrchestratorSettings) -> Comparison | None:
    if not pair.lengths:
        return None
    (wanted, found), seconds = pair.lengths, settings.length_tolerance
    # Sources round to whole seconds, so even the shortest track is allowed one.
    scaled = min(seconds, max(1, seconds * wanted / SHORT_TRACK_SECONDS))
    if (gap := abs(found - wanted)) <= max(scaled, settings.length_tolerance_share * wanted):
        return None
    reason = f"it lasts {found:.0f} s instead of {wanted:.0f} s"
    return unsure(reason) if gap <= OTHER_ENDING * wanted else different(reason)
