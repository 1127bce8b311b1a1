"""The rows of a CSV file, wherever its header is and whatever separates its cells."""

import csv
import io
import math
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from functools import cached_property
from itertools import chain, islice
from typing import TypeVar

from soundpost import Invalid, TooLarge
from soundpost_plugins.exports import cells, headers, limits
from soundpost_plugins.exports.collection import Document
from soundpost_plugins.exports.headers import Header
from soundpost_plugins.tags.api import NotText, text_encoding

T = TypeVar("T")
SEPARATORS = ",;\t|"
LINES_TO_HEADER = 50
LONGEST_LINE = 2**20
DATES = ("starred_at", "last_played", "played_at", "added_at")
_FOOTER = re.compile(r"```|(totals?|sum)(?![a-z ]{2})", re.IGNORECASE)
# exportify.net does not double the quotes in a record label, so 12" would run on to the next line.
_STRAY_QUOTE = re.compile(r'(?<=[^",])"("(?:,[^"]*)?$)')
_END = "\x1e"  # a row of its own after the last, unless a quote is still open


class Table:
    def __init__(
        self, document: Document, encoding: str, separator: str, header: Header, skipped: int
    ) -> None:
        self.document, self.header = document, header
        self._encoding, self._separator, self._skipped = encoding, separator, skipped

    @classmethod
    def of(cls, document: Document, code_page: str) -> "Table | None":
        """None if no line near its top names a title and an artist."""
        limits.check_size(document.name, document.size, limits.LARGEST_CSV)
        try:
            with document.open() as file:
                encoding = text_encoding(file.read(), code_page)
        except NotText:
            return None
        except Invalid as error:
            raise Invalid(f"{document.name} {error}") from None
        with closing(_lines(document, encoding)) as lines:
            filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
            for number, line in islice(filled, LINES_TO_HEADER):
                for separator in SEPARATORS:
                    rows = csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)
                    if header := headers.header_of(list(map(str.strip, next(rows))), separator):
                        return cls(document, encoding, separator, header, number)
        return None

    def __iter__(self) -> Iterator["Row"]:
        names = list(self.header.names)
        for line, found in self._records():
            values = [cell.strip() for cell in found]
            if not any(values) or values == names:  # joined files repeat the header
                continue
            if any(values[len(names) :]) and self.header.writer != headers.EXPORTIFY_NET:
                raise Invalid(
                    f"Line {line} of {self.document.name} has more cells than the header. "
                    f"Put quotes around a name that holds {self._separator!r}"
                )
            row = Row(self, line, values)
            if row.text("artist") or row.text("id") or not _FOOTER.match("".join(values)):
                yield row

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        lines: Iterator[str] = islice(_lines(self.document, self._encoding), self._skipped, None)
        line, writer = self._skipped + 1, self.header.writer
        if writer == headers.EXPORTIFY_NET:
            lines = (_STRAY_QUOTE.sub(r"\1", line) for line in lines)
        reader = csv.reader(
            chain(lines, [_END]),
            delimiter=self._separator,
            skipinitialspace=True,
            quoting=csv.QUOTE_NONE if writer == headers.ITUNES else csv.QUOTE_MINIMAL,
        )
        try:
            for record in reader:
                if record == [_END]:
                    return
                if record and record[-1].endswith(_END):
                    break
                yield line, record
                line = self._skipped + reader.line_num + 1
        except csv.Error:
            pass  # a cell has grown past all reason
        raise Invalid(
            f"A quote in line {line} of {self.document.name} is never closed. "
            "Close it, or export the file again if it is cut off"
        )

    @cached_property
    def is_day_first(self) -> bool | None:
        shown = {cells.is_day_first(row.text(column)) for row in self for column in DATES} - {None}
        return shown.pop() if len(shown) == 1 else None

    @cached_property
    def points_a_star(self) -> int:
        """Ratings run to 5, to 10 or to 100."""
        lines = {row.value("rating", cells.stars) or 0: row.line for row in self}
        highest = max(lines)
        if highest > 100 or (highest > 10 and any(1 < points <= 5 for points in lines)):
            raise Invalid(
                f"Line {lines[highest]} of {self.document.name} has a rating of {highest:g}, "
                "which is off the scale of the others. Give ratings from 1 to 5"
            )
        return 1 if highest <= 5 else 2 if highest <= 10 else 20


class Row:
    def __init__(self, table: Table, line: int, values: list[str]) -> None:
        self.table, self.line, self.values = table, line, values

    def text(self, column: str) -> str:
        header = self.table.header
        place = header.places.get(column, len(self.values))
        text = self.values[place] if place < len(self.values) else ""
        if header.writer == headers.SOUNDPOST:
            return cells.unguarded(text) if "'" in text else text
        return text if column == "path" else cells.tidied(text)

    def value(self, column: str, read: Callable[[str], T]) -> T | None:
        text = self.text(column)
        try:
            return None if text.lower() in cells.BLANKS else read(text)
        except ValueError as error:
            raise Invalid(
                f"Line {self.line} of {self.table.document.name}: {text[:50]!r}, "
                f"as {column.replace('_', ' ')}, {error}"
            ) from None

    def time(self, column: str) -> float | None:
        return self.value(column, lambda text: cells.time(text, lambda: self.table.is_day_first))

    def rating(self) -> int:
        points = self.value("rating", cells.stars)
        return min(math.floor(points / self.table.points_a_star + 0.5), 5) if points else 0

    def duration(self) -> float:
        with suppress(Invalid):  # it only helps to find the song
            if milliseconds := self.value("milliseconds", cells.whole_number):
                return milliseconds / 1000
            return self.value("seconds", cells.number) or self.value("length", cells.length) or 0
        return 0


def _lines(document: Document, encoding: str) -> Generator[str, None, None]:
    with io.TextIOWrapper(document.open(), encoding, newline="") as file:
        try:
            while line := file.readline(LONGEST_LINE):
                if len(line) == LONGEST_LINE:
                    raise TooLarge(f"{document.name} has a line of more than a million characters")
                yield line.strip("\ufeff\0\x1a")
        except UnicodeError:
            raise Invalid(f"{document.name} is cut off or damaged. Save it as UTF-8") from None
