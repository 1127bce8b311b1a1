"""An upgrade, up to the point where the launcher takes over. Until then, nothing has changed."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from soundpost import Context, SoundpostError, Unavailable, in_thread
from soundpost_launcher import Releases, running_build
from soundpost_plugins.upgrade.fetching import Offer, download
from soundpost_plugins.upgrade.installing import Trial, install
from soundpost_plugins.upgrade.progress import Tracker
from soundpost_plugins.upgrade.settings import UpgradeSettings

ROOM_PER_BYTE = 5  # the wheels, and what they unpack to


async def apply(
    ctx: Context[UpgradeSettings], releases: Releases, offer: Offer, tracker: Tracker
) -> None:
    """The caller is inside `releases.alone()`."""
    try:
        tracker.update("downloading", 0, "Preparing")
        await in_thread(releases.record_failure, "")
        async with _scratch(releases.folder) as scratch:
            await _prepare(ctx, releases, offer, tracker, scratch)
    except asyncio.CancelledError:
        if releases.state().wanted is None:
            releases.record_failure("The upgrade was interrupted.")
        raise
    except (SoundpostError, OSError) as error:
        refusal = f"Soundpost {offer.release.build} was refused, and {running_build()} stays."
        failure = f"{refusal} {ctx.redact(str(error))}"
        await in_thread(releases.record_failure, failure)
        raise SoundpostError(failure) from None
    finally:
        tracker.clear()


async def _prepare(
    ctx: Context[UpgradeSettings], releases: Releases, offer: Offer, tracker: Tracker, scratch: Path
) -> None:
    total, done = sum(each.size for each in offer.wheels), 0
    if shutil.disk_usage(scratch).free < (needed := total * ROOM_PER_BYTE):
        raise Unavailable(f"It needs {needed / 2**20:.0f} MiB of room in the data folder")

    def count(size: int) -> None:
        nonlocal done
        done += size
        tracker.update("downloading", 50 * done // total, "Downloading")

    for wheel in offer.wheels:
        await download(ctx.http, offer.folder / wheel.name, wheel, scratch / wheel.name, count)

    tracker.update("testing", 50, "Installing")
    packages = scratch / "packages"
    await install([scratch / each.name for each in offer.wheels], packages, offer.release.build)

    # A plugin that fails already must not stand in the way of the release that may mend it.
    plugins = [each.name for each in ctx.plugins.all() if each.running]
    trial = Trial(ctx, packages, scratch / "data")
    tracker.update("testing", 70, "Running it")
    await trial.show_help()
    tracker.update("testing", 80, "Starting it on a copy of the database")
    await trial.serve(plugins)

    tracker.update("replacing", 90, "Selecting it")
    patience = ctx.settings.start_timeout
    await in_thread(releases.ask_for, packages, plugins=plugins, patience=patience)


@asynccontextmanager
async def _scratch(home: Path) -> AsyncIterator[Path]:
    def sweep() -> None:
        for folder in home.glob("scratch-*"):
            shutil.rmtree(folder, ignore_errors=True)

    await in_thread(sweep)  # what a kill left
    try:
        yield Path(tempfile.mkdtemp(prefix="scratch-", dir=home))
    finally:
        await in_thread(sweep)
