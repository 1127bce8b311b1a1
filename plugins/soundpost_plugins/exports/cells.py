"""Values as people and spreadsheets write them. What cannot be read raises `ValueError`."""

import re
import unicodedata
from collections.abc import Callable
from datetime import datetime

from soundpost_plugins.exports.times import iso_time, seconds_of

BLANKS = {"", "-", "–", "—", "n/a", "#n/a", "na", "null", "none", "nan", "undefined", "never"}
YES = {
    "1",
    "true",
    "yes",
    "y",
    "x",
    "wahr",
    "vrai",
    "ja",
    "oui",
    "si",
    "sí",
    "是",
    "✓",
    "♥",
    "❤",
    "★",
}
NO = {"0", "false", "no", "n", "falsch", "faux", "nein", "non", "否"}
DAY = 86_400
DAYS_TO_1970 = 25_569  # from the day at which spreadsheets start to count
LONGEST_SONG = 20_000  # in seconds, so a higher number without a unit is in milliseconds

_GROUPED = re.compile(r"\d{1,3}(?:[,.'’\s]\d{3})+")
_DECIMAL = re.compile(r"(\d[\d,.'’\s]{0,20}?)(?:[.,](\d{1,20}))?")
_EXPONENT = re.compile(r"\d([.,]\d+)?[eE][+-]?\d\d?")
_UNIT = re.compile(r" ?m?s$")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2\d{2}")
# A spreadsheet that splits rows elsewhere than at commas starts new cells inside of ours.
_FORMULA = r"""(?=['" ]*[=+\-@＝＋－＠])"""
_UNGUARDED = re.compile(rf"(?:^|(?<=[;\t\r\n])){_FORMULA}")
_GUARD = re.compile(rf"(?:^|(?<=[;\t\r\n]))'{_FORMULA}")


def guarded(text: str) -> str:
    """The text, such that no spreadsheet takes it for a formula."""
    return _UNGUARDED.sub("'", text)


def unguarded(text: str) -> str:
    return _GUARD.sub("", text)


def tidied(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.replace("\0", "").split()))


def flag(text: str) -> bool:
    if text.lower() not in YES | NO:
        raise ValueError("is neither yes nor no")
    return text.lower() in YES


def number(text: str) -> float:
    """Its last point or comma is the decimal one."""
    text = _UNIT.sub("", text)
    if _EXPONENT.fullmatch(text):
        return float(text.replace(",", "."))
    if not (found := _DECIMAL.fullmatch(text.removeprefix("+"))):
        raise ValueError("is not a number")
    return float(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0"))


def whole_number(text: str) -> int:
    text = _UNIT.sub("", text)
    return round(number(re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text))


def stars(text: str) -> float:
    """On the file's own scale, unless it names one, as 8/10 does."""
    if set(text) <= set("★☆*⭐\ufe0f "):
        return sum(map(text.count, "★*⭐"))
    given, _, highest = text.lower().removesuffix("s").removesuffix("star").partition("/")
    return number(given.strip()) * 5 / (number(highest.strip() or "5") or 5)


def length(text: str) -> float:
    """In seconds. It only helps to find a song, so one that is unclear is 0."""
    if found := re.fullmatch(r"(?:(\d{1,3}):)?(\d{1,4}):(\d\d(?:[.,]\d+)?)", text):
        hours, minutes, seconds = int(found[1] or 0), int(found[2]), number(found[3])
        if hours and not seconds:  # perhaps 3:45, which a spreadsheet has saved as 3:45:00
            return 0
        return hours * 3600 + minutes * 60 + seconds
    if not _DECIMAL.fullmatch(text) or re.fullmatch(r"\d[.,]\d+", text):  # or 3.45 for 3:45
        return 0
    return seconds / 1000 if (seconds := number(text)) > LONGEST_SONG else seconds


def is_day_first(text: str) -> bool | None:
    """What a date shows of the order in its file, if anything."""
    if not (found := _DAY_AND_MONTH.match(text)):
        return None
    if int(found[3]) > 12:
        return False
    return True if int(found[1]) > 12 or found[2] == "." else None


def time(text: str, file_is_day_first: Callable[[], bool | None]) -> float | None:
    if re.fullmatch(r"0|\d{5}([.,]\d+)?|\d{9,13}([.,]\d+)?", text):
        count = number(text)
        if count < 100_000:
            return round((count - DAYS_TO_1970) * DAY) if count > DAYS_TO_1970 else None
        return count / 1000 if count > 1e11 else count
    if found := iso_time(text):
        return found
    from dateutil import parser  # most starts never need it

    day_first, parts = is_day_first(text), _DAY_AND_MONTH.match(text)
    if parts and day_first is None and int(parts[1]) != int(parts[3]):
        day_first = file_is_day_first()
        if day_first is None:
            raise ValueError("may have its day or its month first. Write dates like 2024-01-31")
    try:
        moment = parser.parse(text[:100], default=datetime.min, dayfirst=bool(day_first))
    except (ValueError, OverflowError):
        moment = datetime.min
    if moment.year == datetime.min.year:
        raise ValueError("is not a date. Write dates like 2024-01-31")
    return seconds_of(moment)
