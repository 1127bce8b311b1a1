"""The reads of one batch share a snapshot, since all of them were asked for before it began."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from soundpost.tables import current

T = TypeVar("T")


def in_snapshot(function: Callable[[], T]) -> T:
    if current.snapshot is None:
        snapshot = current.database.reading()
        snapshot.__enter__()
        current.snapshot, current.answers = snapshot, {}
    try:
        return function()
    except BaseException:  # PostgreSQL would refuse the reads after it
        end_snapshot()
        raise


def outside_snapshot(function: Callable[[], T]) -> T:
    end_snapshot()
    return function()


def end_snapshot() -> None:
    snapshot, current.snapshot, current.answers = current.snapshot, None, None
    if snapshot:
        with suppress(*current.database.failures):  # what has been read is right all the same
            snapshot.__exit__(None, None, None)
