"""What keeps a process that runs thousands of tests quick, and each test clear of the last."""

import asyncio
import gc
import os
from pathlib import Path

import pytest

from soundpost import programs
from soundpost_plugins.auth import passwords

REAL_COST, NICEST = passwords.COST, programs.NICEST


def pytest_configure():
    gc.set_threshold(50_000, 10, 10)
    passwords.COST = (16, 8, 1)  # the real one is meant to take a third of a second
    programs.NICEST = 0  # or the other workers would starve each fingerprint


def pytest_collection_finish():
    gc.collect()
    gc.freeze()  # the modules and the tests stay, so the collector need not walk them again


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """A folder that all the workers of a run share."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session", autouse=True)
def _compiled_once(run_folder):
    (folder := run_folder / "compiled").mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COMPILED_CODE", str(folder))
        patch.setenv("PYTHONPATH", str(Path(__file__).with_name("compiling")), prepend=os.pathsep)
        yield


@pytest.fixture
def slow_hashes(monkeypatch):
    """Hash new passwords at their real cost."""
    monkeypatch.setattr(passwords, "COST", REAL_COST)


@pytest.fixture
def low_priority(monkeypatch):
    """Run background programs as nicely as a server does."""
    monkeypatch.setattr(programs, "NICEST", NICEST)


@pytest.fixture(autouse=True)
async def _no_task_outlives_its_test():
    before = asyncio.all_tasks()
    yield
    left = asyncio.all_tasks() - before - {asyncio.current_task()}
    for task in left:
        task.cancel()
    await asyncio.gather(*left, return_exceptions=True)
