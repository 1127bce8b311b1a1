"""Every built-in plugin, off and on again and again while the server is busy."""

import asyncio
import os
import random
import re
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

import aiohttp

from soundpost import threads
from soundpost.host.plugins import TOPIC, Switch
from soundpost.testing import until
from support import playlists
from support.forking import children

ROUNDS = 20


async def leave_off(server, names):
    """In one write, as a thousand single switches would mostly test the search for plugins."""

    def save():
        Switch.delete().execute()
        for name in names:
            Switch.create(name=name, plugin=name, enabled=False)

    await server.ctx.store.write(save, announce=TOPIC)
    built_in = [each for each in server.ctx.plugins.all() if each.built_in]
    assert {each.name for each in built_in if not each.running} == set(names)


def holdings(server, others):
    """What could leak. The pools of idle threads have bounds, and never shrink."""
    kernel, held = server._kernel, Counter()
    held.update(f"task {task.get_coro().__qualname__}" for task in asyncio.all_tasks())
    names = (re.sub(r"\d+", "", thread.name) for thread in threading.enumerate())
    held.update(f"thread {name}" for name in names if name != "asyncio_")
    held["thread blocking"] -= len(threads._idle)
    for pid in children() - others:
        with suppress(OSError):
            is_watcher = b"watch_process.py" in Path(f"/proc/{pid}/cmdline").read_bytes()
            held["watcher" if is_watcher else "process"] += 1
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            held[f"descriptor {os.readlink(descriptor).partition(':[')[0]}"] += 1
    held.update(f"route {route.pattern}" for route in kernel.router._targets.values())
    held.update(f"watcher {topic}" for topic, all in kernel.store._watchers.items() for _ in all)
    return held


async def keep_busy(server, headers, lines, answers, done):
    async with aiohttp.ClientSession(server.url, headers=headers) as client:
        while not done.is_set():
            for line in lines:
                method, path = line.split()
                async with client.request(method, f"/api/v1{path}") as response:
                    content = await response.read()
                    assert response.status in (200, 401, 503), (line, content)
                    answers[line, response.status] += 1
                await asyncio.sleep(0.005)


async def test_switching_every_plugin_under_load_leaks_nothing(home, start_server, caplog):
    remote = await home.add_remote("/busy", headers={"Connection": "close"})
    [local] = await playlists.song_ids(home.server, "b")
    await home.stop()
    others = children()
    server = await start_server(data_dir=home.cli.data_dir)
    names = [each.name for each in server.ctx.plugins.all() if each.built_in]
    loads = [
        ["GET /songs?keyword=a", "GET /playlists", "GET /plugins", "GET /playlists/export"],
        [f"GET /songs/{local}/{what}" for what in ("play", "cover?w=20", "play?format=mp3")],
        [f"GET /songs/{remote}/play", "POST /cache-manage/clean", "GET /songs/duplicates"],
    ]
    draw, answers = random.Random(1), Counter()

    async def switch(rounds):
        done, headers = asyncio.Event(), home.server.client.headers
        async with asyncio.TaskGroup() as load:
            for lines in loads:
                load.create_task(keep_busy(server, headers, lines, answers, done))
            for _ in range(rounds):
                draw.shuffle(names)
                for off in (names[::2], names[1::2], []):
                    os.utime(home.music / "Dawn/a.mp3", (0, draw.randrange(10**9)))  # to be read
                    await leave_off(server, off)
            await until(lambda: all(answers[line, 200] for lines in loads for line in lines))
            done.set()

    def at_rest():
        held = holdings(server, others)
        is_busy = (
            held["process"] or not held["watcher"] or server.plugin("stream").activity.under_way()
        )
        return not (is_busy or server.plugin("scanner").library.scanning()) and held

    await switch(1)  # so that what is opened once, at its first use, is open
    before = await until(at_rest)
    await switch(ROUNDS)
    with suppress(TimeoutError):
        await until(lambda: at_rest() and not holdings(server, others) - before)

    assert holdings(server, others) - before == Counter()
    assert {status for _, status in answers} == {200, 401, 503}
    assert [record.getMessage() for record in caplog.records if record.levelname == "ERROR"] == []
    await server.close()
    await home.check()
