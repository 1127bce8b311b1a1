"""The formats that ffmpeg writes, as it can write them to a pipe."""

from pathlib import Path

from attrs import frozen

from soundpost import Profile
from soundpost_plugins.ffmpeg.process import reading

FRAGMENTED = "-f ipod -movflags empty_moov+default_base_moof -frag_duration 1000000"
# Left to itself, it sizes all blocks like its first, which after a seek may be a few samples.
FLAC = "-c:a flac -frame_size 4096 -f flac"
# Lossy encoders refuse other rates, and players do not expect more channels of them.
LOSSY = "aformat=sample_rates=32000|44100|48000:channel_layouts=mono|stereo"


@frozen
class Encoding:
    streaming: str
    usual_bit_rate: int | None = None  # None for a lossless one
    highest_bit_rate: int = 320
    # How to rewrite what was streamed, where that lacks its length.
    remuxing: str = ""
    filter: str = ""


ENCODINGS = {
    "mp3": Encoding("-c:a libmp3lame -f mp3", 192, filter=LOSSY),
    "aac": Encoding("-c:a aac -f adts", 192, filter=LOSSY),
    "m4a": Encoding(
        f"-c:a aac {FRAGMENTED}", 192, 320, "-c copy -f ipod -movflags faststart", LOSSY
    ),
    "opus": Encoding(
        "-c:a libopus -f opus", 128, 256, filter="aformat=channel_layouts=mono|stereo"
    ),
    "ogg": Encoding("-c:a libvorbis -f ogg", 192, filter=LOSSY),
    "flac": Encoding(FLAC, remuxing=FLAC),
    "wav": Encoding("-c:a pcm_s16le -f wav", remuxing="-c copy -f wav"),
}


# The frames of AAC, MP3 and AC-3 as they are, each of which has a header of its own.
UNPACKING = [*reading(None), "-map", "0:a:0", "-c", "copy", "-f", "data", "pipe:1"]


def transcoding(source: Path | None, profile: Profile) -> list[str]:
    """Without a `source` it is fed, and cannot jump to the offset but has to decode up to it."""
    encoding = ENCODINGS[profile.format]
    start = ["-ss", f"{profile.offset:.3f}"] if profile.offset else []
    arguments = start + reading(source) if source else reading(None) + start
    arguments += ["-map", "0:a:0", *encoding.streaming.split(), *_shaping(encoding, profile)]
    if encoding.usual_bit_rate:
        rate = min(profile.bit_rate or encoding.usual_bit_rate, encoding.highest_bit_rate)
        # Vorbis refuses a bit rate that does not suit the channels, but takes any quality.
        quality = ["-q:a", f"{min(rate / 32, 9):.1f}"]
        arguments += quality if profile.format == "ogg" else ["-b:a", f"{rate}k"]
    return [*arguments, "pipe:1"]


def _shaping(encoding: Encoding, profile: Profile) -> list[str]:
    levelling = f"loudnorm=I={profile.loudness}:TP=-1.5" if profile.loudness else ""
    is_flac = profile.format == "flac"
    options = {
        "-af": ",".join(filter(None, (levelling, encoding.filter))),
        "-ar": profile.sample_rate or (levelling and 48_000),  # loudnorm gives 192 kHz
        "-ac": profile.channels,
        "-sample_fmt": is_flac and {16: "s16", 24: "s32"}.get(profile.bit_depth or 0),
    }
    return [part for name, value in options.items() if value for part in (name, str(value))]


def remuxing(source: Path, target: Path, format: str) -> list[str] | None:
    if format not in ENCODINGS or not (options := ENCODINGS[format].remuxing):
        return None
    return [*reading(source), "-map", "0:a:0", *options.split(), "-y", f"file:{target.absolute()}"]
