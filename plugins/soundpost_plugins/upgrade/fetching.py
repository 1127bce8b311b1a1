"""Fetching the manifest and the wheels. They become code, so every hop has to be trustworthy."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import attrs
from yarl import URL

from soundpost import Conflict, Context, SourceError, open_url, read_body
from soundpost_launcher import Build
from soundpost_plugins.upgrade.manifest import Manifest, Release, Wheel
from soundpost_plugins.upgrade.settings import UpgradeSettings, is_trustworthy

LARGEST_MANIFEST = 4 * 2**20
MANIFEST_SECONDS = 12  # players give up on an API call after 15
MOST_REDIRECTS = 10
REDIRECTS = (301, 302, 303, 307, 308)
NO_ADDRESS = "No manifest is set. Run: soundpost config set upgrade.manifest_url URL"


@attrs.frozen
class Offer:
    """The newest release of the running kind, and the folder that its wheels are in."""

    release: Release
    folder: URL
    wheels: list[Wheel]


async def find_offer(ctx: Context[UpgradeSettings], running: Build, platform: str) -> Offer:
    if not ctx.settings.manifest_url:
        raise Conflict(NO_ADDRESS)
    url = URL(ctx.settings.manifest_url)
    try:
        async with asyncio.timeout(MANIFEST_SECONDS), _open(ctx.http, url) as response:
            content = await read_body(response, LARGEST_MANIFEST)
    except SourceError as error:
        raise SourceError(f"Cannot fetch the manifest at upgrade.manifest_url: {error}") from None
    except TimeoutError:
        raise SourceError(f"The manifest did not arrive within {MANIFEST_SECONDS} s") from None
    release = Manifest.parse(content).newest(running.channel, running.build_type)
    folder = next_hop(url, release.download_url_prefix or ".")
    return Offer(release, folder, release.wheels_for(platform))


async def download(
    http: aiohttp.ClientSession, url: URL, wheel: Wheel, target: Path, count: Callable[[int], None]
) -> None:
    digest, size = hashlib.sha256(), 0
    try:
        async with _open(http, url) as response:
            with target.open("wb") as file:
                async for chunk in response.content.iter_chunked(2**20):
                    if (size := size + len(chunk)) > wheel.size:
                        raise SourceError("It is larger than the manifest says")
                    digest.update(chunk)
                    await asyncio.to_thread(file.write, chunk)
                    count(len(chunk))
        if digest.hexdigest() != wheel.sha256:
            raise SourceError("Its SHA-256 checksum is not the one in the manifest")
    except SourceError as error:
        raise SourceError(f"{wheel.name}: {error}") from None


def next_hop(url: URL, reference: str) -> URL:
    """Follow a redirect or a link, which may be plain HTTP only from loopback to loopback."""
    try:
        target = url.join(URL(reference, encoded=reference.isascii() and " " not in reference))
        if is_trustworthy(target) and target.scheme in ("https", url.scheme):
            return target
    except (ValueError, IndexError):
        raise SourceError(f"{url.host} points to a malformed address") from None
    raise SourceError(f"{url.host} points to an address that is not HTTPS")


@asynccontextmanager
async def _open(http: aiohttp.ClientSession, url: URL) -> AsyncIterator[aiohttp.ClientResponse]:
    for _ in range(MOST_REDIRECTS):
        async with open_url(http, url, allow_redirects=False) as response:
            if response.status not in REDIRECTS:
                yield response
                return
            url = next_hop(url, response.headers.get("Location", ""))
    raise SourceError(f"{url.host} redirects without end")
