from typing import Literal

from attrs import frozen

from soundpost import setting

FolderMode = Literal["directory", "top_level", "bubble_up"]
Language = Literal["english", "chinese"]


@frozen
class PlaylistSettings:
    favorites_names: Language = setting(
        "english", "The language of the two built-in playlists' names."
    )
    from_m3u: bool = setting(
        True, "Make a playlist of each M3U, PLS, XSPF and NSP file in the music folders."
    )
    from_folders: bool = setting(False, "Make playlists of the folders that hold songs.")
    folder_mode: FolderMode = setting("directory", "Which folders get a playlist.")
