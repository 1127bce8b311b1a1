"""A real browser on the web player. A test fails if the page logs an unexpected error."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect

from soundpost.testing.harness import PASSWORD, USERNAME, until

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
PATIENCE = 30_000
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")  # the quickest first
FLAGS = ["--disable-background-networking", "--disable-component-update", "--mute-audio"]
PREFERENCES = {  # for a Firefox that asks no other host for anything
    "network.captive-portal-service.enabled": False,
    "network.dns.disabled": True,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "dom.ipc.processPrelaunch.enabled": False,
    "ui.primaryPointerCapabilities": 6,  # a mouse, which it lacks when it is headless
}
# Signing in on the form loads the page twice, which is a third of a test's time.
SIGN_IN = """
if (location.protocol === "http:" && window === top) {
  localStorage.clear();
  sessionStorage.clear();
  const folder = location.pathname.replace(/[/]?$/, "/");
  localStorage[`soundpost:${folder}:session`] = JSON.stringify(%s);
}
"""


class Browser:
    def __init__(self, program, tab, undo):
        self.program, self.errors, self.expected = program, [], []
        self._free_tab = tab if program.browser_type.name == "chromium" else None
        self._undo = undo

    def expect_status(self, status):
        """Allow for the line that Chromium logs about each request that is refused."""
        self.expected.append(f"the server responded with a status of {status}")

    def skip_in_firefox(self, gesture):
        """Its driver sends no event for a tap, and never lets go of what it drags."""
        if self.program.browser_type.name != "chromium":
            pytest.skip(f"Firefox's driver cannot {gesture}")

    async def _new_context(self, options):
        if options.get("has_touch"):
            self.skip_in_firefox("tap")
        context = await self.program.new_context(**{"viewport": DESKTOP} | options)
        context.set_default_timeout(PATIENCE)
        return context

    def _collect_errors(self, context):
        listeners = {
            "weberror": lambda crash: self.errors.append(str(crash.error)),
            "console": lambda line: line.type == "error" and self.errors.append(line.text),
        }
        for event, listener in listeners.items():
            context.on(event, listener)
            self._undo.callback(context.remove_listener, event, listener)

    async def _new_page(self, options):
        context = await self._new_context(options)
        self._undo.push_async_callback(context.close)
        self._collect_errors(context)
        return await context.new_page()

    async def _page_for(self, server, options):
        """A page and its context: the kept ones, if they will do."""
        tab = self._free_tab
        if not tab or server.url != tab.url or options.keys() - {"viewport"}:
            return (page := await self._new_page(options)), page.context
        self._free_tab = None
        if not tab.page:
            await tab.adopt(await (await self._new_context({})).new_page())
        self._undo.push_async_callback(tab.leave)
        self._collect_errors(tab.context)
        await tab.page.set_viewport_size(options.get("viewport", DESKTOP))
        return tab.page, tab.context

    async def visit(self, url, **options):
        """Open an address in a new profile. `options` are those of a Playwright context."""
        await (page := await self._new_page(options)).goto(url)
        return page

    async def open(self, server, place="", **options):
        """Open a place such as `#/albums`, signed in, and with nothing stored but cached files."""
        page, context = await self._page_for(server, options)
        account = {"username": USERNAME, "password": PASSWORD}
        tokens = await (
            await page.request.post(f"{server.url}/api/v1/auth/login", data=account)
        ).json()
        session = {kind: tokens[f"{kind}_token"] for kind in ("access", "refresh", "media")}
        async with await context.add_init_script(SIGN_IN % json.dumps(session)):
            await page.goto(f"{server.url}/{place}")
        await expect(page.get_by_role("navigation", name="Main")).to_be_visible()
        return page


async def sign_in(page, name=USERNAME):
    await page.get_by_label("Username").fill(name)
    await page.get_by_label("Password").fill(PASSWORD)
    await button(page, "Sign in").click()
    await expect(page.get_by_role("navigation", name="Main")).to_be_visible()


def pytest_addoption(parser):
    parser.addoption("--firefox", action="store_true", help="test the page in Firefox")


def _program(*names):
    if (program := next(filter(None, map(shutil.which, names)), None)) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on the PATH")
    return program


async def _silent_speaker(undo):
    """Firefox plays only if it has a device. Gives the address of a sound server with one."""
    folder = undo.enter_context(tempfile.TemporaryDirectory())
    socket = Path(folder, "sound")
    modules = ["module-null-sink", f"module-native-protocol-unix socket={socket} auth-anonymous=1"]
    command = [_program("pulseaudio"), "-n", "--exit-idle-time=-1"]
    own = {"HOME": folder, "XDG_RUNTIME_DIR": folder}
    loading = [f"--load={module}" for module in modules]
    server = subprocess.Popen([*command, *loading], env=own, stderr=subprocess.DEVNULL)
    undo.enter_context(server)
    undo.callback(server.terminate)
    await until(socket.exists)
    return f"unix:{socket}"


async def _launch(playwright, name, undo):
    if name == "chromium":
        return await playwright.chromium.launch(executable_path=_program(*PROGRAMS), args=FLAGS)
    own = {"PULSE_SERVER": await _silent_speaker(undo), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    return await playwright.firefox.launch(
        channel="moz-firefox",  # a stock build, over WebDriver BiDi
        executable_path=_program("firefox-esr", "firefox"),
        firefox_user_prefs=PREFERENCES,
        env=os.environ | own,
    )


@pytest.fixture(scope="session")
async def _launched():
    """Each worker starts a browser when it first needs it, and keeps it."""
    running = {}

    async def get(name):
        if name not in running:
            running[name] = await undo.enter_async_context(await _launch(playwright, name, undo))
        return running[name]

    expect.set_options(timeout=PATIENCE)
    async with async_playwright() as playwright, AsyncExitStack() as undo:
        yield get


@pytest.fixture
async def browser(_launched, kept_tab, request):
    """A test's profiles last as long as the test, and the kept tab is emptied after it."""
    usual = "firefox" if request.config.getoption("firefox") else "chromium"
    program = await _launched(getattr(request, "param", usual))
    async with AsyncExitStack() as undo:
        yield (browser := Browser(program, kept_tab, undo))
    allowed = browser.expected
    unexpected = [line for line in browser.errors if not any(re.search(a, line) for a in allowed)]
    assert not unexpected, unexpected


in_each_browser = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def titles(page, name="Songs"):
    return page.get_by_role("list", name=name).locator(".title")


async def choose(page, menu, item):
    """Open a menu by its button's name, and choose an item."""
    await button(page, menu).click()
    await page.get_by_role("menuitem", name=item, exact=True).click()


async def expect_playing(page, title, *, past=0):
    """Wait until the player shows a song, and its clock moves on from `past` seconds or later."""
    bar = page.get_by_role("region", name="Player")
    await expect(bar.locator(".title")).to_have_text(title)
    position = bar.get_by_label("Position")

    async def reached(seconds):
        await asyncio.sleep(0.1)  # each look costs three processes some work
        return int(await position.input_value()) >= seconds

    await until(lambda: reached(past))
    start = int(await position.input_value())
    await until(lambda: reached(start + 1))
