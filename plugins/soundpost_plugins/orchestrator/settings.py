from attrs import frozen

from soundpost import setting


def _seconds(default: float, help: str, minimum: float = 0.01, at_most: str = "") -> float:
    value: float = setting(default, help, minimum=minimum, maximum=7 * 24 * 3600, at_most=at_most)
    return value


def _share(default: float, help: str, at_most: str = "") -> float:
    value: float = setting(default, help, minimum=0, maximum=1, at_most=at_most)
    return value


@frozen
class OrchestratorSettings:
    # One fetch
    fetch_timeout: float = _seconds(10.0, "Seconds for `fetch_url`, and again for the first byte.")
    source_timeouts: dict[str, float] = setting(
        {},
        'Another fetch_timeout for some sources, such as {"nas": 40}.',
        minimum=0.01,
        maximum=3600,
    )
    stall_timeout: float = _seconds(30.0, "Seconds without progress that end a download.")
    max_download_size: int = setting(2 * 2**30, "Bytes that one song may have.", minimum=1)
    stream_after: float = _seconds(0.5, "Seconds after which a download plays as it arrives.", 0)
    rate_limit_wait: float = _seconds(
        5.0, "Seconds of a source's rate limit that are waited out.", 0
    )

    # Healing
    max_attempts: int = setting(4, "Sources tried for a song, its own included.", minimum=1)
    min_pause: float = _seconds(
        3.0, "Seconds between two candidates, at least.", 0, at_most="max_pause"
    )
    max_pause: float = _seconds(5.0, "Seconds between two candidates, at most.", 0)
    heal_wait: float = _seconds(10.0, "Seconds that a play request waits for a substitute.", 0)
    heal_cooldown: float = _seconds(300.0, "Seconds between two searches for one song.", 0)
    origin_retry: float = _seconds(
        3600.0, "Seconds between tries of an origin whose substitute is cached.", 0
    )

    # The background check
    check_budget: int = setting(
        2**30, "Bytes a day for checking and fingerprinting remote songs. 0 is off.", minimum=0
    )
    check_pause: float = _seconds(10.0, "Seconds between the checks of two songs.")
    check_days: float = setting(
        14.0, "Days after which a song that worked is checked again.", minimum=1, maximum=3650
    )

    # Searching and matching
    search_timeout: float = _seconds(5.0, "Seconds that one source has for a search.")
    search_total_timeout: float = _seconds(8.0, "Seconds that a search has in all.")
    search_cache_time: float = _seconds(300.0, "Seconds for which results are reused.", 0)
    max_candidates: int = setting(5, "Candidates kept from a search.", minimum=1)
    min_similarity: float = _share(0.0, "The similarity below which only an equal id will do.")
    title_weight: float = _share(0.5, "The title's share of the similarity.")
    artist_weight: float = _share(0.3, "The artist's share of the similarity.")
    duration_weight: float = _share(0.2, "The length's share of the similarity.")
    health_weight: float = _share(0.7, "How much a source's success rate counts in the ranking.")
    length_tolerance: float = _seconds(5.0, "Seconds by which the same recording may differ.", 0)
    length_tolerance_share: float = _share(
        0.02, "The share by which it may differ, if that is more."
    )

    # Health
    health_window: int = setting(200, "Outcomes kept for each source.", minimum=1, maximum=10_000)
    min_samples: int = setting(10, "Outcomes needed to judge a source.", minimum=1)
    assumed_success_rate: float = _share(0.8, "The success rate of a source with too few outcomes.")
    green_rate: float = _share(0.8, "The success rate from which a source is green.")
    red_rate: float = _share(
        0.4, "The success rate below which a source is red.", at_most="green_rate"
    )
    trial_interval: float = _seconds(300.0, "Seconds after which a red source gets a trial.", 0)

    # Validation
    validate: bool = setting(True, "Check the length and bit rate of downloads.")
    min_duration: float = _seconds(30.0, "Seconds of audio needed, unless the song is shorter.", 0)
    min_duration_ratio: float = _share(0.85, "The least audio, as a share of the expected length.")
    max_duration_ratio: float = setting(
        1.5, "The most audio, as a share of the expected length.", minimum=1
    )
    min_completeness: float = _share(0.97, "The least audio, as a share of what its header claims.")
    min_bit_rate: int = setting(8, "The lowest bit rate, in kbit/s.", minimum=0)
