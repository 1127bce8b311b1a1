"""`ctx.users`: every user, kept in memory, since each request asks for one."""

from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

import attrs

from soundpost.errors import NotFound, suggest
from soundpost.library.schema import UserRow
from soundpost.store import Store
from soundpost.tables import raw_rows
from soundpost.users import settings
from soundpost.users.settings import UserConfig, UserSettingRow
from soundpost.users.values import User
from soundpost.users.writer import UserWriter, all_users, name_key

T = TypeVar("T")
TOPIC = "users"


class Users:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._by_id: dict[int, User] = {}
        self._by_name: dict[str, User] = {}
        self._settings_classes: dict[str, type] = {}
        self._configs: dict[int, UserConfig] = {}

    def all(self) -> list[User]:
        """The oldest comes first."""
        return list(self._by_id.values())

    @property
    def first_administrator(self) -> User:
        """The administrator who has been here longest. There always is one."""
        return next(user for user in self._by_id.values() if user.role == "administrator")

    def name_of(self, id: int) -> str:
        """Blank for someone who has just been removed."""
        return user.name if (user := self._by_id.get(id)) else ""

    async def get(self, id: int) -> User:
        """Return a user, or raise `NotFound`."""
        if not (user := await self.find(id)):
            raise NotFound(f"There is no user {id}")
        return user

    async def named(self, name: str) -> User:
        """Like `get`, by a name in any case. The error names other users."""
        if not (user := await self.find(name)):
            known = [each.name for each in self.all()]
            raise NotFound(f"There is no user named {name!r:.80}. {suggest(name, known)}")
        return user

    async def find(self, id_or_name: int | str) -> User | None:
        if user := self._known(id_or_name):
            return user
        await self.reload()  # another server may have added them a moment ago
        return self._known(id_or_name)

    async def change(self, work: Callable[[UserWriter], T]) -> T:
        """Do work with a writer in one transaction. Every server follows within a second."""
        return await self._store.write(lambda: work(UserWriter()), announce=TOPIC)

    def config(self, user_id: int) -> UserConfig:
        """A user's own settings, of every plugin that has `UserSettings`."""
        if user_id not in self._configs:
            self._configs[user_id] = UserConfig(self._store, self._settings_classes, user_id)
        return self._configs[user_id]

    def _known(self, key: int | str) -> User | None:
        return self._by_id.get(key) if isinstance(key, int) else self._by_name.get(name_key(key))

    # The kernel calls these.

    async def open(self) -> None:
        self._store.watch(TOPIC, self.reload)
        for topic in (TOPIC, settings.TOPIC):
            self._store.watch(topic, self._reload_settings)
        await self._reload_settings()
        await self.reload()
        if not self._by_id:
            await self._store.write(UserRow.create_first)
            await self.reload()

    def declare(self, section: str, kind: type) -> None:
        if attrs.fields(kind):
            self._settings_classes[section] = attrs.resolve_types(kind)

    def secrets(self) -> list[str]:
        return [text for config in list(self._configs.values()) for text in config.secrets()]

    async def _reload_settings(self) -> None:
        stored = defaultdict(list)
        for user_id, *row in await self._store.read(lambda: raw_rows(UserSettingRow.select())):
            stored[user_id].append(tuple(row))
        for user_id in stored.keys() | self._configs.keys():
            self.config(user_id).load(stored[user_id])

    async def reload(self) -> None:
        users = await self._store.read(all_users)
        self._by_id = {user.id: user for user in users}
        self._by_name = {name_key(user.name): user for user in users}
