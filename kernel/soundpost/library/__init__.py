"""The library: songs and their copies, albums, artists, and what each user makes of them.

This is a public module. `docs/reference/plugins/library.md` shows how to use it.
"""

from soundpost.library.audiences import kept_for, sees_all
from soundpost.library.charts import ChartKind, most_played, play_times
from soundpost.library.clues import FileClues
from soundpost.library.counting import count_afresh, miscounts
from soundpost.library.credits import ROLES, Credit, credits_in, names_in
from soundpost.library.criteria import OWNER, AllOf, AnyOf, Criterion, Has, Not, Viewer, Where
from soundpost.library.criteria_json import (
    FieldKind,
    criterion_from_json,
    criterion_to_json,
    kind_of_field,
)
from soundpost.library.derive import SAID_OF_LYRICS, is_book_file, quality
from soundpost.library.dividing import (
    DIVISIONS,
    divide,
    follow_divisions,
    queue_with_tracks,
    track_at,
)
from soundpost.library.fields import FIELDS, Field, fields_that_are
from soundpost.library.folders import FolderTree, roots, subfolders
from soundpost.library.grouping import UNKNOWN_ARTIST, VARIOUS_ARTISTS
from soundpost.library.indexes import BY_ALBUM
from soundpost.library.listening import (
    Period,
    Play,
    PlayKind,
    Queue,
    drop_plays,
    every_play,
    finished_plays,
    forget_plays,
    new_plays,
    played_from,
    plays,
    queue,
    record_plays,
    save_queue,
)
from soundpost.library.lyrics import lyrics_of
from soundpost.library.marking import (
    Mark,
    MarkKind,
    bookmark,
    bookmarks,
    change_marks,
    marks,
    owner,
    star,
    unstar,
)
from soundpost.library.names import artist_id, artist_keys, name_digest, picture_artists, tag_key
from soundpost.library.order import FolderFile, in_folder_order, natural, place_on_album
from soundpost.library.paths import SongPaths
from soundpost.library.query import (
    Selection,
    albums,
    artists,
    copies,
    hidden_covers,
    merged_ids,
    songs,
)
from soundpost.library.related import last_plays, played_near, rated_low, sample
from soundpost.library.schema import CopyRow
from soundpost.library.scopes import allows_source, viewer_of
from soundpost.library.search import has_words, matcher
from soundpost.library.service import Library, copies_of
from soundpost.library.sorting import ARTICLES, sort_key
from soundpost.library.values import Artist, Copy, CopyStatus
from soundpost.library.viewing import album_artists, roles_of
from soundpost.library.writer import Writer, keep_for

__all__ = [
    "ARTICLES",
    "BY_ALBUM",
    "DIVISIONS",
    "FIELDS",
    "OWNER",
    "ROLES",
    "SAID_OF_LYRICS",
    "UNKNOWN_ARTIST",
    "VARIOUS_ARTISTS",
    "AllOf",
    "AnyOf",
    "Artist",
    "ChartKind",
    "Copy",
    "CopyRow",
    "CopyStatus",
    "Credit",
    "Criterion",
    "Field",
    "FieldKind",
    "FileClues",
    "FolderFile",
    "FolderTree",
    "Has",
    "Library",
    "Mark",
    "MarkKind",
    "Not",
    "Period",
    "Play",
    "PlayKind",
    "Queue",
    "Selection",
    "SongPaths",
    "Viewer",
    "Where",
    "Writer",
    "album_artists",
    "albums",
    "allows_source",
    "artist_id",
    "artist_keys",
    "artists",
    "bookmark",
    "bookmarks",
    "change_marks",
    "copies",
    "copies_of",
    "count_afresh",
    "credits_in",
    "criterion_from_json",
    "criterion_to_json",
    "divide",
    "drop_plays",
    "every_play",
    "fields_that_are",
    "finished_plays",
    "follow_divisions",
    "forget_plays",
    "has_words",
    "hidden_covers",
    "in_folder_order",
    "is_book_file",
    "keep_for",
    "kept_for",
    "kind_of_field",
    "last_plays",
    "lyrics_of",
    "marks",
    "matcher",
    "merged_ids",
    "miscounts",
    "most_played",
    "name_digest",
    "names_in",
    "natural",
    "new_plays",
    "owner",
    "picture_artists",
    "place_on_album",
    "play_times",
    "played_from",
    "played_near",
    "plays",
    "quality",
    "queue",
    "queue_with_tracks",
    "rated_low",
    "record_plays",
    "roles_of",
    "roots",
    "sample",
    "save_queue",
    "sees_all",
    "songs",
    "sort_key",
    "star",
    "subfolders",
    "tag_key",
    "track_at",
    "unstar",
    "viewer_of",
]
