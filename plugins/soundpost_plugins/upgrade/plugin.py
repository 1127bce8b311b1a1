"""Upgrades from a release manifest. The launcher does the switching, and the going back."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from soundpost import (
    Conflict,
    Context,
    Finding,
    Invalid,
    Job,
    Message,
    SoundpostError,
    command,
    follow,
    hookimpl,
    in_thread,
    route,
)
from soundpost_launcher import ReleaseError, Releases, running_build
from soundpost_plugins.upgrade import wire
from soundpost_plugins.upgrade.applying import apply
from soundpost_plugins.upgrade.building import Builder
from soundpost_plugins.upgrade.fetching import Offer, find_offer
from soundpost_plugins.upgrade.manifest import Channel
from soundpost_plugins.upgrade.progress import Progress, Tracker
from soundpost_plugins.upgrade.settings import UpgradeSettings

F = TypeVar("F", bound=Callable[..., object])
CONTAINER_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))
BASE = "the base install"
YES = click.option("--yes", is_flag=True, help="Restore the database without asking.")


def builder_options(function: F) -> F:
    folder = click.Path(file_okay=False, path_type=Path)
    for option in (
        click.option("--wheels", type=folder, help="Take the dependencies from this folder."),
        click.option("--lite", is_flag=True, help="The build without the web player."),
        click.option("--channel", type=click.Choice(["stable", "dev"]), default="stable"),
        click.argument("site", type=folder),
    ):
        function = option(function)
    return function


class Upgrade:
    """Upgrade the server from a release manifest, and go back."""

    api_version = 1
    Settings = UpgradeSettings

    def __init__(self, ctx: Context[UpgradeSettings]) -> None:
        self.ctx = ctx
        database = ctx.store.path
        self.releases = Releases(ctx.server_dir, is_postgres=not database, database=database)
        self.tracker = Tracker(self.releases)

    @hookimpl
    async def diagnose(self) -> list[Finding]:
        failure = self.tracker.read().error
        return [Finding(level="warning", message=failure)] if failure else []

    @route("GET /upgrade/check")
    async def check(self) -> wire.Check:
        """Say whether the running channel has a newer release."""
        running, found = running_build(), await self._look()
        offer = found if isinstance(found, Offer) else None
        newer = offer if offer and offer.release.build.is_newer_than(running) else None
        return wire.Check(
            is_docker=any(mark.exists() for mark in CONTAINER_MARKS),
            has_update=newer is not None,
            current_version=running.version,
            current_channel=running.channel,
            current_build_type=running.build_type,
            latest_version=newer.release.version if newer else running.version,
            release_notes=newer.release.release_notes if newer else "",
            current=wire.Current.running(),
            updates={running.channel: wire.Available.of(newer)} if newer else {},
            error=found.error if isinstance(found, wire.Absent) else "",
            last_failure=(await self.progress()).error,
        )

    @route("GET /upgrade/versions")
    async def versions(self) -> wire.Versions:
        """The running build, and the newest release of its channel."""
        found, other = await self._look(), wire.Absent(error=_other_channel())
        ours = wire.Available.of(found) if isinstance(found, Offer) else found
        stable, dev = (ours, other) if running_build().channel == "stable" else (other, ours)
        return wire.Versions(current=wire.Current.running(), stable=stable, dev=dev)

    @route("GET /upgrade/progress")
    async def progress(self) -> Progress:
        """How far an upgrade is, or why the last one failed."""
        return await asyncio.to_thread(self.tracker.read)

    @route("POST /upgrade/start")
    async def start_upgrade(self, body: wire.Start) -> Message:
        """Begin an upgrade, which ends in a restart."""
        if body.version_type != running_build().channel:
            raise Invalid(_other_channel())
        if not (begun := await self._begin()):
            raise Conflict(_up_to_date())
        return Message(message=f"Upgrading to Soundpost {begun[0].release.build}")

    @route("GET /upgrade/rollback")
    async def way_back(self) -> wire.WayBack:
        """Say what a rollback would return to, and what it would restore."""
        return await self._way_back(to_base=False)

    @route("GET /upgrade/reset")
    async def way_to_base(self) -> wire.WayBack:
        """Say whether a reset would change the release, and what it would restore."""
        return await self._way_back(to_base=True)

    @route("POST /upgrade/rollback")
    async def rollback(self, body: wire.GoBack | None = None) -> Message:
        """Restart in the previous release."""
        return await self._go_back(body or wire.GoBack(), to_base=False)

    @route("POST /upgrade/reset")
    async def reset(self, body: wire.GoBack | None = None) -> Message:
        """Restart in the base install."""
        return await self._go_back(body or wire.GoBack(), to_base=True)

    @command("upgrade check", third_parties=False)
    async def check_command(self) -> None:
        """Say whether there is a newer release, and why the last upgrade failed if it did."""
        running = running_build()
        click.echo(f"This is Soundpost {running} ({running.channel}, {running.build_type}).")
        if said := (progress := await self.progress()).error or progress.current_step:
            click.echo(said)
        release = (await self._offer()).release
        if release.build.is_newer_than(running):
            click.echo(f"Soundpost {release.build} is available. Run: soundpost upgrade apply")
            click.echo(release.release_notes, nl=bool(release.release_notes))
        else:
            click.echo(_up_to_date())

    @command("upgrade apply")
    async def apply_command(self) -> None:
        """Download, test and select the newest release. A running server restarts in it."""
        if not (begun := await self._begin()):
            click.echo(_up_to_date())
            return
        offer, job = begun
        await follow(job)
        if not await in_thread(self.releases.carry_out):
            click.echo("Waiting for the server to restart.")
            for pause in self.releases.wait_for_server():
                await asyncio.sleep(pause)
        if (state := self.releases.state()).failure:
            raise SoundpostError(f"{state.failure}\n{state.notice}".strip())
        how = "selected, and must pass its first start" if state.unproven else "serving"
        click.echo(f"Soundpost {offer.release.build} is {how}.")

    # Once there has been an upgrade, the launcher answers these two itself.

    @command("upgrade rollback", third_parties=False)
    @YES
    async def rollback_command(self, yes: bool) -> None:
        """Return to the previous release."""
        click.echo((await self.rollback(wire.GoBack(restore_database=yes))).message)

    @command("upgrade reset", third_parties=False)
    @YES
    async def reset_command(self, yes: bool) -> None:
        """Return to the base install."""
        click.echo((await self.reset(wire.GoBack(restore_database=yes))).message)

    @command("upgrade build", third_parties=False)
    @builder_options
    @click.option(
        "--source", default=".", type=click.Path(True, path_type=Path), help="A checkout."
    )
    @click.option("--notes", default="", help="What is new in it.")
    async def build_command(self, source: Path, notes: str, **options: Any) -> None:
        """Build a release into the folder SITE, and list it in the manifest there."""
        release = await in_thread(self._builder(**options).build, source, notes)
        click.echo(f"Built Soundpost {release.build} for {self.releases.platform}.")

    @command("upgrade add-platform", third_parties=False)
    @builder_options
    async def add_platform_command(self, **options: Any) -> None:
        """Add this machine's dependency wheels to the newest release in SITE."""
        release = await in_thread(self._builder(**options).add_platform)
        click.echo(f"Soundpost {release.build} is built for {', '.join(release.dependencies)}.")

    def _builder(self, site: Path, channel: Channel, lite: bool, wheels: Path | None) -> Builder:
        return Builder(
            site=site,
            channel=channel,
            build_type="lite" if lite else "full",
            platform=self.releases.platform,
            wheels=wheels,
        )

    async def _offer(self) -> Offer:
        return await find_offer(self.ctx, running_build(), self.releases.platform)

    async def _look(self) -> Offer | wire.Absent:
        try:
            return await self._offer()
        except SoundpostError as error:
            return wire.Absent(error=self.ctx.redact(str(error)))

    async def _begin(self) -> tuple[Offer, Job] | None:
        with ExitStack() as stack:
            stack.enter_context(self._alone())
            state = self.releases.state()
            if (state.wanted is not None or state.unproven) and self.releases.is_serving():
                raise Conflict("The server is still changing to another release")
            if state.wanted is not None:
                raise Conflict("A change of release is waiting. Start the server to make it.")
            offer = await self._offer()
            if not offer.release.build.is_newer_than(running_build()):
                return None

            async def work(job: Job) -> None:
                def show(progress: Progress) -> None:
                    job.step, job.done, job.total = progress.current_step, progress.progress, 100

                with lock:
                    self.tracker.on_change = show
                    await apply(self.ctx, self.releases, offer, self.tracker)

            job = self.ctx.jobs.start("upgrade", work)
            lock = stack.pop_all()
            return offer, job

    async def _way_back(self, *, to_base: bool) -> wire.WayBack:
        with _refusals_as_conflicts():
            previous = await in_thread(self.releases.previous)
            cost = previous and await in_thread(self.releases.cost_of_going_back, to_base=to_base)
        return wire.WayBack(previous=previous and (BASE if to_base else previous), cost=cost)

    async def _go_back(self, request: wire.GoBack, *, to_base: bool) -> Message:
        with self._alone():
            cost = await in_thread(self.releases.cost_of_going_back, to_base=to_base)
            if cost and not request.restore_database:
                raise Conflict(f'{cost} To agree, send {{"restore_database": true}}.')
            target = await in_thread(self.releases.ask_to_go_back, to_base=to_base)
            self.tracker.clear()
        return Message(message=f"Going back to {target}. {cost}".strip())

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with _refusals_as_conflicts(), self.releases.alone():
            yield


@contextmanager
def _refusals_as_conflicts() -> Iterator[None]:
    try:
        yield
    except ReleaseError as error:
        raise Conflict(str(error)) from None


def _other_channel() -> str:
    return f"This server is on the {running_build().channel} channel, and cannot change to another"


def _up_to_date() -> str:
    return f"Soundpost {running_build()} is up to date."
