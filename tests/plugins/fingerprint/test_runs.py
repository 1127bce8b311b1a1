"""Computing the library's fingerprints."""

import os

import pytest

from soundpost.testing import until
from support.melodies import melody_bytes

STATUS, PROGRESS = "GET /scan/fingerprints/status", "GET /scan/fingerprints/progress"
START, CANCEL = "POST /scan/fingerprints", "POST /scan/fingerprints/cancel"


async def counts(server):
    status = await server.call(STATUS)
    return [status[name] for name in ("total", "computed", "missing", "failed")]


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.fixture
async def library(put, serve_music):
    put("a.wav", melody_bytes(1))
    put("b.wav", melody_bytes(2))
    return await serve_music()


@pytest.fixture
async def stall(library, ffmpeg_that, tmp_path):
    """Make ffmpeg hang. Gives a function that lists the processes which did."""
    (pids := tmp_path / "pids").touch()
    hanging = ffmpeg_that(f"echo $$ >> {pids}; exec sleep 600")
    await library.configure({"ffmpeg.path": hanging, "fingerprint.workers": 1})
    return lambda: [int(pid) for pid in pids.read_text().split()]


async def test_only_missing_fingerprints_are_computed_unless_all_are_asked_for(library, finished):
    assert (await library.call(PROGRESS))["status"] == "idle"
    assert await counts(library) == [2, 0, 2, 0]
    assert await library.call(START) == {"status": "started", "total": 2}
    assert await finished(library) == {"status": "done", "computed": 2, "total": 2, "failed": 0}
    assert await counts(library) == [2, 2, 0, 0]
    assert (await library.call(START))["total"] == 0
    assert (await library.call(START, {"recompute_all": True}))["total"] == 2


async def test_a_changed_file_needs_a_new_fingerprint_and_a_moved_one_does_not(
    library, compute, put, music
):
    await compute(library)
    put("a.wav", melody_bytes(3), modified=1_600_000_100)
    (music / "b.wav").rename(music / "c.wav")
    await library.scan()
    assert await counts(library) == [2, 1, 1, 0]
    assert (await compute(library))["computed"] == 1


async def test_a_tag_edit_keeps_the_fingerprint(library, compute):
    await compute(library)
    saved = await library.call("PUT /songs/1/tags", {"title": "New"})
    await library.scan()
    assert "written" in saved.values() and await counts(library) == [2, 2, 0, 0]


async def test_a_failure_is_remembered_until_a_retry_is_asked_for(library, compute, put):
    put("a.wav", b"no longer audio")
    assert await compute(library) == {"status": "done", "computed": 1, "total": 2, "failed": 1}
    assert await counts(library) == [2, 1, 0, 1]
    put("a.wav", melody_bytes(1))
    assert (await compute(library))["total"] == 0
    assert (await compute(library, retry_failed=True))["total"] == 1
    assert await counts(library) == [2, 2, 0, 0]


async def test_recomputing_an_unreachable_file_keeps_its_fingerprint(library, compute, music):
    await compute(library)
    (music / "a.wav").unlink()
    assert (await compute(library, recompute_all=True))["failed"] == 1
    assert await counts(library) == [2, 2, 0, 0]


async def test_a_file_that_takes_too_long_fails_and_leaves_no_process(library, stall, compute):
    await library.configure({"fingerprint.timeout": 2})
    assert (await compute(library))["failed"] == 2
    assert stall() and not any(map(is_alive, stall()))


async def test_cancelling_ends_the_process_and_blames_no_file(library, stall, low_priority):
    await library.call(START)
    [pid] = await until(stall)
    await until(lambda: os.getpriority(os.PRIO_PROCESS, pid) == 19)
    assert await library.call(CANCEL) == {"cancelled": True}
    assert not is_alive(pid)
    assert (await library.call(PROGRESS))["status"] == "cancelled"
    assert await counts(library) == [2, 0, 2, 0]
    assert await library.call(CANCEL) == {"cancelled": False}


async def test_a_new_run_interrupts_the_old(library, stall, compute):
    await library.call(START)
    [pid] = await until(stall)
    await library.configure({"ffmpeg.path": ""})
    assert (await compute(library))["computed"] == 2
    assert not is_alive(pid)


async def test_stopping_the_server_leaves_no_process(library, stall):
    await library.call(START)
    [pid] = await until(stall)
    await library.close()
    assert not is_alive(pid)


async def test_songs_deleted_during_a_run_are_passed_over(library, ffmpeg_that, tmp_path, finished):
    began, go = tmp_path / "began", tmp_path / "go"
    waiting = ffmpeg_that(f"touch {began}; until [ -e {go} ]; do sleep 0.05; done")
    await library.configure({"ffmpeg.path": waiting, "fingerprint.workers": 1})
    await library.call(START)
    await until(began.exists)
    await library.ctx.songs.delete([1, 2])
    go.touch()
    assert await finished(library) == {"status": "done", "computed": 1, "total": 1, "failed": 0}


async def test_a_scan_starts_a_run_only_by_the_setting_and_does_not_wait_for_it(library, stall):
    assert await library.call("GET /settings/scan-auto-fingerprint") == {"enabled": False}
    await library.scan()
    assert (await library.call(PROGRESS))["status"] == "idle"
    on = {"enabled": True}
    assert await library.call("PUT /settings/scan-auto-fingerprint", on) == on
    assert (await library.call(STATUS))["auto_enabled"]
    assert (await library.scan())["status"] == "completed"
    await until(stall)
    assert (await library.call(PROGRESS))["status"] == "running"


async def test_what_a_scan_finds_during_a_run_is_computed_after_it(
    library, ffmpeg_that, tmp_path, put
):
    waiting = ffmpeg_that(f"until [ -e {tmp_path}/go ]; do sleep 0.05; done")
    await library.configure({"ffmpeg.path": waiting, "fingerprint.auto": True})
    await library.call(START)
    put("c.wav", melody_bytes(3))
    await library.scan()
    assert (await library.call(PROGRESS))["total"] == 2
    (tmp_path / "go").touch()

    async def is_complete():
        return await counts(library) == [3, 3, 0, 0]

    await until(is_complete)


async def test_without_chromaprint_the_owner_is_told_how_to_get_it(library, no_chromaprint):
    assert (await library.call(STATUS))["chromaprint_available"]
    await library.configure(no_chromaprint | {"fingerprint.auto": True})
    assert not (await library.call(STATUS))["chromaprint_available"]
    assert "brew install chromaprint" in (await library.call(START, status=400))["error"]
    assert "brew install chromaprint" in str(await library.scan())
