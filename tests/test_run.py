"""`run.py`, with a script in place of the environment's Python that notes what it is asked."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
PYTHON = """#!/bin/sh
cd "$(dirname "$0")/../.."
if [ "$2" = pip ]; then echo begin >> asked; sleep 0.5; echo end >> asked; else echo $2 >> ran; fi
"""


@pytest.fixture
def start(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "run.py", tmp_path)
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/installed-for-running").write_text("an earlier release")
    (python := tmp_path / ".venv/bin/python").write_text(PYTHON)
    python.chmod(0o755)
    return lambda command: subprocess.Popen([sys.executable, tmp_path / "run.py", command])


def test_commands_that_start_together_install_one_after_the_other(start, tmp_path):
    assert [each.wait() for each in [start("serve"), start("test"), start("test")]] == [0, 0, 0]
    assert (tmp_path / "asked").read_text().split() in (["begin", "end"], ["begin", "end"] * 2)
    assert sorted((tmp_path / "ran").read_text().split()) == ["pytest", "pytest", "soundpost"]


def test_serving_installs_nothing_under_the_tests(start, tmp_path):
    assert (start("test").wait(), start("serve").wait()) == (0, 0)
    assert (tmp_path / "asked").read_text().split() == ["begin", "end"]


def test_going_back_to_an_earlier_manifest_installs_it_again(start, tmp_path):
    for manifest, command in [("one", "test"), ("another", "serve"), ("one", "serve")]:
        (tmp_path / "pyproject.toml").write_text(manifest)
        assert start(command).wait() == 0
    assert (tmp_path / "asked").read_text().count("end") == 3
