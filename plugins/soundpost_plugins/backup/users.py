"""The users in a backup. Everything here runs inside the backup's transaction."""

from typing import Any

from attrs import Factory, asdict, fields_dict, frozen

from soundpost import Conflict, Invalid, Limits, Permission, Role, User, UserWriter


@frozen(kw_only=True)
class SavedUser:
    name: str
    role: Role
    permissions: list[Permission] = Factory(list)
    limits: Limits = Factory(Limits)
    settings: dict[str, Any] = Factory(dict)


KEYS = tuple(fields_dict(SavedUser))


def describe(user: User, settings: dict[str, Any]) -> dict[str, Any]:
    return asdict(user, filter=lambda field, _: field.name != "id") | {"settings": settings}


def find_or_add(writer: UserWriter, saved: list[SavedUser]) -> tuple[dict[int, str], int]:
    """Return each one's name by their id here, and how many of those are new.

    The first is the file's first administrator. An account that is here keeps its rights.
    """
    first = next(user for user in writer.all() if user.role == "administrator")
    found = [writer.find(each.name) for each in saved]
    if not saved:
        return {first.id: first.name}, 0
    if saved[0].role != "administrator":
        raise Invalid("users[0] must be the first administrator")
    if not found[0] and first not in found:  # or else two people's listening would be mixed
        found[0] = first
    names: dict[int, str] = {}
    for index, (each, known) in enumerate(zip(saved, found, strict=True)):
        rights = {"permissions": each.permissions, "limits": each.limits}
        try:
            user = known or writer.add(each.name, each.role, **rights)
            if user.id in names:
                raise Invalid(f"{each.name} is there twice")
            writer.add_settings(user.id, each.settings)
        except (Conflict, Invalid) as error:
            raise Invalid(f"users[{index}]: {error}") from None
        names[user.id] = each.name
    return names, found.count(None)
