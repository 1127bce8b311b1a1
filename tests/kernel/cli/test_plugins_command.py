import asyncio
import json
import re

from soundpost.testing import make_audio, until

GREETER = """
    import click
    from soundpost import command, hookimpl, route

    class Plugin:
        api_version = 1

        def __init__(self, ctx):
            self.ctx = ctx

        @route("GET /hello")
        async def hello(self) -> str:
            return "hello"

        @command("{self} greet")
        @click.argument("name")
        async def greet(self, name):
            click.echo(f"Hello, {name}")
"""


async def test_a_third_party_plugin_is_not_imported_until_it_is_enabled(cli, site):
    site.install("greeter", GREETER, version="2.5", summary="Says hello")
    table = (await cli.run("plugins", "list")).out
    assert re.search(r"^greeter +2\.5 +off +Says hello$", table, re.M)
    assert re.search(r"^auth +\S+ +on .*authenticate", table, re.M)
    await cli.run("greeter", "greet", "Ada", status=2)
    assert not site.was_imported("greeter")

    assert (await cli.run("plugins", "enable", "greeter")).out == "greeter is on.\n"
    assert (await cli.run("greeter", "greet", "Ada")).out == "Hello, Ada\n"


async def test_enabling_a_broken_plugin_fails_and_the_listing_says_why(cli, site):
    site.install("broken", "import no_such_module")
    refusal = (await cli.run("plugins", "enable", "broken", status=1)).err
    assert "no_such_module" in refusal and "Traceback" not in refusal
    listed = {p["name"]: p for p in json.loads((await cli.run("plugins", "list", "--json")).out)}
    assert "no_such_module" in listed["broken"]["error"]
    assert listed["songs"]["running"]
    assert "plugins info broken" in (await cli.run("broken", "count", status=2)).err


async def test_a_misspelt_name_gets_the_right_one(cli):
    assert "Did you mean scanner?" in (await cli.run("plugins", "info", "scaner", status=1)).err


async def test_a_switch_is_in_effect_in_the_server_when_the_command_returns(cli, site):
    server = await cli.serve()
    site.install("greeter", GREETER)
    await cli.run("plugins", "enable", "greeter")
    assert await server.call("GET /hello") == "hello"
    await cli.run("plugins", "disable", "greeter")
    await server.call("GET /hello", status=503)

    info = (await cli.run("plugins", "info", "auth")).out
    for part in ["State: on", "POST /api/v1/auth/login", "auth.login_attempts = 5"]:
        assert part in info
    assert re.search(r"authenticate: \d+ calls, 0 errors", info)


async def test_a_plugin_that_fails_only_in_the_server_is_reported(cli, site):
    site.install("greeter", GREETER.replace("self.ctx = ctx", "assert not ctx.serving, 'busy'"))
    server = await cli.serve(sign_in=False)
    assert "busy" in (await cli.run("plugins", "enable", "greeter", status=1)).err
    assert await server.call("GET /health") == {"status": "ok"}


async def test_switching_streaming_off_does_not_cut_a_song(cli, music):
    # More than the sockets hold, so that the server is still sending at the switch.
    song = make_audio(music / "long.wav", 30, options=["-ar", "192000", "-ac", "2"])
    server = await cli.serve(music)

    async def songs():
        return (await server.call("GET /songs"))["songs"]

    [listed] = await until(songs)
    async with server.client.get(listed["url"]) as playing:
        heard = await playing.content.readexactly(1000)
        await cli.run("plugins", "disable", "stream")
        await server.call(f"GET /songs/{listed['id']}/play", status=503)
        assert not playing.content.is_eof()
        heard += await asyncio.wait_for(playing.content.read(), 60)
    assert heard == song.read_bytes()


async def test_a_server_with_every_plugin_off_can_be_brought_back(cli, start_server):
    earlier = await start_server(data_dir=cli.data_dir)
    for each in earlier.ctx.plugins.all():
        await earlier.ctx.plugins.disable(each.name)
    await earlier.close()
    server = await cli.serve(sign_in=False)
    assert await server.call("GET /health") == {"status": "ok"}
    assert "plugins enable scanner" in (await cli.run("scan", status=1)).err
    await cli.run("plugins", "enable", "auth")
    await server.sign_in()
