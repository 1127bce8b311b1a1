"""What each user makes of the library, over HTTP."""

from soundpost import BackupPart, Context, NoSettings, hookimpl
from soundpost_plugins.listening import backup
from soundpost_plugins.listening.charts import ChartRoutes
from soundpost_plugins.listening.history import HistoryRoutes
from soundpost_plugins.listening.marks import MarkRoutes
from soundpost_plugins.listening.resuming import ResumeRoutes


class Listening(MarkRoutes, HistoryRoutes, ChartRoutes, ResumeRoutes):
    """Keep stars, ratings, bookmarks, the play queue and the history."""

    api_version = 1

    def __init__(self, ctx: Context[NoSettings]) -> None:
        self.ctx = ctx

    @hookimpl
    async def backup_part(self) -> BackupPart:
        return BackupPart(
            key="listening",
            export=backup.export,
            restore=backup.restore,
            personal=True,
            shape=backup.Saved,
        )
