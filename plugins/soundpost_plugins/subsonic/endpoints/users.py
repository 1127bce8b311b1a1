"""Users. Subsonic's many roles come down to a role here and its permissions."""

import os
from typing import Any

import attrs

from soundpost import Forbidden, Limits, NotFound, Permission, User
from soundpost_plugins.auth.api import ACCOUNTS
from soundpost_plugins.subsonic import ids
from soundpost_plugins.subsonic.api import PODCASTS
from soundpost_plugins.subsonic.call import Call, endpoint
from soundpost_plugins.subsonic.credentials import decoded
from soundpost_plugins.subsonic.documents import Document
from soundpost_plugins.subsonic.endpoints.folders import music_folders
from soundpost_plugins.subsonic.old_ids import folders_as_known

PERMISSIONS: dict[str, Permission] = {"uploadRole": "add_remote_songs", "shareRole": "share"}
NEW_USER = User(id=0, name="", role="member")


async def _describe(call: Call, user: User) -> Document:
    return {
        "username": user.name,
        "scrobblingEnabled": True,
        **dict.fromkeys(("settingsRole", "downloadRole", "commentRole", "streamRole"), True),
        **dict.fromkeys(("jukeboxRole", "videoConversionRole"), False),
        "podcastRole": bool(call.ctx.services.find(PODCASTS)) and user.may("add_remote_songs"),
        **dict.fromkeys(("adminRole", "coverArtRole"), user.may("administrator")),
        "playlistRole": user.may("member"),
        **{name: user.may(permission) for name, permission in PERMISSIONS.items()},
        "folder": await folders_as_known(call, await music_folders(call, user)),
    }


async def _named(call: Call, name: str) -> User:
    """The caller or, for an administrator, anyone."""
    if (user := await call.ctx.users.find(name)) and user.id == call.user.id:
        return user
    call.user.require("administrator")
    if user is None:
        raise NotFound("There is no such user")
    return user


def _refuse_an_app(call: Call) -> None:
    """An app's password opens `/rest` alone, so it must not lead to one that opens more."""
    if call.app:
        raise Forbidden(
            "An app password cannot set its own account's password, or change administrators. "
            "Use the page, or sign the app in with the account's own password."
        )


async def _rights(call: Call, user: User) -> dict[str, Any]:
    """The user's role, permissions and limits, with what the call says of them."""
    if call.flag("adminRole", user.role == "administrator"):
        return {"role": "administrator"}
    limits = await _limits(call, user.limits)
    if not call.flag("playlistRole", user.may("member")):
        return {"role": "guest", "limits": limits}
    had = user.permissions
    allowed = [each for name, each in PERMISSIONS.items() if call.flag(name, each in had)]
    return {"role": "member", "permissions": allowed, "limits": limits}


async def _limits(call: Call, limits: Limits) -> Limits:
    """An app knows only whole music folders, so a choice of sources or sub-folders is kept."""
    if not (wanted := {ids.number_in(id, "music folder") for id in call.each("musicFolderId")}):
        return limits
    folders = await music_folders(call)
    if unknown := wanted - folders.keys():
        raise NotFound(f"There is no music folder {min(unknown)}")
    roots, every = {folders[id] for id in wanted}, set(folders.values())
    if roots >= every - {b""} and limits.folders is None:
        local = None  # apps send back what they were shown, which must not shut out later folders
    else:
        parts = (limits.folders_in(root) or [os.fsdecode(root)] for root in roots if root)
        local = [folder for part in parts for folder in part]
    if b"" in roots:
        return attrs.evolve(limits, folders=local, sources=limits.sources or None)
    is_left_out = b"" in every or local is not None
    return attrs.evolve(limits, folders=local, sources=[] if is_left_out else limits.sources)


@endpoint("getUser", access="guest")
async def get_user(call: Call) -> Document:
    user = await _named(call, call.text("username") or call.user.name)
    return {"user": await _describe(call, user)}


@endpoint("getUsers")
async def get_users(call: Call) -> Document:
    return {"users": {"user": [await _describe(call, user) for user in call.ctx.users.all()]}}


@endpoint("createUser")
async def create_user(call: Call) -> Document:
    name, password = call.required("username"), decoded(call.required("password"))
    if (rights := await _rights(call, NEW_USER))["role"] == "administrator":
        _refuse_an_app(call)
    await call.ctx.services.get(ACCOUNTS).add(name, password, **rights)
    return {}


@endpoint("updateUser")
async def update_user(call: Call) -> Document:
    user = await _named(call, call.required("username"))
    rights, password = await _rights(call, user), decoded(call.text("password")) or None
    if "administrator" in (user.role, rights["role"]):
        _refuse_an_app(call)
    await call.ctx.services.get(ACCOUNTS).change(user.id, password, **rights)
    return {}


@endpoint("deleteUser")
async def delete_user(call: Call) -> Document:
    user = await _named(call, call.required("username"))
    if user.role == "administrator":
        _refuse_an_app(call)
    await call.ctx.users.change(lambda writer: writer.remove(user.id))
    return {}


@endpoint("changePassword", access="guest")
async def change_password(call: Call) -> Document:
    user = await _named(call, call.required("username"))
    if user.id == call.user.id or user.role == "administrator":
        _refuse_an_app(call)
    await call.ctx.services.get(ACCOUNTS).change(user.id, decoded(call.required("password")))
    return {}
