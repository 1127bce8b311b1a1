import json
import re
from typing import Literal

import attrs
import pytest

from soundpost import Paging, route


@attrs.frozen
class Crate:
    label: str
    inside: "list[Crate]" = attrs.field(factory=list)


class Crates:
    api_version = 1

    @route("PUT /crates/{id}", status=201)
    async def put(self, id: int, body: Crate, paging: Paging, side: Literal["a"] = "a") -> Crate:
        """Fill a crate.

        It may hold others.
        """

    @route(r"DELETE /crates/of/{year:\d{4}}/{ignored}", public=True)
    @route("DELETE /crates")
    async def clear(self, year: int = 0) -> None:
        """Empty the crates."""


@pytest.fixture
async def server(start_server):
    return await start_server({"crates": Crates})


@pytest.fixture
async def document(server):
    return await (await server.anonymous.get("/api/v1/openapi.json")).json()


def operations(document):
    return [(m, path, op) for path, ops in document["paths"].items() for m, op in ops.items()]


async def test_an_operation_is_described_from_its_signature(document):
    put = document["paths"]["/api/v1/crates/{id}"]["put"]
    assert (put["summary"], put["description"]) == ("Fill a crate.", "It may hold others.")
    assert {p["name"]: (p["in"], p["required"]) for p in put["parameters"]} == {
        "id": ("path", True),
        "limit": ("query", False),
        "offset": ("query", False),
        "side": ("query", False),
    }
    crate = {"$ref": "#/components/schemas/Crate"}
    assert put["requestBody"]["content"]["application/json"]["schema"] == crate
    assert put["responses"]["201"]["content"]["application/json"]["schema"] == crate
    assert document["components"]["schemas"]["Crate"] == {
        "type": "object",
        "properties": {"label": {"type": "string"}, "inside": {"type": "array", "items": crate}},
        "required": ["label"],
    }
    assert put["security"]


async def test_a_public_route_needs_no_security_and_a_pattern_is_left_out(document):
    clear = document["paths"]["/api/v1/crates/of/{year}/{ignored}"]["delete"]
    assert clear["security"] == []
    assert "204" in clear["responses"]


async def test_every_part_of_a_path_is_a_required_parameter(document):
    for _, path, operation in operations(document):
        in_path = {p["name"]: p["required"] for p in operation["parameters"] if p["in"] == "path"}
        assert in_path == dict.fromkeys(re.findall(r"{(\w+)}", path), True), path


async def test_every_reference_resolves(document):
    wanted = set(re.findall(r"#/components/schemas/(\w+)", json.dumps(document)))
    assert wanted == document["components"]["schemas"].keys()


async def test_it_lists_the_routes_of_running_plugins_only(server, document):
    listed = {f"{method.upper()} {path}" for method, path, _ in operations(document)}
    assert listed >= {"GET /api/v1/health", *server.ctx.plugins.info("admin").routes}
    await server.call("POST /plugins/crates/disable")
    assert "crates" not in str((await server.call("GET /openapi.json"))["paths"])
