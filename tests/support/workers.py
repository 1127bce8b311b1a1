"""What keeps a process that runs thousands of tests quick, and each test clear of the last."""

import asyncio
import gc
import hashlib
import os
from pathlib import Path

import pytest

from soundpost import atomic_path, programs
from soundpost.testing import audio
from soundpost_plugins.auth import passwords

REAL_COST, NICEST = passwords.COST, programs.NICEST


def pytest_configure():
    gc.set_threshold(50_000, 10, 10)
    passwords.COST = (16, 8, 1)  # the real one is meant to take a third of a second
    programs.NICEST = 0  # or the other workers would starve each fingerprint


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.get_closest_marker("long"))


def pytest_collection_finish():
    gc.collect()
    gc.freeze()  # the modules and the tests stay, so the collector need not walk them again


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """A folder that all the workers of a run share."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session", autouse=True)
def quick_python(run_folder):
    """The variables that make a new Python quick, for a test that gives it no others."""
    (folder := run_folder / "compiled").mkdir(exist_ok=True)
    variables = {
        "COMPILED_CODE": str(folder),
        "PYTHONPATH": str(Path(__file__).with_name("compiling")),
        "PYTEST_ADDOPTS": "-pno:hypothesispytest -pno:schemathesis",  # a plugin's tests use neither
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value, prepend=os.pathsep if name == "PYTHONPATH" else None)
        yield variables


@pytest.fixture(scope="session", autouse=True)
def _encoded_once(run_folder):
    """The workers share the noise that any of them has made."""
    (folder := run_folder / "audio").mkdir(exist_ok=True)

    def encoded(*recipe, encode=audio._encoded):
        if not (path := folder / hashlib.sha256(repr(recipe).encode()).hexdigest()).exists():
            with atomic_path(path) as draft:
                draft.write_bytes(encode(*recipe))
        return path.read_bytes()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(audio, "_encoded", encoded)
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
