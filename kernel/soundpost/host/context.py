"""What a plugin is given to work with."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

import aiohttp

from soundpost.catalogue.service import Catalogue
from soundpost.host.hooks import Hooks
from soundpost.jobs import Jobs
from soundpost.network.service import Network
from soundpost.playback.activity import Activity
from soundpost.services import Service, Services
from soundpost.settings import Config
from soundpost.store import Store
from soundpost.web.routes import Route

if TYPE_CHECKING:
    from soundpost.host.plugins import Plugins
    from soundpost.kernel import Kernel

S = TypeVar("S")
T = TypeVar("T")


class Context(Generic[S]):
    """One plugin's view of the kernel. `S` is its settings class."""

    def __init__(self, kernel: "Kernel", name: str) -> None:
        self.name = name
        self.log = logging.getLogger(f"soundpost.plugins.{name}")
        self.serving = kernel.serving
        """False while the plugin runs only for a CLI command, or in an upgrade's trial."""
        self.store: Store = kernel.store
        self.songs: Catalogue = kernel.songs
        self.hooks: Hooks = kernel.hooks
        self.services: Services = kernel.services
        self.config: Config = kernel.config
        self.plugins: Plugins = kernel.plugins
        self.network: Network = kernel.network
        self.activity: Activity = kernel.activity
        self.server_dir: Path = kernel.data_dir
        """The server's data folder. Keep the plugin's files in `data_dir`."""
        self.base_path: str = kernel.router.base_path
        """Where a reverse proxy puts the server, such as `/music`."""
        self.routes: Callable[[], list[Route]] = kernel.router.live_routes
        """Lists the routes of the kernel and of the running plugins."""
        self.drafts_dir: Path = kernel.drafts_dir
        """A place for audio drafts, which is swept after a crash."""
        self.redact: Callable[[str], str] = kernel.redact
        """Masks secret settings, and the parts of URLs and headers where secrets travel."""
        self.jobs = Jobs(kernel.store, name, self.log, kernel.redact)
        self._secrets = kernel.secrets
        self._undo = AsyncExitStack()

    @property
    def settings(self) -> S:
        """The plugin's settings as they are now. Read them at each use."""
        return cast(S, self.config._values(self.name))

    @property
    def http(self) -> aiohttp.ClientSession:
        """The plugin's HTTP client. It reaches public hosts, and those that the owner allowed."""
        return self.network.session(self.name)

    @property
    def data_dir(self) -> Path:
        """The plugin's own folder, inside the server's data folder."""
        (folder := self.server_dir / self.name).mkdir(exist_ok=True)
        return folder

    def conceal(self, *secrets: str) -> None:
        """Mask these in logs and errors, as secret settings are, until the process ends."""
        self._secrets.update(secrets)

    def offer(self, key: Service[T], service: T) -> None:
        """Offer a service to other plugins until this one stops."""
        self.services._offer(key, service)
        self._undo.callback(self.services._withdraw, key)

    def watch(self, topic: str, watcher: Callable[[], Awaitable[Any]]) -> None:
        """Call `watcher` after any process has written with `announce=topic`."""
        self._undo.callback(self.store._watch(topic, watcher))

    async def _close(self) -> None:
        await self.jobs._stop()
        await self._undo.aclose()
