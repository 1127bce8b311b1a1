import asyncio
import platform
from pathlib import Path

import pytest

from soundpost import heap
from soundpost.testing import until


def megabytes():
    status = Path("/proc/self/status").read_text()
    return int(status.partition("RssAnon:")[2].split()[0]) / 1024


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc keeps what is freed")
async def test_a_quiet_server_gives_back_what_its_work_left(server, monkeypatch):
    monkeypatch.setattr(heap, "QUIET_SECONDS", 0.1)
    monkeypatch.setattr(heap, "IDLE", 0.5)
    scattered = [b"%d" % number * 8000 for number in range(1000, 4000)][::50]
    after_work = megabytes()
    shrinking = asyncio.create_task(heap.shrink_when_quiet(server.ctx.store))
    await until(lambda: megabytes() < after_work - 60)
    shrinking.cancel()
    assert scattered[1].startswith(b"1050")
    assert await server.call("GET /songs/count") == {"count": 0}
