"""`soundpost doctor`: the server's own checks, and then what each plugin's `diagnose` finds."""

import click
from attrs import frozen

from soundpost import (
    Context,
    Finding,
    Message,
    NoSettings,
    Unavailable,
    command,
    hookimpl,
    in_thread,
    library,
    route,
)
from soundpost_plugins.doctor.api import diagnose, print_finding
from soundpost_plugins.doctor.mounts import network_share_warning
from soundpost_plugins.doctor.storage import examine_counts, examine_data_folder, examine_database

Findings = list[tuple[str, Finding]]
COUNTS = "library"


@frozen
class HealthCheck:
    """`level` is "ok", "warning" or "error"."""

    subject: str
    level: str
    message: str


@frozen
class HealthReport:
    checks: list[HealthCheck]


class Doctor:
    """Check the installation."""

    api_version = 1

    def __init__(self, ctx: Context[NoSettings]) -> None:
        self.ctx = ctx

    @hookimpl
    async def background(self) -> None:
        if (path := self.ctx.store.path) and (risk := await in_thread(network_share_warning, path)):
            self.ctx.log.warning("%s", risk)

    @command("doctor")
    @click.option("--recount", is_flag=True, help="First work out the stored counts anew.")
    async def doctor(self, recount: bool) -> bool:
        """Check the folders, the database, ffmpeg and the plugins."""
        if recount:
            await self.recount()
        for subject, finding in (findings := await self._examine()):
            print_finding(subject, finding)
        if any(subject == COUNTS and each.level == "error" for subject, each in findings):
            click.echo("Mend the counts with `soundpost doctor --recount`.")
        return any(finding.level == "error" for _, finding in findings)

    @route("GET /doctor")
    async def report(self) -> HealthReport:
        """Check the folders, the database, ffmpeg and the plugins."""
        found, redact = await self._examine(), self.ctx.redact
        return HealthReport(
            [HealthCheck(name, each.level, redact(each.message)) for name, each in found]
        )

    @route("POST /doctor/recount")
    async def recount(self) -> Message:
        """Work out the stored counts anew, which mends any that are wrong."""
        await self.ctx.store.write(library.count_afresh)
        return Message("The library is counted anew")

    async def _examine(self) -> Findings:
        store = self.ctx.store
        database = await store.read(lambda: examine_database(store), slow=True)
        return [
            ("data folder", await in_thread(examine_data_folder, self.ctx.server_dir)),
            *(("database", finding) for finding in database),
            (COUNTS, await store.read(examine_counts, slow=True)),
            *await self._plugins(),
            *self._settings(),
            *await self._diagnoses(),
        ]

    async def _plugins(self) -> Findings:
        plugins = await self.ctx.plugins.in_server() or self.ctx.plugins.all()
        message = f"{sum(each.running for each in plugins)} running"
        if off := [each.name for each in plugins if not each.enabled]:
            message += f"; off: {', '.join(off)}"
        failures = [(each.name, _error(each.error)) for each in plugins if each.error]
        return [*failures, ("plugins", Finding(level="ok", message=message))]

    def _settings(self) -> Findings:
        findings = []
        for name in (each.name for each in self.ctx.plugins.all() if each.running):
            try:
                self.ctx.config.require(name)
            except Unavailable as error:
                findings.append((name, _error(error)))
        return findings

    async def _diagnoses(self) -> Findings:
        return [
            (outcome.plugin, finding)
            for outcome in await self.ctx.hooks.configured().each(diagnose)
            for finding in ([_error(outcome.error)] if outcome.error else outcome.value or [])
        ]


def _error(cause: object) -> Finding:
    return Finding(level="error", message=str(cause))
