"""Changing a user's playlists inside another plugin's transaction."""

import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

from soundpost import Invalid, TooLarge, raw_rows
from soundpost.library import Viewer
from soundpost_plugins.playlists import access, entries, origins, repository
from soundpost_plugins.playlists.api import Contents
from soundpost_plugins.playlists.ordering import numbered
from soundpost_plugins.playlists.smart import evaluation, nsp
from soundpost_plugins.playlists.tables import BUILT_IN, ContributorRow, OriginRow, PlaylistRow


class Writer:
    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer

    def _own(self, id: int) -> PlaylistRow:
        access.require(self._viewer, row := repository.get(self._viewer, id), "edit")
        return row

    def named(self, name: str) -> int | None:
        row = repository.named(self._viewer, unicodedata.normalize("NFC", name))
        return row.id if row and row.id not in BUILT_IN else None

    def owns_any(self) -> bool:
        return bool(PlaylistRow.select().where(PlaylistRow.user == self._viewer.user_id).exists())

    def made_of_files(self) -> dict[str, int | None]:
        columns = OriginRow.playlist, OriginRow.given_name
        known = origins.by_path("m3u", *columns) | origins.by_path("nsp", *columns)
        return {path: id for path, (id, given_name) in known.items() if given_name}

    def contents(self, id: int) -> Contents | None:
        row = repository.find(self._viewer, id)
        if row is None or access.right_to(self._viewer, row, ()) != "edit":
            return None
        others = ContributorRow.select(ContributorRow.user).where(ContributorRow.playlist == id)
        return Contents(
            name=row.name,
            description=row.description,
            public=bool(row.public),
            rules=row.rules or "",
            song_ids=entries.of(self._viewer, row).song_ids(),
            cover=row.cover or row.cover_url,
            contributor_ids=sorted(user for (user,) in raw_rows(others)),
        )

    def create(
        self,
        names: Sequence[str],
        song_ids: Sequence[int] = (),
        *,
        description: str = "",
        public: bool = False,
        rules: str | None = None,
    ) -> int:
        viewer = self._viewer
        name = repository.free_name(viewer, *(unicodedata.normalize("NFC", n) for n in names))
        if rules:
            evaluation.check(
                PlaylistRow(id=0, user=viewer.user_id, name=name, created_at=0, rules=rules)
            )
        radios = repository.songs_for(viewer, "radio").rows_of(song_ids, ["id"])
        type = "radio" if 0 < len(radios) == len(song_ids) else "normal"
        values = {"description": description, "public": public, "rules": rules}
        id: int = repository.create(viewer, name, type, id=None, **values).id
        self.store(id, song_ids)
        return id

    def navidrome_rules(self, text: str, libraries: Mapping[int, Path]) -> str:
        prefixes = nsp.folder_prefixes(self._viewer, libraries)
        try:
            return nsp.parse(text.encode(errors="replace"), prefixes).rules.checked().text
        except TooLarge as error:
            raise Invalid(str(error)) from None

    def store(self, id: int, song_ids: Sequence[int]) -> None:
        if not (row := self._own(id)).rules:
            own = entries.of(self._viewer, row)
            own.store(numbered(own.fitting(song_ids, or_missing=True)))

    def await_file(self, id: int, path: str) -> None:
        row = self._own(id)
        origins.await_file(row, path, entries.of(self._viewer, row).song_ids())

    def withdraw(self, id: int) -> bool | None:
        if not (row := PlaylistRow.get_or_none(id=id, auto_created=True)):
            return None
        was_public = bool(row.public)
        repository.change(row, public=False)
        if not self._viewer.is_administrator:
            repository.hand_over(row, self._viewer)
        return was_public

    def give_back(self, id: int, public: bool) -> None:
        repository.hand_over(row := self._own(id), None)
        repository.change(row, public=row.public or public)

    def note_navidrome_id(self, id: int, navidrome_id: str) -> None:
        repository.note(self._own(id).id, navidrome_id=navidrome_id)

    def delete(self, id: int) -> None:
        OriginRow.delete().where(OriginRow.playlist == self._own(id).id).execute()
        repository.delete({id}.difference(BUILT_IN))
