import asyncio
import sys
import threading
from pathlib import Path

import pluggy
import pytest

from soundpost import AudioInfo, NotFound, PluginError, Query, Unavailable, hookimpl, hookspecs
from soundpost.testing import make_audio
from soundpost.threads import start_in_thread

ASKED = {"query": Query(text="blue"), "limit": 3}


def plugin(**hooks):
    return type("Plugin", (), {"api_version": 1} | {k: hookimpl(v) for k, v in hooks.items()})


async def hang(self):
    await asyncio.Event().wait()


async def test_an_implementation_gets_only_the_arguments_that_it_takes(open_kernel):
    kernel = await open_kernel(
        both=plugin(search=lambda self, limit, query: [query.text, limit]),
        default=plugin(search=lambda self, limit=9: [limit]),
        none=plugin(search=lambda self: []),
    )
    answers = await kernel.hooks.each(hookspecs.search, Query(text="blue"), limit=3)
    assert {a.plugin: a.value for a in answers} == {"both": ["blue", 3], "default": [3], "none": []}


async def test_each_asks_all_plugins_at_once(open_kernel):
    meeting = asyncio.Barrier(2)

    async def meet(self):
        return [await meeting.wait()]

    kernel = await open_kernel(a=plugin(search=meet), b=plugin(search=meet))
    answers = await kernel.hooks.each(hookspecs.search, **ASKED)
    assert sorted(each.value for each in answers) == [[0], [1]]


@pytest.mark.parametrize(
    "error", [KeyError("k"), SystemExit(1), asyncio.CancelledError(), TimeoutError()], ids=repr
)
async def test_a_crash_is_attributed_and_counted_and_spares_other_answers(open_kernel, error):
    async def crash(self):
        raise error

    kernel = await open_kernel(bad=plugin(search=crash), good=plugin(search=lambda self: ["song"]))
    bad, good = await kernel.hooks.each(hookspecs.search, **ASKED)
    assert f"bad.search raised {type(error).__name__}" in str(bad.error)
    assert (good.value, good.error) == (["song"], None)
    counts = [kernel.plugins.info(name).calls["search"] for name in ("bad", "good")]
    assert [(each.calls, each.errors) for each in counts] == [(1, 1), (1, 0)]


async def test_a_source_error_keeps_its_kind(open_kernel):
    async def gone(self):
        raise NotFound("It was withdrawn")

    kernel = await open_kernel(shop=plugin(fetch_url=gone))
    with pytest.raises(NotFound, match="It was withdrawn"):
        await kernel.hooks.one("shop", hookspecs.fetch_url, source_data=1, hint=None)


async def test_asking_a_plugin_that_is_off_names_it(open_kernel):
    kernel = await open_kernel(shop=plugin(search=lambda self: []))
    await kernel.plugins.disable("shop")
    with pytest.raises(Unavailable, match="shop is not running"):
        await kernel.hooks.one("shop", hookspecs.search, **ASKED)


async def test_a_hook_that_hangs_misses_its_deadline(open_kernel):
    kernel = await open_kernel(slow=plugin(search=hang))
    [slow] = await kernel.hooks.within(0.01).each(hookspecs.search, **ASKED)
    assert str(slow.error) == "slow.search did not answer within 0.01 s"


async def test_a_plain_def_that_blocks_misses_its_deadline_too(open_kernel):
    release = threading.Event()
    kernel = await open_kernel(slow=plugin(search=lambda self: release.wait(30)))
    [slow] = await kernel.hooks.within(0.01).each(hookspecs.search, **ASKED)
    release.set()
    assert "did not answer" in str(slow.error)


@pytest.mark.parametrize("crash", [lambda self: next(iter([])), lambda self: sys.exit(1)])
async def test_a_plain_def_may_raise_what_a_future_cannot_carry(open_kernel, crash):
    kernel = await open_kernel(bad=plugin(search=crash))
    with pytest.raises(PluginError, match=r"StopIteration|SystemExit"):
        await kernel.hooks.one("bad", hookspecs.search, **ASKED)


async def test_a_caller_that_leaves_cancels_the_hook_without_blaming_it(open_kernel):
    kernel = await open_kernel(slow=plugin(search=hang))
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(kernel.hooks.each(hookspecs.search, **ASKED), 0.01)
    assert kernel.plugins.info("slow").calls["search"].errors == 0


async def test_first_passes_over_silence_and_crashes_and_stops_at_an_answer(open_kernel):
    kernel = await open_kernel(
        a=plugin(probe=lambda self: None),
        b=plugin(probe=lambda self: 1 / 0),
        c=plugin(probe=lambda self: "c"),
        d=plugin(probe=lambda self: "d"),
    )
    assert await kernel.hooks.first(hookspecs.probe, path=Path()) == "c"
    assert "probe" not in kernel.plugins.info("d").calls
    assert await kernel.hooks.only("a").first(hookspecs.probe, path=Path()) is None
    with pytest.raises(PluginError, match="ZeroDivisionError"):
        await kernel.hooks.only("a", "b").first(hookspecs.probe, path=Path())


async def test_third_parties_are_asked_before_built_ins(start_server, music):
    song = make_audio(music / "song.flac")
    answer = AudioInfo(duration=1, format="zither")
    server = await start_server({"zither": plugin(probe=lambda self: answer)})
    assert await server.ctx.hooks.first(hookspecs.probe, path=song) == answer
    await server.ctx.plugins.disable("zither")
    assert (await server.ctx.hooks.first(hookspecs.probe, path=song)).format == "flac"


async def test_an_async_generator_is_handed_over_unread(open_kernel):
    async def transcode(self):
        yield b"one"
        yield b"two"

    kernel = await open_kernel(coder=plugin(transcode=transcode))
    chunks = await kernel.hooks.first(hookspecs.transcode, source=Path(), profile=None)
    assert [chunk async for chunk in chunks] == [b"one", b"two"]


async def test_a_thread_that_asks_during_a_switch_leaves_no_stale_providers(
    open_kernel, monkeypatch
):
    kernel = await open_kernel(a=plugin(search=lambda self: []), b=plugin(search=lambda self: []))
    await kernel.plugins.disable("b")
    asking, switched, usual = threading.Event(), threading.Event(), pluggy.HookCaller.get_hookimpls

    def held_up(caller):
        found = usual(caller)
        if threading.current_thread() is not threading.main_thread():
            asking.set()
            switched.wait(1)
        return found

    monkeypatch.setattr(pluggy.HookCaller, "get_hookimpls", held_up)
    answer = start_in_thread(kernel.hooks.providers, hookspecs.search)
    await asyncio.to_thread(asking.wait)
    await kernel.plugins.enable("b")
    switched.set()
    assert "a" in await asyncio.wrap_future(answer)
    assert {"a", "b"} <= set(kernel.hooks.providers(hookspecs.search))
