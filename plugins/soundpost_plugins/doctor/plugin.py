"""`soundpost doctor`: the server's own checks, and then what each plugin's `diagnose` finds."""

import click

from soundpost import (
    Context,
    Finding,
    NoSettings,
    Unavailable,
    command,
    hookimpl,
    in_thread,
    library,
)
from soundpost_plugins.doctor.api import diagnose, print_finding
from soundpost_plugins.doctor.mounts import network_share_warning
from soundpost_plugins.doctor.storage import examine_counts, examine_data_folder, examine_database

Findings = list[tuple[str, Finding]]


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
        store = self.ctx.store
        if recount:
            await store.write(library.count_afresh)
        findings = [("data folder", examine_data_folder(self.ctx.server_dir))]
        findings += [("database", f) for f in await store.read(lambda: examine_database(store))]
        findings += [("library", await store.read(examine_counts))]
        findings += [*await self._plugins(), *self._settings(), *await self._diagnoses()]
        for subject, finding in findings:
            print_finding(subject, finding)
        return any(finding.level == "error" for _, finding in findings)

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
