"""A real PostgreSQL of the test run's own. With `--postgres`, it stands in for SQLite."""

import asyncio
import glob
import hashlib
import os
import shutil
import subprocess
import tempfile
from itertools import pairwise
from pathlib import Path

import psycopg
import pytest
from aiohttp.test_utils import unused_port

import soundpost.kernel

PASSWORD = "not/for@logs"
TABLES = "SELECT 1 FROM pg_tables WHERE schemaname = 'public'"


class Cluster:
    def __init__(self, programs, folder):
        self._programs, self._folder, self.port = programs, folder, unused_port()
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        (folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(folder, self._user)
        # A locale with its own idea of order, as an owner's server will have.
        locale = ["--locale-provider=icu", "--icu-locale=en", "--locale=C.UTF-8", "-E", "UTF8"]
        login = ["-U", "owner", "-A", "md5", "--pwfile=password"]  # SCRAM slows each connection
        self._run("initdb", "--no-sync", *login, *locale)

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", "data", *arguments]
        ran = subprocess.run(
            command, cwd=self._folder, user=self._user, capture_output=True, text=True
        )
        assert not ran.returncode, ran.stderr

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync=off -c max_connections=300"
        self._run("pg_ctl", "start", "--log=log", "-o", options)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", f"--mode={mode}")

    def url(self, name):
        return f"postgresql://owner:not%2Ffor%40logs@127.0.0.1:{self.port}/{name}"

    def execute(self, sql, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.description and cursor.fetchall()


class Databases:
    """One test's databases: one for each data folder, and copied when that folder is."""

    def __init__(self, cluster):
        self.cluster, self.made = cluster, []

    def url_for(self, data_dir):
        name = "db_" + hashlib.sha256(bytes(Path(data_dir).absolute())).hexdigest()[:16]
        note = Path(data_dir, "postgres-name")
        if note.exists() and name in self.made and not self.cluster.execute(TABLES, name):
            self.cluster.execute(f"DROP DATABASE {name}")  # named ahead of use, for a command
            self.made.remove(name)
        if not self.cluster.execute(f"SELECT 1 FROM pg_database WHERE datname = '{name}'"):
            original = note.read_text() if note.exists() else "template1"
            self.cluster.execute(f"CREATE DATABASE {name} TEMPLATE {original} STRATEGY FILE_COPY")
            if "signed-in" in str(data_dir):  # the kit's account, which outlasts the test
                note.parent.mkdir(exist_ok=True)
                note.write_text(name)
            else:
                self.made.append(name)
        return self.cluster.url(name)


@pytest.fixture(scope="session")
def cluster(request):
    found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default="")
    if not found:
        refuse = (
            pytest.fail if request.config.option.postgres or os.environ.get("CI") else pytest.skip
        )
        refuse("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(Path(found).parent, Path(folder))
        cluster.start()
        yield cluster
        cluster.stop()


@pytest.fixture
def postgres(cluster, monkeypatch):
    """Put this test's servers on PostgreSQL. Ask for it before any of them."""
    databases, usual = Databases(cluster), soundpost.kernel.database_at
    monkeypatch.setattr(
        soundpost.kernel,
        "database_at",
        lambda url, folder: usual(url or databases.url_for(folder), folder),
    )
    yield databases
    for name in databases.made:
        cluster.execute(f"DROP DATABASE {name} WITH (FORCE)")


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="run on PostgreSQL instead of SQLite")


def _is_worth_repeating(item):
    """The page and a plugin's commands only call what other tests try on both databases."""
    fixtures = set(item.fixturenames)
    if item.get_closest_marker("sqlite"):
        return False
    if "cli" in fixtures:
        return not item.nodeid.startswith("tests/plugins/")
    return "browser" not in fixtures and bool(fixtures & {"start_server", "open_kernel"})


def pytest_collection_modifyitems(config, items):
    if config.option.postgres:
        items[:] = filter(_is_worth_repeating, items)


@pytest.fixture(autouse=True)
def _chosen_database(request, monkeypatch):
    """With `--postgres`, a command gets the database of its data folder, as a server does."""
    if not request.config.option.postgres:
        return
    databases, usual = request.getfixturevalue("postgres"), asyncio.create_subprocess_exec

    def start(*command, env=None, **options):
        named = [after for word, after in pairwise(command) if word == "--data-dir"]
        if env and (folder := named[0] if named else env.get("SOUNDPOST_DATA_DIR")):
            env = {"SOUNDPOST_DATABASE": databases.url_for(folder)} | env
        return usual(*command, env=env, **options)

    monkeypatch.setattr(asyncio, "create_subprocess_exec", start)
