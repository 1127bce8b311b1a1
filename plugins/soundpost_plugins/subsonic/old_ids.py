"""Apps keep the ids of the server that this one has replaced, in queues and unsent plays."""

import re
from collections.abc import Iterable

from soundpost_plugins.subsonic import ids
from soundpost_plugins.subsonic.api import OLD_IDS
from soundpost_plugins.subsonic.call import Call

PARAMETERS = frozenset("id albumId artistId playlistId songId songIdToAdd current mediaId".split())
REMOTE_ASIDE = 2**30 + 2  # the remote songs' id, where an old music folder has taken theirs
_OURS = re.compile(r"\d{0,18}|(album|artist|playlist|dir|cover)-.*", re.DOTALL)


async def translate(call: Call) -> None:
    """Put this server's ids in their place, so that no endpoint has to know."""
    given = call.parameters
    if "musicFolderId" in given:
        await _translate_folders(call)
    foreign = {v for name, v in given.items() if name in PARAMETERS and not _OURS.fullmatch(v)}
    if not (foreign and (old_ids := call.ctx.services.find(OLD_IDS))):
        return
    found = await old_ids.look_up(foreign, call.user.id)
    ours = {old: f"{kind}-{id}".removeprefix("song-") for old, (kind, id) in found.items()}
    if found:  # one that was deleted there must not cost the rest of a queue or of unsent plays
        ours = dict.fromkeys(foreign, "0") | ours
    pairs = [(name, ours.get(v, v) if name in PARAMETERS else v) for name, v in given.items()]
    given.clear()
    given.extend(pairs)


async def _old_folders(call: Call) -> dict[int, list[int]]:
    """This server's music folders by the ids that apps know, where those differ."""
    old_ids = call.ctx.services.find(OLD_IDS)
    old = await old_ids.music_folders() if old_ids else {}
    found = {id: list(map(ids.music_folder_id, roots)) for id, roots in old.items()}
    return found | {REMOTE_ASIDE: [ids.REMOTE_FOLDER]} if ids.REMOTE_FOLDER in old else found


async def _translate_folders(call: Call) -> None:
    old = {str(id): list(map(str, ours)) for id, ours in (await _old_folders(call)).items()}
    named = call.parameters.popall("musicFolderId")
    call.parameters.extend([("musicFolderId", ours) for id in named for ours in old.get(id, [id])])


async def folders_as_known(call: Call, folders: Iterable[int]) -> list[int]:
    """Apps drop a folder that is no longer listed, so each is listed under the id that it had."""
    known = {ours[0]: id for id, ours in (await _old_folders(call)).items() if len(ours) == 1}
    return [known.get(id, id) for id in folders]
