"""Third-party plugins that meet through an api module that one of them publishes."""

import asyncio
import re
import sys
from pathlib import Path
from typing import Protocol

import pytest

from soundpost import PluginError, hookimpl, hookspec

API = """
from typing import Protocol
from attrs import frozen
from soundpost import Service, hookspec

@frozen(kw_only=True)
class Review:
    stars: int
    tags: dict[str, float]

@hookspec(deadline=0.5)
async def review(title: str, language: str = "en") -> Review | None: ...

class Magazine(Protocol):
    async def reviews(self, title: str) -> dict: ...

MAGAZINE = Service[Magazine]("magazine")
"""
OWNER = """
from magazine_api import MAGAZINE, review
from soundpost import route

class Plugin:
    api_version = 1

    def __init__(self, ctx):
        self.ctx = ctx
        ctx.offer(MAGAZINE, self)

    @route("GET /reviews")
    async def reviews(self, title: str) -> dict:
        outcomes = await self.ctx.hooks.each(review, title=title)
        return {each.plugin: str(each.error) if each.error else each.value for each in outcomes}
"""
CRITIC = """
import asyncio
import magazine_api
from soundpost import hookimpl, route

class Plugin:
    api_version = 1
    hookspecs = (magazine_api,)

    def __init__(self, ctx):
        self.ctx = ctx

    @hookimpl
    async def review(self, title, language):
        await asyncio.sleep(60 if title == "slow" else 0)
        return magazine_api.Review(stars=4, tags={language: "high" if title == "wrong" else 1.0})

    @route("GET /read")
    async def read(self) -> dict:
        return await self.ctx.services.get(magazine_api.MAGAZINE).reviews("Blue")
"""
REVIEWS = {"critic": {"stars": 4, "tags": {"en": 1.0}}}


@pytest.fixture(autouse=True)
def magazine(site):
    (site.folder / "magazine_api.py").write_text(API)
    site.install("magazine", OWNER)
    site.install("critic", CRITIC)
    yield
    sys.modules.pop("magazine_api", None)


@pytest.mark.parametrize("order", [("magazine", "critic"), ("critic", "magazine")])
async def test_they_meet_whichever_is_switched_on_first(server, order):
    for name in order:
        assert (await server.call(f"POST /plugins/{name}/enable"))["running"]
    assert await server.call("GET /reviews", title="Blue") == REVIEWS
    assert await server.call("GET /read") == REVIEWS
    assert (await server.call("GET /plugins/critic"))["calls"]["review"]["calls"] == 2


async def test_each_runs_while_the_other_is_off(site, start_server):
    server = await start_server(["critic"])
    assert "enable magazine" in (await server.call("GET /read", status=503))["error"]
    assert not site.was_imported("magazine")
    await server.call("POST /plugins/magazine/enable")
    await server.call("POST /plugins/critic/disable")
    assert await server.call("GET /reviews", title="Blue") == {}


async def test_the_hook_has_its_deadline_and_its_result_is_checked(start_server):
    server = await start_server(["magazine", "critic"])
    assert await server.call("GET /reviews", title="slow") == {
        "critic": "critic.review did not answer within 0.5 s"
    }
    assert await server.call("GET /reviews", title="wrong") == {
        "critic": "critic.review: result.tags['en'] must be float, not str"
    }


@pytest.mark.parametrize(
    ("right", "wrong", "advice"),
    [
        ("def review", "def reveiw", "Did you mean review?"),
        ("title, language", "title, langauge", "Did you mean language?"),
        ("hookspecs = (magazine_api,)", "", "list its api module"),
    ],
)
async def test_a_mistake_stops_the_plugin_from_loading(site, start_server, right, wrong, advice):
    site.install("critic", CRITIC.replace(right, wrong))
    server = await start_server(["magazine", "critic"])
    assert advice in (await server.call("GET /plugins/critic"))["error"]


async def test_another_plugins_hook_of_the_same_name_is_another_hook(start_server):
    @hookspec(deadline=5)
    async def review(album: str) -> str: ...

    server = await start_server(["magazine", "critic"])
    assert await server.ctx.hooks.each(review, album="Blue") == []


async def test_a_caller_that_misspells_an_argument_is_told(start_server):
    server = await start_server(["critic"])
    with pytest.raises(TypeError, match="langauge"):
        await server.ctx.hooks.each(sys.modules["magazine_api"].review, "Blue", langauge="fr")


async def test_a_result_may_be_of_a_protocol_which_is_taken_on_trust(start_server):
    class Waiter(Protocol):
        async def wait(self) -> object: ...

    class api:
        @hookspec(deadline=5)
        async def waiters(answer: object) -> list[Waiter]: ...

    class Echo:
        api_version = 1
        hookspecs = (api,)

        @hookimpl
        async def waiters(self, answer):
            return answer

    hooks = (await start_server({"echo": Echo})).ctx.hooks
    assert await hooks.first(api.waiters, events := [asyncio.Event()]) == events
    with pytest.raises(PluginError, match=r"must be list\[Waiter\], not int"):
        await hooks.first(api.waiters, 7)


async def test_the_manuals_example_runs_as_it_is_written(site, start_server):
    page = (Path(__file__).parents[3] / "docs/guides/plugins/writing.md").read_text(
        encoding="utf-8"
    )
    section = page.partition("## Extending other plugins")[2]
    api, magazine, critic, *_ = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    (site.folder / "soundpost_magazine").mkdir()
    (site.folder / "soundpost_magazine/api.py").write_text(api)
    site.install("magazine", magazine, attribute="Magazine")
    site.install("critic", critic, attribute="Critic")
    server = await start_server(["critic", "magazine"])
    ratings = server.ctx.services.get(sys.modules["soundpost_magazine.api"].RATINGS)
    assert (await ratings.best("Blue"), await ratings.best("Red")) == (5, 0)
