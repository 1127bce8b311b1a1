"""Requests that schemathesis draws from the OpenAPI document, kept to scratch and loopback."""

import asyncio
import json
import os
import re
from collections import Counter
from urllib.parse import quote, urlencode

import hypothesis
import pytest
import schemathesis
from hypothesis.errors import Unsatisfiable
from yarl import URL

from soundpost.testing import PASSWORD, USERNAME
from support import playlists

FITTING, UNFITTING = (12, 5) if os.environ.get("CI") else (7, 3)
PARTS = 3  # which workers can take side by side
OPEN = {
    "GET /health",
    "GET /version",
    "GET /openapi.json",
    "POST /auth/login",
    "POST /auth/refresh",
    "POST /auth/invitation",
    "POST /auth/join",
    "GET /sso",
    "POST /sso/start",
    "POST /sso/login",
}
# A plugin is added here once it is known that its routes stay within the test's folders and hosts.
CONFINED = {"the kernel", "admin", "auth", "backup", "cache", "covers", "fingerprint", "lyrics"}
CONFINED |= {"orchestrator", "playlists", "scanner", "songs", "stream", "subsonic", "tags"}
CONFINED |= {"artists", "exports", "mixes"}
CONFINED |= {"books", "downloads", "listening", "organiser", "panels", "shares", "songloft", "sso"}
CONFINED |= {"imports"}
# These take folders or settings, switch plugins, or would sign the test out.
LEFT_OUT = re.compile(
    r"(POST|PUT|PATCH|DELETE) /(settings|configs|plugins|cache-manage/(config|validate-dir))"
    r"|POST /(scan|playlists/import|songs/organize(/pattern)?)$|GET /scan/(directories|places)"
    r"|(PUT|DELETE) /users/|POST /imports/server"
)
MAY_FAIL = {
    **{f"GET /{kind}/{{id}}/download": {502} for kind in ("songs", "albums", "playlists")},
    "GET /auth/tokens/{token_id}": {501},
    "GET /songs/{id}/play": {502},
    "GET /songs/{id}/play.m3u8": {502},
    "GET /songs/{id}/cover": {502},
    "GET /songs/{id}/lyric": {502},
    "GET /songs/{id}/lyric/lines": {502},
    "GET /albums/{id}/cover": {502},
    "GET /playlists/{id}/cover": {502},
    "POST /songs/{id}/source/pin": {502},
    "PUT /songs/{id}/tags": {502},
}


@pytest.fixture
async def server(serve_music, music, origin):
    """Its proxy, and the one address that it is given, is an origin that answers 404 to all."""
    playlists.add_files(music, "Dawn/a.mp3", "Dawn/b.flac")
    (music / "Dawn/cover.png").write_bytes(playlists.picture("red"))
    network = {"network.proxy": origin.url, "network.allow": [origin.url]}
    # Or the drawn passwords would be slowed for minutes.
    server = await serve_music(settings=network | {"auth.login_attempts": 1000})
    link = {"title": "Far", "url": f"{origin.url}/far"}
    await server.add(link | {"cover_url": link["url"], "lyric_remote_url": link["url"]})
    await playlists.create(server, "Mine", [1, 2, 3])
    return server


def operations(document):
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield f"{method.upper()} {path.removeprefix('/api/v1')}", operation


def can_be_got_wrong(operation):
    """Any text fits a name in a path, and the search for one that does not is long."""
    parameters = operation.get("parameters", ())
    names = [each for each in parameters if each["in"] == "path" and is_text(each["schema"])]
    return "requestBody" in operation or len(names) < len(parameters)


def is_text(schema):
    return schema == {"type": "string"}


def drawn(schema, line):
    """Requests that fit the document, and some that do not."""
    method, path = line.split()
    operation, cases = schema[f"/api/v1{path}"][method], []
    examples = {schemathesis.GenerationMode.POSITIVE: FITTING}
    if can_be_got_wrong(operation.definition.raw):
        examples[schemathesis.GenerationMode.NEGATIVE] = UNFITTING
    for mode, count in examples.items():

        @hypothesis.seed(1)
        @hypothesis.settings(
            max_examples=count,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(operation.as_strategy(generation_mode=mode))
        def draw(case):
            cases.append(case)

        try:
            draw()
        except (Unsatisfiable, schemathesis.core.control.SkipTest):  # nothing to get wrong
            assert cases
    return cases


def confined(value, origin, name=""):
    """Anything that could be taken for an address becomes one on the origin."""
    if isinstance(value, dict):
        return {key: confined(each, origin, key) for key, each in value.items()}
    if isinstance(value, list):
        return [confined(each, origin, name) for each in value]
    if isinstance(value, str) and value and ("url" in name or {":", "/"} <= set(value)):
        return f"{origin.url}/{quote(value, errors='replace')}"
    return value


def request_of(case, number, origin):
    """Two in three name things that exist, or they would get no further than a 404."""

    def part(match):
        value = case.path_parameters.get(match[1], "")
        if match[1].endswith("id") and number % 3:
            return str(number // 3 % 3 + 1)
        return quote(str(value), safe="", errors="replace").replace(".", "%2E") or "0"

    query = confined(dict(case.query) if isinstance(case.query, dict) else {}, origin)
    query = urlencode(query, doseq=True, errors="replace")
    address = URL(re.sub(r"{(\w+)}", part, case.path) + f"?{query}", encoded=True)
    is_json = isinstance(case.body, dict | list | str | int | float | None)
    return address, json.dumps(confined(case.body, origin), default=repr) if is_json else None


@pytest.mark.parametrize("part", range(PARTS))
async def test_no_drawn_request_fails_the_server_or_passes_without_a_token(
    server, origin, caplog, part
):
    document = await server.call("GET /openapi.json")
    for _, operation in operations(document):
        operation["security"] = []  # or tokens would be drawn too
    schema, failures, seen = schemathesis.openapi.from_dict(document), {}, Counter()
    lines = [line for line, each in operations(document) if each["tags"][0] in CONFINED]
    lines = [line for line in lines if not LEFT_OUT.match(line)][part::PARTS]
    # Last comes what takes away the things that the other routes need.
    lines.sort(key=lambda line: ("logout" in line, "delete" in line.lower(), "songs/{id}" in line))
    tokens = await server.call("POST /auth/login", {"username": USERNAME, "password": PASSWORD})
    server.client.headers["Authorization"] = f"Bearer {tokens['access_token']}"

    for line in lines:
        for number, case in enumerate(await asyncio.to_thread(drawn, schema, line)):
            address, body = request_of(case, number, origin)
            options = {"data": body, "allow_redirects": False}
            if line not in OPEN:
                async with server.anonymous.request(case.method, address, **options) as response:
                    if response.status != 401:
                        failures[f"{line} without a token"] = (response.status, address)
            async with server.client.request(case.method, address, **options) as response:
                status, content = response.status, await response.read()
            seen[status] += 1
            is_unexplained = status >= 400 and not json.loads(content)["error"].strip()
            if is_unexplained or (status >= 500 and status not in MAY_FAIL.get(line, ())):
                failures[line] = (status, content, address, body)

    assert failures == {}
    assert [record.getMessage() for record in caplog.records if record.exc_info] == []
    assert min(seen[200], seen[400], seen[404]) > 20 > seen[401], seen
    assert origin.requests


async def test_no_route_but_the_open_ones_answers_without_a_token(server):
    described = dict(operations(await server.call("GET /openapi.json")))
    assert {line for line, each in described.items() if not each["security"]} == OPEN
    for line in described.keys() - OPEN:
        if described[line]["tags"][0] in CONFINED | {"providers"}:  # no provider is named 0
            method, path = re.sub(r"{\w+}", "0", line).split()
            for headers in ({}, {"Authorization": "Bearer forged"}):
                asked = server.anonymous.request(method, f"/api/v1{path}", headers=headers)
                async with asked as response:
                    assert response.status == 401, line
