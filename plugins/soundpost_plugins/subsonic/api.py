"""For the plugins that answer Subsonic's podcast endpoints, or move apps from another server."""

from collections.abc import Collection
from typing import Protocol

from attrs import frozen

from soundpost import Service, User


@frozen(kw_only=True)
class Channel:
    """A podcast that a user subscribes to. `url` is shown, so mask its secrets."""

    id: int
    url: str
    title: str
    description: str = ""
    error: str = ""


@frozen(kw_only=True)
class Episode:
    """What its song does not say. `published_at` is in seconds since the epoch, or 0."""

    song_id: int
    channel_id: int
    description: str = ""
    published_at: float = 0.0


class Podcasts(Protocol):
    """Each call is for one user. An id that is not theirs raises `NotFound`."""

    async def channels(self, user: User) -> list[Channel]: ...

    async def episodes(
        self, user: User, channel_id: int | None = None, limit: int | None = None
    ) -> list[Episode]:
        """Those of one channel or of all, the newest first."""

    async def episode(self, user: User, song_id: int) -> Episode: ...

    async def subscribe(self, user: User, url: str) -> Channel: ...

    async def unsubscribe(self, user: User, channel_id: int) -> None: ...

    async def remove_episode(self, user: User, song_id: int) -> None: ...

    async def refresh_soon(self, user: User) -> None:
        """Start to look for new episodes, and return at once."""


class AppPasswords(Protocol):
    """Call these inside `store.write`, and announce `APPS_CHANGED`."""

    def keep(self, user_id: int, name: str, password: str) -> bool:
        """Let apps go on with a password that a person chose. False if the name is taken."""

    def drop(self, user_id: int, name: str) -> None:
        """Revoke one that `keep` made."""


class OldIds(Protocol):
    async def look_up(self, ids: Collection[str], user_id: int) -> dict[str, tuple[str, int]]:
        """What another server's ids are here: a `song`, `album`, `artist` or `playlist`."""

    async def music_folders(self) -> dict[int, list[bytes]]:
        """The music folders here, for each id that the other server gave one."""


APPS_CHANGED = "subsonic.apps"
APP_PASSWORDS = Service[AppPasswords]("subsonic.app_passwords", plugin="subsonic")
OLD_IDS = Service[OldIds]("subsonic.old_ids", plugin="imports")
PODCASTS = Service[Podcasts]("subsonic.podcasts", plugin="podcasts")
