"""The examples of docs/guides/plugins/programs.md, run as they are written."""

import asyncio
import re
import shutil
import ssl
import subprocess
from pathlib import Path

import pytest
from aiohttp import encode_basic_auth, web

from soundpost import Invalid, Program
from soundpost.testing import make_audio

PAGE = (Path(__file__).resolve().parents[2] / "docs/guides/plugins/programs.md").read_text(
    encoding="utf-8"
)
EXAMPLES = {}
exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), EXAMPLES)
SELF_SIGNED = """
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert
    -subj /CN=test -addext subjectAltName=IP:127.0.0.1
""".split()
pytestmark = pytest.mark.sqlite


async def test_the_servers_ffmpeg_reads_the_given_file_and_no_other(server, tmp_path):
    make_audio(song := tmp_path / "song.mp3")
    assert (await EXAMPLES["waveform"](server.ctx, song)).startswith(b"\x89PNG")
    (playlist := tmp_path / "list.mp3").write_text("ffconcat version 1.0\nfile song.mp3\n")
    with pytest.raises(Invalid, match="ffmpeg cannot read it"):
        await EXAMPLES["waveform"](server.ctx, playlist)


async def test_python_sees_what_is_installed_in_the_data_folder(server, tmp_path):
    (site := server.ctx.plugins.site_dir).mkdir(parents=True)
    (site / "editable.pth").write_text(f"{tmp_path}\n")
    (tmp_path / "edited.py").write_text("WORD = 'seen'")
    (site / "installed.py").write_text(
        "import edited, soundpost, sys; print(edited.WORD, sys.argv[1:], input()); sys.exit('bye')"
    )

    async def feed():
        yield b"fed\n"

    printed = []
    with pytest.raises(Invalid, match="failed: bye"):
        async for chunk in Program(server.ctx.python_command("installed", "-x", "a b")).output(
            feed()
        ):
            printed.append(chunk)
    assert b"".join(printed) == b"seen ['-x', 'a b'] fed\n"


@pytest.mark.skipif(
    not all(map(shutil.which, ["curl", "openssl"])), reason="needs curl and openssl"
)
async def test_a_program_keeps_to_the_guard(
    server, origin, start_origin, aiohttp_raw_server, tmp_path, monkeypatch
):
    async def echo(request):
        assert "Proxy-Authorization" not in request.headers
        return web.Response(body=b"got " + await request.read())

    async def curl(*arguments):
        async with server.ctx.network.proxy(server.ctx.name) as environment:
            command = ["curl", "-si", "--cacert", str(tmp_path / "cert"), *arguments, "-w", "."]
            program = Program(["sh", "-c", '"$@" || true', "-", *command], environment=environment)
            return (await program.read()).decode()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    subprocess.run(SELF_SIGNED, cwd=tmp_path, check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    secure = str((await aiohttp_raw_server(echo, ssl=context)).make_url("/a"))
    plain, other = origin.handle("/a", echo), await start_origin()
    for url in (plain, secure):
        assert "502 127.0.0.1 is a private address; to reach it, add" in await curl(url)
    assert not origin.requests

    await server.configure({"network.allow": [plain, secure]})
    assert await EXAMPLES["fetch"](server.ctx, plain) == b"got "
    for url in (plain, secure):
        assert (await curl(url, "-d", "this")).endswith("got this.")
    away = origin.serve("/away", status=302, headers={"Location": other.serve("/b")})
    assert "private address" in await curl("-L", away) and not other.requests
    async with server.ctx.network.proxy(server.ctx.name) as environment:
        stranger = ["curl", "-si", "-x", environment["http_proxy"].rpartition("@")[2], plain]
        assert b" 407 " in await Program(stranger, environment=environment).read()

    heads = []

    async def owners_proxy(reader, writer):
        heads.append((await reader.readuntil(b"\r\n\r\n")).decode())
        writer.write(b"HTTP/1.0 403 Not today\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(owners_proxy, "127.0.0.1") as listener:
        port = listener.sockets[0].getsockname()[1]
        await server.configure({"network.proxy": f"http://me:hush@127.0.0.1:{port}"})
        answers = [await curl(url) for url in (plain, secure, other.url)]
    assert ["Not today" in each for each in answers] == [True, True, False]
    assert [head.split()[0] for head in heads] == ["GET", "CONNECT"]
    assert all(encode_basic_auth("me", "hush") in head for head in heads)
