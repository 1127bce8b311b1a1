"""Where to take up listening again: the queue and bookmarks."""

import time
from collections.abc import Sequence

from soundpost import NotFound, library
from soundpost_plugins.subsonic import ids
from soundpost_plugins.subsonic.call import Call, endpoint, remaining
from soundpost_plugins.subsonic.documents import MISSING_PARAMETER, Document, Refusal
from soundpost_plugins.subsonic.views import when


@endpoint("savePlayQueue", "savePlayQueueByIndex", access="guest")
async def save_play_queue(call: Call) -> Document:
    songs, position = call.each("id"), call.number("position", 0)
    if call.name == "savePlayQueue":
        current = songs.index(call.text("current")) if call.text("current") in songs else 0
    elif (current := call.number("currentIndex", 0)) >= max(len(songs), 1):
        raise Refusal(
            MISSING_PARAMETER, f"currentIndex must be below {len(songs)}, the number of songs"
        )
    queue = library.Queue(
        song_ids=list(map(ids.number_in, songs)),
        current=current,
        position_ms=position,
        changed_by=call.text("c")[:100],
        changed_at=time.time(),
    )
    await call.ctx.store.write(lambda: library.save_queue(call.viewer, queue))
    return {}


@endpoint("getPlayQueue", "getPlayQueueByIndex", access="guest", slow=True)
def get_play_queue(call: Call) -> Document:
    saved, by_index = library.queue(call.viewer), call.name.endswith("Index")
    songs, index = saved.song_ids, saved.current
    queue: Document = {
        "username": call.username,
        "changed": when(saved.changed_at),
        "changedBy": saved.changed_by,
    }
    if songs:
        queue["position"] = saved.position_ms
        queue |= {"currentIndex": index} if by_index else {"current": str(songs[index])}
    return {"playQueueByIndex" if by_index else "playQueue": queue | {"entry": call.entries(songs)}}


@endpoint("createBookmark", access="guest")
async def create_bookmark(call: Call) -> Document:
    id, position = ids.number_in(call.required("id")), call.number("position")
    comment = call.text("comment")
    if not await call.ctx.store.write(lambda: library.bookmark(call.viewer, id, position, comment)):
        raise NotFound(f"There is no song {id}")
    return {}


@endpoint("deleteBookmark", access="guest")
async def delete_bookmark(call: Call) -> Document:
    id = ids.number_in(call.required("id"))
    await call.ctx.store.write(lambda: library.bookmark(call.viewer, id, None))
    return {}


@endpoint("getBookmarks", access="guest")
def get_bookmarks(call: Call) -> Document:
    marks = library.bookmarks(call.viewer)

    def show(song_ids: Sequence[int]) -> list[Document]:
        return [
            {
                "position": mark.position_ms,
                "username": call.username,
                "comment": mark.comment,
                "created": when(mark.bookmarked_at),
                "changed": when(mark.bookmark_changed_at),
                "entry": song,
            }
            for song in remaining(call.views.songs, song_ids)
            if (mark := marks[int(song["id"])])
        ]

    return {"bookmarks": {"bookmark": call.ctx.store.in_pieces(list(marks), show)}}
