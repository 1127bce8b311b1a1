"""Remote songs: fetching them, checking them, and healing them when a source dies."""

from soundpost import AudioInfo, Context, Rejection, Song, Source, hookimpl
from soundpost_plugins.orchestrator import validation
from soundpost_plugins.orchestrator.api import FINDER
from soundpost_plugins.orchestrator.check_routes import CheckRoutes
from soundpost_plugins.orchestrator.checker import Checker
from soundpost_plugins.orchestrator.checks import CheckRow
from soundpost_plugins.orchestrator.choices import Choices
from soundpost_plugins.orchestrator.commands import SourceCommands
from soundpost_plugins.orchestrator.finding import Finder
from soundpost_plugins.orchestrator.healer import Healer
from soundpost_plugins.orchestrator.health import Health, OutcomeRow
from soundpost_plugins.orchestrator.health_routes import HealthRoutes
from soundpost_plugins.orchestrator.review_routes import ReviewRoutes
from soundpost_plugins.orchestrator.searching import Searcher
from soundpost_plugins.orchestrator.settings import OrchestratorSettings
from soundpost_plugins.orchestrator.song_routes import SongSourceRoutes
from soundpost_plugins.orchestrator.source_routes import SourceRoutes
from soundpost_plugins.orchestrator.waiting import WaitingRow
from soundpost_plugins.stream.api import FETCHER


class Orchestrator(
    SourceRoutes, HealthRoutes, SongSourceRoutes, ReviewRoutes, CheckRoutes, SourceCommands
):
    """Fetch remote songs, and find the same recording elsewhere when a source dies."""

    api_version = 1
    Settings = OrchestratorSettings
    tables = (WaitingRow, CheckRow, OutcomeRow)

    def __init__(self, ctx: Context[OrchestratorSettings]) -> None:
        self.ctx = ctx
        self.health = Health(ctx)
        self.searcher = Searcher(ctx, self.health)
        self.healer = Healer(ctx, self.health, self.searcher)
        self.choices = Choices(ctx, self.healer)
        self.checker = Checker(ctx, self.health, self.healer)
        ctx.offer(FETCHER, self.healer)
        ctx.offer(FINDER, Finder(ctx, self.searcher))

    @hookimpl
    async def start(self) -> None:
        await self.health.load()

    @hookimpl
    async def background(self) -> None:
        await self.checker.run()

    @hookimpl
    async def validate(self, song: Song, info: AudioInfo, source: Source) -> Rejection | None:
        return validation.judge(song, info, source, self.ctx.settings)

    @hookimpl
    async def on_settings_changed(self, keys: frozenset[str]) -> None:
        self.searcher.forget({key.partition(".")[0] for key in keys})
