"""Album lists, song lists and search."""

from soundpost import Invalid
from soundpost.library import BY_ALBUM, Where, matcher
from soundpost_plugins.subsonic.call import Answer, Call, endpoint
from soundpost_plugins.subsonic.documents import MISSING_PARAMETER, Document, Refusal
from soundpost_plugins.subsonic.endpoints.folders import chosen_scope
from soundpost_plugins.subsonic.selections import ONLY_MUSIC, Scope, from_years

LONGEST_LIST = 500
MOST_RESULTS = 100_000
LAST_YEAR = 9999
# By type: the field that an album needs in order to be listed, and the order.
ALBUM_LISTS = {
    "random": ("", ["random"]),
    "newest": ("", ["-added_at"]),
    "alphabeticalByName": ("", ["name"]),
    "alphabeticalByArtist": ("", ["artist", "name"]),
    "byYear": ("", ["first_date"]),
    "byGenre": ("", ["name"]),
    "frequent": ("play_count", ["-play_count", "id"]),
    "recent": ("played_at", ["-played_at", "id"]),
    "highest": ("rating", ["-rating", "id"]),
    "starred": ("starred_at", ["-starred_at", "-star_order"]),
}


def _window(call: Call, size: str, offset: str, usual: int, most: int = LONGEST_LIST) -> slice:
    start = call.number(offset, 0) if offset else 0
    return slice(start, start + min(call.number(size, usual), most))


@endpoint("getAlbumList", "getAlbumList2", access="guest")
async def get_album_list(call: Call) -> Answer:
    kind, albums = call.required("type"), (await chosen_scope(call)).albums
    if kind not in ALBUM_LISTS:
        raise Invalid(f"The parameter type must be one of {', '.join(ALBUM_LISTS)}")
    needed, order = ALBUM_LISTS[kind]
    if kind != "starred":
        albums = albums.where(ONLY_MUSIC)
    if needed:
        albums = albums.where(Where(needed, "is_set"))
    elif kind == "byGenre":
        albums = albums.where(Where("genre", "is", call.required("genre")))
    elif kind == "byYear":
        first, last = call.number("fromYear"), call.number("toYear")
        albums = albums.where(from_years(first, last))
        order = ["-first_date"] if first > last else order
    albums, window = albums.order_by(*order), _window(call, "size", "offset", 10)
    view = call.views.albums if call.name.endswith("2") else call.views.albums_as_directories
    key = call.name.replace("getA", "a")
    return await call.answer(lambda: {key: {"album": view(albums.ids(window))}})


@endpoint("getRandomSongs", access="guest")
async def get_random_songs(call: Call) -> Answer:
    songs, window = (
        (await chosen_scope(call)).songs.where(ONLY_MUSIC),
        _window(call, "size", "", 10),
    )
    if call.text("fromYear") or call.text("toYear"):
        years = call.number("fromYear", 0), call.number("toYear", LAST_YEAR)
        songs = songs.where(from_years(*years))
    if genre := call.text("genre"):
        songs = songs.where(Where("genre", "is", genre))
    drawn = songs.order_by("random")
    return await call.answer(lambda: {"randomSongs": {"song": call.entries(drawn.ids(window))}})


@endpoint("getSongsByGenre", access="guest")
async def get_songs_by_genre(call: Call) -> Answer:
    of_genre = Where("genre", "is", call.required("genre"))
    songs = (await chosen_scope(call)).songs.where(of_genre, ONLY_MUSIC)
    songs, window = songs.order_by(*BY_ALBUM), _window(call, "count", "offset", 10)
    return await call.answer(lambda: {"songsByGenre": {"song": call.entries(songs.ids(window))}})


def _keyword(query: str) -> str:
    """Apps write for Lucene: `""` for everything, and a star after a word that is half typed."""
    return "" if query == "''" else " ".join(word.strip('"*') for word in query.split()).strip()


@endpoint("search2", "search3", access="guest")
async def search(call: Call) -> Answer:
    if "query" not in call.parameters:
        raise Refusal(MISSING_PARAMETER, "The parameter query is required; an empty one lists all")
    matching = Where("text", "has_words", _keyword(call.text("query")))
    scope, views = await chosen_scope(call), call.views
    artists, albums, songs = (
        _window(call, f"{kind}Count", f"{kind}Offset", 20, MOST_RESULTS)
        for kind in ("artist", "album", "song")
    )
    view_albums = views.albums if call.name == "search3" else views.albums_as_directories

    def read() -> Document:
        found = {
            "artist": call.listed(
                views.artists, scope.artists.where(matching).order_by("relevance", "name"), artists
            ),
            "album": call.listed(
                view_albums, scope.albums.where(matching).order_by("relevance"), albums
            ),
            "song": call.listed(
                views.songs, scope.songs.where(matching).order_by("relevance"), songs
            ),
        }
        return {f"searchResult{call.name[-1]}": found}

    longest = max(window.stop - window.start for window in (artists, albums, songs))
    return await call.answer(read, slow=longest > LONGEST_LIST)


@endpoint("search", access="guest")
async def search_songs(call: Call) -> Answer:
    """The protocol's first search, which finds only songs."""
    words = {name: _keyword(call.text(name)) for name in ("artist", "album", "title", "any")}
    tests = {name: matcher(words[name]) for name in ("artist", "album", "title") if words[name]}
    songs = Scope(call.viewer).songs.order_by("title")
    songs = songs.where(*(Where("text", "has_words", text) for text in words.values()))
    if since := call.number("newerThan", 0):
        songs = songs.where(Where("added_at", "above", since / 1000))
    window = _window(call, "count", "offset", 20)

    def has_words_in_place(names: list[str]) -> bool:
        return all(test(name) for test, name in zip(tests.values(), names, strict=True))

    def read() -> Document:
        if tests:  # the index knows that a song has the words, but not in which field
            hits = [id for id, *names in songs.rows(["id", *tests]) if has_words_in_place(names)]
            ids, total = hits[window], len(hits)
        else:
            ids, total = songs.ids(window), songs.count()
        found = {"offset": window.start, "totalHits": total, "match": call.views.songs(ids)}
        return {"searchResult": found}

    return await call.answer(read, slow=bool(tests))
