"""Follows the guides as a new owner would, and runs their commands as they are written."""

import asyncio
import hashlib
import json
import os
import plistlib
import re
import shutil
import subprocess
from pathlib import Path
from textwrap import dedent

import aiohttp
import pytest
from aiohttp.test_utils import unused_port

from soundpost.testing import PASSWORD, make_audio, until
from soundpost_webdav.testing import dav as dav
from soundpost_webdav.testing import start_dav as start_dav
from support.cli import Serving
from support.exports import unpacked, zipped

pytestmark = pytest.mark.sqlite  # as the guides are

GUIDES = Path(__file__).resolve().parents[1] / "docs/guides"
TYPED = "what the owner types"

# The blocks that are only parsed here, by their page and how they begin.
LEFT_OUT = {
    ("first-start", "python3 -m venv .venv"): "needs a package index",
    ("https", "sudo systemctl reload caddy"): "needs root",
    ("running", "python3 -m venv /opt/soundpost"): "needs root",
    ("running", "alias soundpost="): "needs root",
    ("running", "cd contrib/deploy"): "needs Docker",
    ("installing-plugins", "soundpost plugins update"): "needs a package index",
    ("upgrading", "soundpost config set upgrade."): "needs releases: tests/plugins/upgrade",
    ("upgrading", "soundpost upgrade rollback"): "needs releases: tests/plugins/upgrade",
    ("postgresql", "pip install"): "needs PostgreSQL: the run with --postgres",
    ("postgresql", "soundpost database copy"): "needs PostgreSQL: the run with --postgres",
    ("plugins/screens", "soundpost plugins new short"): "tests/plugins/kit runs it",
    ("plugins/writing", "soundpost plugins install -e"): "the tutorial's test does the same",
}
FOLLOWED = {
    "household": ["first-start", "connect-a-phone", "family", "backups", "troubleshooting"],
    "library": ["your-music", "audiobooks", "playlists", "duplicates", "organising"],
    "settings": ["remote-songs", "single-sign-on", "metadata", "installing-plugins"],
    "by themselves": ["https", "moving-in", "plugins/tutorial"],
}


def blocks(page, language="sh"):
    text = (GUIDES / f"{page}.md").read_text(encoding="utf-8")
    return [dedent(each) for each in re.findall(rf"```{language}\n(.*?) *```", text, re.DOTALL)]


def is_left_out(page, block):
    return any(page == name and block.startswith(start) for name, start in LEFT_OUT)


class Owner:
    """Someone at a terminal in their home folder. A server goes on until the next one starts."""

    def __init__(self, cli):
        self.cli, self.home, self.server, self.said = cli, cli.folder, None, {}
        # Their own places stand for those in the examples.
        self.places = {"--host 0.0.0.0": "--host 127.0.0.1"}
        self.curl = ["silent", "show-error", "fail", 'noproxy = "*"']
        cli.env |= {"HOME": self.home, "PIP_NO_INDEX": 1}
        cli.env |= dict.fromkeys(["SOUNDPOST_DATA_DIR", "XDG_DATA_HOME"])

    async def follow(self, page, part=slice(None)):
        for block in blocks(page)[part]:
            if not is_left_out(page, block):
                for line in block.splitlines():
                    if not (line in self.said and "plugins install" in line):  # which is slow
                        self.said[line] = await self.type(line)

    async def type(self, line):
        for theirs, ours in self.places.items():
            line = line.replace(theirs, ours)
        if not line.startswith("soundpost "):
            return await self.shell(line)
        arguments = await self.words(line)
        if arguments[0] != "serve":
            return (await self.cli.run(*arguments, input=f"{TYPED}\n")).out.strip()
        await self.stop()
        self.server = await self.cli.start(*arguments, "--port", 0, kind=Serving)
        self.port = (await self.server.prints(r"listening on http://127.0.0.1:(\d+)"))[1]
        self.places["127.0.0.1:4440"] = f"127.0.0.1:{self.port}"
        await self.server.prints("Scan completed")
        return self.server.out

    async def words(self, line):
        return (await self.shell(f"printf '%s\\0' {line}")).split("\0")[1:-1]

    async def shell(self, line):
        (self.home / ".curlrc").write_text("\n".join(self.curl))
        env = {k: str(v) for k, v in self.cli.env.items() if v} | {"PATH": os.environ["PATH"]}
        options = {"cwd": self.home, "env": env, "capture_output": True, "text": True}
        done = await asyncio.to_thread(subprocess.run, ["bash", "-euc", line], **options)
        assert done.returncode == 0, f"{line}: {done.stderr}"
        return done.stdout

    async def stop(self):
        if self.server:
            assert await self.server.stop() == 0
        self.server = None

    async def app(self, name, password, endpoint, **query):
        """Ask as most Subsonic apps do, with a token."""
        token = hashlib.md5(f"{password}salt".encode()).hexdigest()
        query |= {"u": name, "t": token, "s": "salt", "v": "1.16.1", "c": "app", "f": "json"}
        address = f"http://127.0.0.1:{self.port}/rest/{endpoint}"
        async with aiohttp.request("GET", address, params=query) as response:
            if response.content_type != "application/json":
                return await response.read()
            return (await response.json())["subsonic-response"]


@pytest.fixture
def owner(cli):
    for number, title in enumerate(["Tide", "Harbour"], 1):
        path = cli.folder / f"Music/rips/{title}.mp3"
        make_audio(
            path, seed=number, title=title, artist="Ola", album="Sea", tracknumber=str(number)
        )
        os.utime(path, (0, 0))  # or the scan would wait for it to settle
    return Owner(cli)


def program(name):
    path = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not path and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    return path


async def test_each_block_is_run_or_named_as_left_out(owner):
    pages = [str(each.relative_to(GUIDES).with_suffix("")) for each in GUIDES.rglob("*.md")]
    every = [(page, block) for page in pages for block in blocks(page)]
    left = [block for page, block in every if is_left_out(page, block)]
    assert len(left) == len(LEFT_OUT)
    run = {page for page, block in every if not is_left_out(page, block)}
    assert run == {page for pages in FOLLOWED.values() for page in pages}

    for block in left:
        subprocess.run(["bash", "-n"], input=block, text=True, check=True)
    for line in re.findall(r"^soundpost .*", "".join(left), re.MULTILINE):
        await owner.cli.run(*await owner.words(line), "--help")


async def test_from_nothing_to_two_people_listening_and_a_restored_backup(owner):
    async def is_refused(password):
        return (await owner.app("maria", password, "ping")).get("error", {}).get("code") == 41

    said, tide = owner.said, (owner.home / "Music/rips/Tide.mp3").read_bytes()
    os.utime(make_audio(owner.home / "Stories/Owl.mp3", title="Owl"), (0, 0))
    owner.cli.env["SOUNDPOST_PASSWORD"] = None
    await owner.follow("first-start")
    printed, shown = (
        sorted(re.sub(r"/\S+|\w{20}", "", text).splitlines())
        for text in (said["soundpost serve ~/Music"], *blocks("first-start", "text"))
    )
    assert printed == shown

    await owner.follow("connect-a-phone", slice(2))
    mine = owner.cli.env["PASSWORD"] = said["soundpost apps add phone"]
    await owner.follow("family")
    for password in (TYPED, said["soundpost apps add phone --user maria"]):
        # An account's password is no token, and her new one has revoked her app's.
        await until(lambda password=password: is_refused(password))
    assert "maria" in said["soundpost users list"] and "kit" not in said["soundpost users list"]

    hers = await owner.type("soundpost apps add tablet --user maria")
    for name, password in [("admin", mine), ("maria", hers)]:

        async def found(name=name, password=password):
            return (await owner.app(name, password, "search3", query="tide")).get("searchResult3")

        [song] = (await until(found))["song"]
        assert await owner.app(name, password, "stream", id=song["id"]) == tide
    await owner.app("maria", hers, "star", id=song["id"])
    assert not (await owner.app("admin", mine, "getStarred2"))["starred2"].get("song")

    await owner.follow("connect-a-phone", slice(2, None))
    assert 'status="ok"' in said[blocks("connect-a-phone")[2].strip()]

    await owner.follow("backups", slice(1))
    await owner.stop()
    await owner.type("soundpost users remove maria")
    await owner.follow("backups", slice(1, None))
    assert "Tide" in (owner.home / "maria.csv").read_text(encoding="utf-8")
    await owner.follow("troubleshooting")


async def test_looking_after_the_library(owner):
    (owner.home / "party.m3u").write_text("Music/rips/Harbour.mp3\n")
    for page in FOLLOWED["library"]:
        await owner.follow(page)
    assert "Music/rips/Harbour.mp3" in (owner.home / "party.m3u8").read_text().splitlines()
    moved = sorted(each.name for each in (owner.home / "Music/Ola/Sea").iterdir())
    assert moved == ["01 Tide.mp3", "02 Harbour.mp3"]


async def test_sources_sign_on_and_plugins(owner, dav):
    make_audio(dav.folder / "Ola/Sea/01 Far.mp3", title="Far")
    await owner.type("soundpost plugins enable webdav")
    for name, value in dav.settings().items():
        await owner.cli.run("config", "set", name, value)
    for page in FOLLOWED["settings"]:
        await owner.follow(page)
    assert owner.said["soundpost sources mirror webdav"].endswith("catalogue: 1")
    assert "lrclib" in owner.said["soundpost plugins search lyrics"]


def caddy(folder, site, port):
    options = f"admin off\nlocal_certs\nskip_install_trust\nhttps_port {port}\n"
    options += "auto_https disable_redirects\ndefault_bind 127.0.0.1\n"
    (folder / "Caddyfile").write_text(site.replace("{\n", "{\n" + options, 1))
    return [program("caddy"), "run"]


def nginx(folder, site, port):
    certify = "req -x509 -newkey ed25519 -nodes -subj /CN=a -keyout privkey.pem -out fullchain.pem"
    subprocess.run([program("openssl"), *certify.split()], cwd=folder, check=True)
    site = site.replace("443", f"127.0.0.1:{port}").replace("/etc/ssl/music.example.org/", "")
    site = site.replace("/var/log/nginx/error.log", "stderr")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    site += "access_log off;" + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    options = "daemon off; master_process off; pid pid; events {}"
    (folder / "nginx.conf").write_text(f"{options} http {{ {site} }}")
    return [program("nginx"), "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr"]


@pytest.mark.parametrize(("language", "configure"), [("caddyfile", caddy), ("nginx", nginx)])
async def test_https_through_a_proxy(owner, language, configure):
    await owner.type("soundpost scan ~/Music")
    await owner.follow("https", slice(1))
    await owner.follow("https", slice(3, None))
    site, port = blocks("https", language)[0].replace("4440", owner.port), unused_port()
    command = configure(owner.home, site, port)
    options = {"cwd": owner.home, "env": {"HOME": owner.home}}
    with (
        (owner.home / "proxy.log").open("w") as log,
        subprocess.Popen(command, stderr=log, **options) as proxy,
    ):
        try:
            owner.curl += [f"connect-to = music.example.org:443:127.0.0.1:{port}", "insecure"]
            owner.curl += ["retry = 20", "retry-delay = 1", "retry-all-errors"]
            await owner.follow("https", slice(2, 3))
            assert owner.said[blocks("https")[2].strip()] == '{"status":"ok"}'
            assert "<title>" in await owner.shell("curl https://music.example.org/music/")

            # A wrong password counts against the visitor, and not against the proxy.
            wrong = (
                """-d '{"username": "admin", "password": "?"}' --no-fail --interface 127.0.0.7"""
            )
            await owner.shell(f"curl {wrong} https://music.example.org/api/v1/auth/login")
            await owner.server.prints(r"127\.0\.0\.7")

            await owner.server.stop()
            ping = "curl --retry 0 --no-fail -i 'https://music.example.org/rest/ping?p=sesame'"
            assert " 502" in await owner.shell(ping)
        finally:
            proxy.terminate()
    assert "sesame" not in (owner.home / "proxy.log").read_text()


async def test_moving_in_from_files_and_a_server(owner, serve_music, music):
    track = {"Track ID": 1, "Name": "Tide", "Artist": "Ola", "Total Time": 1000, "Play Count": 7}
    (owner.home / "Library.xml").write_bytes(plistlib.dumps({"Tracks": {"1": track}}))
    liked = {"tracks": [{"artist": "Ola", "album": "Sea", "track": "Harbour"}]}
    (owner.home / "my_spotify_data.zip").write_bytes(
        zipped({"YourLibrary.json": json.dumps(liked)})
    )
    (owner.home / "Road_Trip.csv").write_text("Title,Artist,Album\nTide,Ola,Sea\n")
    make_audio(music / "Tide.mp3", title="Tide", artist="Ola", album="Sea")
    old = await serve_music()
    await old.call("PUT /marks/song/1", {"rating": 3})
    owner.places |= {"192.168.1.5:4040": old.url.removeprefix("http://"), "NAME": "admin"}
    owner.cli.env["SOUNDPOST_IMPORT_PASSWORD"] = PASSWORD

    await owner.type("soundpost scan ~/Music")
    await owner.follow("moving-in", slice(2, None))
    server = await owner.cli.serve()
    songs = {song["title"]: song for song in (await server.call("GET /songs"))["songs"]}
    assert (songs["Tide"]["play_count"], songs["Tide"]["rating"]) == (7, 3)
    assert songs["Harbour"]["starred_at"]
    assert (await server.call("GET /playlists", keyword="road"))["playlists"][0]["song_count"] == 1


async def test_moving_in_from_databases(owner, shared):
    navidrome = shared("other-servers/navidrome-0.59")
    (owner.home / "data").mkdir()
    unpacked(navidrome, owner.home / "navidrome.db")
    unpacked(shared("other-servers/songloft-2.11.6"), owner.home / "data/songloft.db")
    owner.places["/var/lib/navidrome"] = "."

    await owner.type("soundpost scan ~/Music")
    await owner.follow("moving-in", slice(2))
    people = json.loads((navidrome / "expected.json").read_text(encoding="utf-8"))["users"]
    for name, person in people.items():
        assert (await owner.app(name, person["password"], "ping"))["status"] == "ok"
