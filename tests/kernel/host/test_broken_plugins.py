import pytest
from attrs import frozen

from soundpost import Service, hookimpl, setting
from soundpost.testing import until

HEAD = """\
import attrs
from soundpost import Table, hookimpl, route, setting
class Plugin:
    api_version = 1
"""
BROKEN = {
    "import": ("import no_such_module", "No module named 'no_such_module'"),
    "syntax": ("def broken(:", "SyntaxError"),
    "exit": ("raise SystemExit(3)", "SystemExit"),
    "no_class": ("Plugin = 7", "must name a class"),
    "version": (HEAD + "    api_version = 99", "api_version is 99, and this server needs 1"),
    "no_version": ("class Plugin: ...", "api_version is None"),
    "hook_name": (HEAD + "    @hookimpl\n    def serach(self): ...", "Did you mean search?"),
    "argument": (HEAD + "    @hookimpl\n    def search(self, qeury): ...", "Did you mean query?"),
    "keyword": (HEAD + "    @hookimpl\n    def search(self, *, query): ...", "keyword-only"),
    "no_self": (HEAD + "    @hookimpl\n    def search(query): ...", "self"),
    "wrapper": (HEAD + "    @hookimpl(wrapper=True)\n    def search(self): yield", "wrapper"),
    "settings": (HEAD + "    class Settings: ...", "attrs class"),
    "default": (HEAD + "    @attrs.frozen\n    class Settings:\n        size: int", "a default"),
    "bound": (
        HEAD
        + "    @attrs.frozen\n    class Settings:\n        size: int = setting(1, '', at_most=9)",
        "must name another setting",
    ),
    "tables": (HEAD + "    tables = (Table)", "needs a comma"),
    "plain_route": (HEAD + "    @route('GET /x')\n    def x(self): ...", "async def"),
    "route_line": (HEAD + "    @route('/x')\n    async def x(self): ...", "is not a route"),
    "route_path": (HEAD + "    @route('GET /{x')\n    async def x(self): ...", "Invalid path"),
    "route_twice": (
        HEAD + "    @route('GET /x/{a}')\n    @route('GET /x/{b}')\n    async def x(self): ...",
        "twice",
    ),
    "route_taken": (
        HEAD + "    @route('GET /songs/{key}')\n    async def x(self): ...",
        "is served by songs",
    ),
    "init": (HEAD + "    def __init__(self): 1 / 0", "failed to start: ZeroDivisionError"),
    "start": (HEAD + "    @hookimpl\n    async def start(self): 1 / 0", "ZeroDivisionError"),
    "bytes": (HEAD + "    def __init__(self): raise OSError('caf\\udce9 is gone')", "is gone"),
}


@pytest.mark.parametrize("mistake", BROKEN)
async def test_a_broken_plugin_is_reported_and_the_rest_run(site, start_server, mistake, caplog):
    caplog.set_level("CRITICAL", "soundpost")  # pytest cannot report a log that is not UTF-8
    source, reason = BROKEN[mistake]
    site.install("broken", source)
    site.install("sound", HEAD)
    server = await start_server(["broken", "sound"])
    plugins = {each["name"]: each for each in (await server.call("GET /plugins"))["plugins"]}
    assert plugins["broken"]["enabled"] and not plugins["broken"]["running"]
    assert reason in plugins["broken"]["error"]
    assert plugins["sound"]["running"]
    assert (await server.call("GET /songs"))["total"] == 0


async def test_enabling_a_mended_plugin_starts_it(site, start_server):
    site.install("broken", "import no_such_module")
    server = await start_server(["broken"])
    site.install("broken", HEAD)
    mended = await server.call("POST /plugins/broken/enable")
    assert (mended["running"], mended["error"]) == (True, "")


async def test_a_failed_start_is_undone_and_tried_again_when_a_setting_changes(open_kernel):
    key = Service[str]("shelf")

    class Shelf:
        api_version = 1

        @frozen
        class Settings:
            address: str = setting("", "Where it is.")

        def __init__(self, ctx):
            ctx.offer(key, ctx.settings.address)
            if not ctx.settings.address:
                raise ValueError("no address")

    kernel = await open_kernel(shelf=Shelf)
    assert "no address" in kernel.plugins.info("shelf").error
    assert kernel.services.find(key) is None
    await kernel.config.set({"shelf.address": "attic"})
    assert await until(lambda: kernel.services.find(key)) == "attic"


async def test_a_plugin_that_raises_at_stop_is_still_stopped(open_kernel, caplog):
    class Clinging:
        api_version = 1

        @hookimpl
        async def stop(self):
            raise RuntimeError("not yet")

    kernel = await open_kernel(clinging=Clinging)
    assert not (await kernel.plugins.disable("clinging")).running
    assert "not yet" in caplog.text
    assert (await kernel.plugins.enable("clinging")).running
