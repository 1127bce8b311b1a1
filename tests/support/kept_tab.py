"""One tab of Chromium that test after test uses, as a returning visitor would.

A first visit costs three times as much as a later one. Only the same tab at the same address has
the page's files at hand, so each test's first server listens on the tab's port.
"""

import socket
import sys

import pytest
from aiohttp.test_utils import TestServer
from playwright.async_api import Page

from soundpost.testing import harness

# How the names begin of whatever outlasts a document.
LASTING = (
    "add_",
    "clock",
    "context",
    "emulate_",
    "expose_",
    "on",
    "route",
    "set_default",
    "set_extra",
)


class WatchedPage(Page):
    is_altered = False

    def __getattribute__(self, name):
        if name.startswith(LASTING):
            self.is_altered = True
        return super().__getattribute__(name)


class KeptTab:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.port, self.page, self.context, self._devtools = port, None, None, None

    async def adopt(self, page):
        self.page, self.context = page, page.context
        self._devtools = await self.context.new_cdp_session(page)
        page.__class__ = WatchedPage

    async def leave(self):
        """Empty the tab for the next test, or close it if this one has altered it."""
        if self.page.is_altered or self.context.pages != [self.page]:
            self.page = None
            await self.context.close()
            return
        # What the page sends as it is left could reach the next test's server.
        await self._devtools.send("Emulation.setScriptExecutionDisabled", {"value": True})
        await self.page.goto("about:blank")
        await self._devtools.send("Emulation.setScriptExecutionDisabled", {"value": False})
        await self._devtools.send("Page.resetNavigationHistory")
        await self.context.clear_cookies()
        await self.page.mouse.move(-1, -1)


@pytest.fixture(scope="session")
def kept_tab():
    with socket.socket() as holder:  # it never listens, and only keeps others off the port
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield KeptTab(holder.getsockname()[1])


@pytest.fixture(autouse=True)
def _first_server_on_the_tabs_port(request, kept_tab, monkeypatch):
    if "browser" in request.fixturenames and sys.platform == "linux":  # others share no port
        ports = iter([kept_tab.port])
        monkeypatch.setattr(harness, "TestServer", lambda app: TestServer(app, port=next(ports, 0)))
