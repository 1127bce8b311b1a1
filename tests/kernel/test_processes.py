import asyncio
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from soundpost import Program, child_process
from soundpost.testing import until

pytestmark = pytest.mark.sqlite
ECHO = [sys.executable, "-uc", "import os, time; print(input(), os.getpid()); time.sleep(600)"]


async def test_a_child_is_spoken_to_and_ends_with_the_block():
    async with child_process(ECHO) as (output, input):
        input.write(b"hello\n" + bytes(2**20))  # more than it ever reads
        said, pid = (await output.readline()).split()
    assert said == b"hello"
    await until(lambda: not os.path.exists(f"/proc/{int(pid)}"))


async def test_a_program_that_is_not_there_raises(tmp_path):
    with pytest.raises(FileNotFoundError):
        async with child_process([str(tmp_path / "absent")]):
            pass


async def test_a_start_that_hangs_can_be_given_up_and_leaves_no_process(monkeypatch):
    thaw, started, usual = threading.Event(), [], subprocess.Popen.__init__

    def start(process, *arguments, **options):
        thaw.wait(30)
        usual(process, *arguments, **options)
        started.append(process)

    monkeypatch.setattr(subprocess.Popen, "__init__", start)
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(0.1), child_process(ECHO):
            pass
    assert not started
    thaw.set()
    await until(lambda: started and started[0].returncode is not None)


async def test_the_children_of_a_script_that_has_ended_are_killed_too():
    def state(pid):
        with suppress(OSError):
            return Path(f"/proc/{pid}/stat").read_text().split()[2]

    output = Program(["sh", "-c", "sleep 60 & echo $$ $!"]).output()
    script, child = map(int, (await anext(output)).split())
    await until(lambda: state(script) in (None, "Z"))
    await asyncio.sleep(0.1)  # for a thread that waits for it to take note
    await output.aclose()
    await until(lambda: state(child) in (None, "Z"))
    await until(lambda: state(script) is None)
