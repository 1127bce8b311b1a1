import re
from typing import BinaryIO, NamedTuple

from soundpost_plugins.tags.plain import expect

BIT_RATES = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
SAMPLE_RATES = (44_100, 48_000, 32_000, 0)
SAMPLES_PER_FRAME = 1152
# A first frame of MPEG-1 layer III that holds a whole Xing header, after one or two channels' side
# information. LAME 3.91 and later add how many samples of silence they put before and after.
_XING_FRAME = re.compile(
    rb"\xff[\xfa\xfb](.)(?:[\xc0-\xff].{17}|[\x00-\xbf].{32})"
    rb"(?:Xing|Info)\0\0\0\x0f(.{4})(.{4}).{104}"
    rb"(?:LAME3\.(?:9[1-9]\D|100)[\x00-\x0f].{11}(.{3}).{12}|(?!LAME|L3))",
    re.DOTALL,
)


class MpegInfo(NamedTuple):
    """An MP3's audio, with the attributes that mutagen gives it."""

    length: float
    sample_rate: int
    bitrate: int
    frame_offset: int


def read_mpeg(file: BinaryIO, start: int) -> MpegInfo:
    file.seek(start)
    if not (frame := _XING_FRAME.match(file.read(200))):
        raise ValueError("no plain Xing header")
    rates, frames, size, silence = (int.from_bytes(field or b"") for field in frame.groups())
    bit_rate, sample_rate = BIT_RATES[rates >> 4], SAMPLE_RATES[rates >> 2 & 3]
    expect(bit_rate and sample_rate and frames)
    # The header's own frame counts towards the size, but not towards the frames.
    audio_size = size - (SAMPLES_PER_FRAME * 125 * bit_rate // sample_rate + (rates >> 1 & 1))
    samples = frames * SAMPLES_PER_FRAME
    heard = samples - (silence >> 12) - (silence & 0xFFF)
    expect(audio_size > 0 and heard > 0)
    average = round(audio_size * 8 * sample_rate / samples)
    return MpegInfo(heard / sample_rate, sample_rate, average, start)
