"""The page that a link opens. It is the same for all, and reads the token from its address."""

from pathlib import Path

from aiohttp import web

from soundpost import NotFound, in_thread, route
from soundpost_plugins.web.api import translator_files

STATIC = Path(__file__).parent / "static"
TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "media", "connect")),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(POLICY),
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
    "Cache-Control": "no-cache",
}


def _read_files() -> dict[str, bytes]:
    paths = {path.name: path for path in STATIC.iterdir()} | translator_files()
    files = {name: path.read_bytes() for name, path in paths.items()}
    languages = " ".join(path.stem for path in paths.values() if path.suffix == ".json")
    return files | {"page.html": files["page.html"].replace(b"$languages", languages.encode())}


class PageRoutes:
    _files: dict[str, bytes]

    async def load_page(self) -> None:
        """Once, so that strangers' requests for it take no thread."""
        self._files = await in_thread(_read_files)

    @route("GET /share", public=True, prefix="")
    async def share_page(self) -> web.Response:
        """The page that a link opens."""
        return await self.share_asset("page.html")

    @route(
        r"GET /share/{name:page\.js|page\.css|icon\.svg|language\.js|[\w-]+\.json}",
        public=True,
        prefix="",
    )
    async def share_asset(self, name: str) -> web.Response:
        """That page's script, style sheet, icon or translations."""
        if name not in self._files:
            raise NotFound("A link's page has no such file")
        kind = TYPES[Path(name).suffix]
        return web.Response(
            body=self._files[name], content_type=kind, charset="utf-8", headers=HEADERS
        )
