"""Runs the tutorial as it is written, with no package index."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from aiohttp.test_utils import unused_port

from support import last_release

PAGE = Path(__file__).resolve().parents[1] / "docs/guides/plugins/tutorial.md"
BLOCK = re.compile(r"(?:`(\S+)` with this:\n\n```python|```sh)\n(.*?)```", re.DOTALL)


def script_of(page):
    blocks = BLOCK.findall(page)
    assert len(blocks) == page.count("```") / 2
    return "".join(f"cat > {file} <<'END'\n{code}END\n" if file else code for file, code in blocks)


def test_the_tutorial_goes_from_nothing_to_a_playing_song(tmp_path, quick_python):
    follow(script_of(PAGE.read_text(encoding="utf-8")), tmp_path, quick_python)
    said = (tmp_path / "log").read_text()
    assert "1 passed" in said and "Reloading attic" in said


def test_so_does_that_of_the_last_release(tmp_path, quick_python):
    script = script_of(last_release.page("docs/tutorial.md"))
    if script == script_of(PAGE.read_text(encoding="utf-8")):
        pytest.skip("Its commands and code are the same as today's")
    follow(script, tmp_path, quick_python)


def follow(script, tmp_path, variables):
    environment = variables | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "PIP_NO_INDEX": "1",
        "PORT": str(unused_port()),
        "SHELF": str(unused_port()),
    }
    with (log := tmp_path / "log").open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-euxc", script],
            cwd=tmp_path,
            env=environment,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        assert shell.wait(timeout=300) == 0, log.read_text()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)

    assert "attic passes." in log.read_text() and "Restart" not in log.read_text()
    played = (tmp_path / "dust.wav").read_bytes()
    assert played.startswith(b"RIFF") and played == (tmp_path / "shelf/1.wav").read_bytes()
