"""The page, and every plugin's files for it. All else that it needs comes from the public API."""

import io
from pathlib import Path

from aiohttp import hdrs, web
from attrs import field, frozen

from soundpost import Context, Invalid, NoSettings, NotFound, in_thread, route
from soundpost_plugins.web import assets, page

LONGEST_QR_TEXT = 1000
NO_FILE = "The web player has no such file"


@frozen
class QrText:
    text: str = field(repr=False)


@frozen(kw_only=True)
class PluginFiles:
    name: str
    running: bool
    version: str
    has_script: bool
    has_style: bool
    languages: list[str]


@frozen
class PluginList:
    plugins: list[PluginFiles]


class WebPlayer:
    """Listen and manage the server in a browser."""

    api_version = 1

    def __init__(self, ctx: Context[NoSettings]) -> None:
        self._ctx = ctx
        self._assets: dict[str, assets.Assets] = {}

    @route("GET /", public=True, prefix="")
    async def front_page(self) -> web.Response:
        """The player's only page."""
        own = await in_thread(assets.listed, assets.STATIC)  # so that an edit shows on reload
        self._assets[self._ctx.name] = own
        html, policy = await in_thread(page.render, own)
        headers = {
            "Content-Security-Policy": policy,
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-cache",
        }
        return web.Response(text=html, content_type="text/html", headers=headers)

    @route("GET /web/plugins", access="guest")
    async def plugins(self) -> PluginList:
        """List the plugins that add to the page."""
        running = {each.name: each.running for each in self._ctx.plugins.all()}
        del running[self._ctx.name]
        found = await self._list(*running)
        return PluginList(
            [
                PluginFiles(
                    name=name,
                    running=running[name],
                    version=each.version,
                    has_script=assets.SCRIPT in each.files,
                    has_style=assets.STYLE in each.files,
                    languages=each.languages,
                )
                for name, each in found.items()
            ]
        )

    @route("GET /web/{plugin}/{version}/{name:.+}", public=True, prefix="")
    async def asset(self, plugin: str, version: str, name: str) -> web.Response:
        """A running plugin's script, style sheet or picture. It is kept until `version` changes."""
        if not self._is_running(plugin):
            raise NotFound(NO_FILE)
        # A page that is open outlives a restart, and so may ask before anything is listed.
        found = self._assets.get(plugin) or (await self._list(plugin)).get(plugin)
        if not found or not (path := found.files.get(name)):
            raise NotFound(NO_FILE)
        try:
            body = await in_thread(path.read_bytes)
        except OSError:
            raise NotFound(NO_FILE) from None
        kept = "max-age=31536000, immutable" if version == found.version else "no-cache"
        kind = assets.CONTENT_TYPES[path.suffix]
        return web.Response(body=body, headers={hdrs.CONTENT_TYPE: kind, hdrs.CACHE_CONTROL: kept})

    def _is_running(self, plugin: str) -> bool:
        try:
            return self._ctx.plugins.info(plugin).running
        except NotFound:  # its message would tell a stranger which plugins there are
            return False

    async def _list(self, *names: str) -> dict[str, assets.Assets]:
        """Read the files of these plugins afresh, leaving out those that add nothing."""
        packages = {name: self._ctx.plugins.folder(name) for name in names}
        folders = {name: package / "static" for name, package in packages.items() if package}
        self._assets |= (found := await in_thread(self._read, folders))
        return found

    def _read(self, folders: dict[str, Path]) -> dict[str, assets.Assets]:
        found = {}
        for name, folder in folders.items():
            try:
                if (folder / assets.SCRIPT).is_file() or (folder / assets.LANGUAGES).is_dir():
                    found[name] = assets.listed(folder)
            except OSError as error:
                self._ctx.log.warning("%s is left off the page: %s", name, error)
        return found

    @route("POST /qr-code", access="guest")
    async def qr_code(self, body: QrText) -> web.Response:
        """Draw a text as a QR code, in SVG."""
        import segno  # seldom needed, so not at every start

        if len(body.text.encode()) > LONGEST_QR_TEXT:
            raise Invalid(f"text may be at most {LONGEST_QR_TEXT} bytes")
        code, svg = await in_thread(segno.make_qr, body.text), io.BytesIO()
        code.save(svg, kind="svg", light="white", omitsize=True)
        return web.Response(body=svg.getvalue(), content_type="image/svg+xml")
