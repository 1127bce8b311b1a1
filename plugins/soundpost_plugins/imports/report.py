"""What an import did, or would do."""

from collections.abc import Iterator

from attrs import define, field, frozen


@frozen(kw_only=True)
class Arrival:
    """A person of the export, and the `account` that they get. `invitation` is a link's path."""

    name: str
    account: str
    is_new: bool
    invitation: str = field(default="", repr=False)


@define(kw_only=True)
class Report:
    """`matched`, `unsure` and `wanted` count tracks, and `examples` names some of the last two.

    `moved` says where folders are now. `needs_music` says that this server has no music folder yet,
    and `folders` are the old ones that it could scan.
    """

    origin: str
    dry_run: bool
    matched: int
    unsure: int
    wanted: int
    examples: list[str]
    added: dict[str, int]
    left: dict[str, int]
    moved: dict[str, str]
    people: list[Arrival]
    needs_music: bool
    folders: list[str]
    needs_key: bool

    def add(self, what: str, count: int = 1) -> None:
        if count:
            self.added[what] = self.added.get(what, 0) + count

    def leave(self, what: str, count: int = 1) -> None:
        if count:
            self.left[what] = self.left.get(what, 0) + count

    def lines(self) -> Iterator[str]:
        yield f"{self.origin}: {self.matched} matched, {self.unsure} unsure, {self.wanted} wanted."
        yield from (f"  {old} is now {new}" for old, new in self.moved.items())
        yield from (f"  Not here: {name}" for name in self.examples)
        for person in self.people:
            kind = "a new account" if person.is_new else f"the account {person.account}"
            link = person.invitation and f". Send them your server's address + {person.invitation}"
            yield f"{person.name or 'All of it'} goes to {kind}{link}"
        if self.added:
            yield "Would add:" if self.dry_run else "Added:"
            yield from (f"  {what}: {count}" for what, count in self.added.items())
        else:
            yield "There is nothing new."
        if self.left:
            yield "Left out:"
            yield from (f"  {what}: {count}" for what, count in self.left.items())
        if self.dry_run:
            yield "This was a dry run, so nothing has changed."
