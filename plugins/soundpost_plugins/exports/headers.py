"""Which column of a CSV file holds what."""

import re
from collections.abc import Sequence

from attrs import frozen

from soundpost import fold

SOUNDPOST, EXPORTIFY_APP, EXPORTIFY_NET = "Soundpost", "exportify.app", "exportify.net"
TUNEMYMUSIC, ITUNES, OTHER = "TuneMyMusic", "iTunes", "CSV"

# The likeliest name comes first, since "Track" may be a number beside a "Title".
NAMES = {
    "title": "track name, track title, song title, song name, title, song, titel, titre, título, "
    "titolo, название, 歌名, 歌曲, 歌曲名, 歌曲名称, 标题, 標題, 曲名, タイトル, 제목, name, "
    "名称, track",
    "artist": "artist name(s), artist name, artist, artists, artist(s), artist names, "
    "track artist, artist name 1, performer, singer, band, interpret, künstler, artiste, artista, "
    "artiest, исполнитель, 艺人, 藝人, 歌手, 艺术家, 藝術家, 演唱者, 演出者, 表演者, "
    "アーティスト, 아티스트, album artist",
    "album": "album name, album, album title, release name, альбом, 专辑, 专辑名, 专辑名称, "
    "專輯, アルバム, 앨범",
    "album_artist": "album artist, album artist name(s), album artist name, 专辑艺人",
    "milliseconds": "track duration (ms), duration (ms), length (ms), milliseconds",
    "seconds": "duration (s), duration (seconds), length (s), seconds",
    "length": "duration, length, track duration, time, dauer, durée, duración, 时长",
    "isrc": "isrc",
    "musicbrainz_id": "musicbrainz id, recording mbid, musicbrainz recording id",
    "path": "path, file path, location, file, file name, 路径",
    "playlist": "playlist name, playlist, 歌单, 播放列表",
    "type": "type",
    "starred": "starred, loved, liked, favorite, favourite, 收藏",
    "starred_at": "starred at",
    "rating": "rating, my rating, stars, 评分",
    "play_count": "play count, plays, 播放次数",
    "last_played": "last played, 上次播放时间, 上次播放",
    "played_at": "played at, listened at, scrobbled at, uts, utc time",
    "added_at": "added at, date added, 添加时间, 添加日期",
}
OWN_NAMES = {
    "id": "soundpost id",
    "start": "start (s)",
    "url": "url",
    "description": "description",
    "public": "public",
}
# exportify.app translates every name but ISRC, and keeps the order.
EXPORTIFY_PLACES = {
    "title": 1,
    "artist": 3,
    "album": 5,
    "album_artist": 7,
    "milliseconds": 12,
    "isrc": 16,
    "added_at": 18,
}
# So does the text file of iTunes' "Export Playlist".
ITUNES_COLUMNS = 31
ITUNES_PLACES = {
    "title": 0,
    "artist": 1,
    "album": 3,
    "length": 11,
    "added_at": 18,
    "play_count": 25,
    "last_played": 26,
    "rating": 29,
    "path": 30,
}


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", fold(name[:100]))


_NAMES, _OWN_NAMES = (
    {meaning: [plain(name) for name in names.split(",")] for meaning, names in table.items()}
    for table in (NAMES, NAMES | OWN_NAMES)
)


@frozen
class Header:
    names: Sequence[str]
    places: dict[str, int]
    writer: str


def header_of(cells: Sequence[str], separator: str) -> Header | None:
    """None unless the row names a title and an artist."""
    names = [plain(cell) for cell in cells]
    first = names.index("isrc") - EXPORTIFY_PLACES["isrc"] if "isrc" in names else -1
    if first >= 0 and all("uri" in name for name in names[first : first + 8 : 2]):
        places = {meaning: first + place for meaning, place in EXPORTIFY_PLACES.items()}
        return Header(cells, places, EXPORTIFY_APP)
    is_like_itunes = separator == "\t" and len(names) == ITUNES_COLUMNS
    if is_like_itunes and names[1] in _NAMES["artist"] and names[3] in _NAMES["album"]:
        return Header(cells, ITUNES_PLACES, ITUNES)
    writer = _writer(names)
    places = {
        meaning: names.index(name)
        for meaning, known in (_OWN_NAMES if writer == SOUNDPOST else _NAMES).items()
        for name in reversed(known)
        if name in names
    }
    return Header(cells, places, writer) if "title" in places and "artist" in places else None


def _writer(names: list[str]) -> str:
    signs = {
        SOUNDPOST: {"soundpostid", "type"},
        EXPORTIFY_APP: {"trackname", "trackdurationms"},
        EXPORTIFY_NET: {"trackname", "artistnames", "durationms"},
        TUNEMYMUSIC: {"trackname", "playlistname", "type"},
        ITUNES: {"name", "myrating", "location", "bitrate"},
    }
    return next((writer for writer, own in signs.items() if own <= set(names)), OTHER)
