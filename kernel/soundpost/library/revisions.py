"""Telling whether the songs, or someone's marks, have changed. It runs inside a transaction."""

import secrets

from soundpost.tables import sql_rows

SONGS = 0


def advance(of: int) -> None:
    """`of` is `SONGS`, or the id of the user whose marks have changed."""
    replace = "ON CONFLICT (id) DO UPDATE SET token = excluded.token"
    sql_rows(f"INSERT INTO revision (id, token) VALUES (?, ?) {replace}", of, new_token())


def new_token() -> int:
    """A counter would give one number to a write that is rolled back, and to the next."""
    return secrets.randbits(62)


def current() -> dict[int, int]:
    is_in_use = f"id = {SONGS} OR id IN (SELECT id FROM users)"
    return dict(sql_rows(f"SELECT id, token FROM revision WHERE {is_in_use}"))
