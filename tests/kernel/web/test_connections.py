"""Connections that are opened, and then say nothing."""

import asyncio
import socket
from contextlib import ExitStack

import pytest
from yarl import URL

from soundpost.web import connections, router

LOGIN = b"POST /api/v1/auth/login HTTP/1.1\r\nHost: here\r\nContent-Length: 40\r\n\r\n"


@pytest.fixture
async def impatient(start_server, monkeypatch):
    for module in (connections, router):
        monkeypatch.setattr(module, "LONGEST_SILENCE", 1)
    return URL((await start_server()).url)


@pytest.mark.parametrize("said", [b"", LOGIN[:30], LOGIN + b"{"], ids=["nothing", "head", "body"])
async def test_a_connection_that_falls_silent_is_closed(impatient, said):
    reader, writer = await asyncio.open_connection(impatient.host, impatient.port)
    writer.write(said)
    assert await asyncio.wait_for(reader.read(), 20) == b""
    writer.close()


async def test_a_body_that_keeps_coming_may_take_longer(impatient):
    reader, writer = await asyncio.open_connection(impatient.host, impatient.port)
    writer.write(LOGIN)
    for byte in b'{"username": "admin", "password": "no!"}':
        writer.write(bytes([byte]))
        await asyncio.sleep(0.06)
    assert b" 401 " in await reader.readline()
    writer.close()


def connect(undo, server, count):
    url = URL(server.url)
    for _ in range(count):
        undo.enter_context(socket.create_connection((url.host, url.port)))


async def test_the_soft_limit_on_open_files_is_raised(cli):
    cli.launcher = ["prlimit", "--nofile=100:1000"]
    server = await cli.serve(sign_in=False)
    with ExitStack() as undo:
        connect(undo, server, 110)
        assert await asyncio.wait_for(server.call("GET /health"), 20) == {"status": "ok"}
    assert "open files" not in server.err


async def test_running_out_of_open_files_is_logged_once_and_passes(cli):
    cli.launcher = ["prlimit", "--nofile=100:100"]
    server = await cli.serve(sign_in=False)
    with ExitStack() as undo:
        connect(undo, server, 110)
        await server.prints("new connections wait")
    assert await server.call("GET /health") == {"status": "ok"}
    assert server.err.count("new connections wait") == 1
    assert "Traceback" not in server.err
