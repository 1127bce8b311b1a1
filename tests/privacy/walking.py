"""Calling every route and Subsonic endpoint with the ids and names of planted things.

The requests are made from the OpenAPI document and the table of endpoints, so a new route is
walked without being named here.
"""

import io
import json
import os
import re
import zipfile

import aiohttp
import attrs

from soundpost import library
from soundpost.tables import current
from soundpost_plugins.subsonic import ids as subsonic_ids
from soundpost_plugins.subsonic.endpoints import ENDPOINTS
from support.playlists import picture

HIDDEN, PRIVATE, ADDRESS = "Zebra", "Quagga", "okapi"
READING = ("GET ", "get", "search", "stream", "download", "hls", "ping", "tokenInfo")
ID = re.compile(r"(^|_)ids?$|^credited$")


@attrs.frozen
class Planted:
    ids: list[int]
    own_playlist: int
    subsonic_ids: list[str]
    words: list[str]
    folder: str
    origin: str

    @classmethod
    async def in_library(cls, server, music, origin, songs, playlists):
        albums, artists = await server.ctx.store.read(
            lambda: (library.albums().ids(), library.artists().ids())
        )
        scanned = (await server.call("GET /playlists", keyword=HIDDEN))["playlists"][0]["id"]
        kinds = {"album": albums, "artist": artists, "playlist": [*playlists, scanned]}
        named = [f"{kind}-{id}" for kind, ids in kinds.items() for id in ids]
        for root, inside in (("family", "Tides"), ("den", HIDDEN)):
            named.append(subsonic_ids.directory_id(os.fsencode(music / root), inside.encode()))
        users = [user.id for user in server.ctx.users.all()]
        return cls(
            ids=sorted({*songs, *users, *(id for ids in kinds.values() for id in ids)}),
            own_playlist=playlists[0],
            subsonic_ids=[*map(str, songs), *named],
            words=[HIDDEN[:3], HIDDEN, PRIVATE[:3], "/den/", str(music / "den")],
            folder=str(music.parent),
            origin=origin.url,
        )


@attrs.frozen
class Request:
    method: str
    path: str
    query: dict
    body: object = None

    def __str__(self):
        return f"{self.method} {self.path} {json.dumps(self.body)} {json.dumps(self.query)}"


@attrs.frozen
class Operation:
    name: str
    access: str
    requests: list[Request]

    @property
    def stage(self):
        """Writes come first, so that reads show what they let in, and deletions come last."""
        if self.name.startswith(READING):
            return 1
        return 2 if re.search("delete|logout", self.name, re.IGNORECASE) else 0


async def operations(server, planted):
    document = await server.call("GET /openapi.json")
    found = [
        Operation(
            f"{method.upper()} {path}",
            each["x-access"] if each["security"] else "guest",
            list(Requests(document, planted).of(method.upper(), path, each)),
        )
        for path, methods in document["paths"].items()
        for method, each in methods.items()
    ]
    found += [
        Operation(name, endpoint.access, list(_subsonic_requests(name, planted)))
        for name, endpoint in ENDPOINTS.items()
    ]
    return sorted(found, key=lambda operation: operation.stage)


@attrs.frozen
class Requests:
    document: dict
    planted: Planted

    def of(self, method, path, operation):
        """One for each id, and then one for each telling value of each other parameter."""
        parameters = {p["name"]: p for p in operation.get("parameters", ())}
        content = operation.get("requestBody", {}).get("content", {})
        schema = content.get("application/json", {}).get("schema")
        in_path = re.findall(r"{(\w+)}", path)
        required = [name for name, each in parameters.items() if each.get("required")]

        def request(number, given, in_full=False):
            values = {n: self.value(n, parameters[n]["schema"], number) for n in required} | given
            query = {n: str(v).lower() if v is True else str(v) for n, v in values.items()}
            address = re.sub(r"{(\w+)}", lambda name: query.pop(name[1]), path)
            body = schema and self.value("", schema, number, in_full)
            return Request(method, address, query, body)

        takes_ids = any(map(ID.search, in_path)) or schema
        found = []
        for number in self.planted.ids if takes_ids else [1]:
            found += [request(number, {}), request(number, {}, in_full=True)]
            if "id" in in_path and "/playlists/" in path:  # a way to get at the song of that id
                found.append(request(number, {"id": self.planted.own_playlist}, in_full=True))
            for name, each in parameters.items():
                if name not in in_path or not ID.search(name):
                    values = self.telling(name, each["schema"], all_ids=not takes_ids)
                    found += [request(number, {name: value}) for value in values]
        return {str(each): each for each in found}.values()

    def telling(self, name, schema, all_ids):
        schema = self.resolved(schema)
        if "enum" in schema:
            return schema["enum"]
        if schema.get("type") == "boolean":
            return [True]
        if not all_ids or name in ("limit", "offset", "order"):
            return []
        if ID.search(name):
            return self.planted.ids
        if "url" in name:
            return [f"{self.planted.origin}/walked"]
        if schema.get("type") != "string":
            return [1971]
        return self.planted.words if re.search("path|keyword|key$", name) else [HIDDEN]

    def value(self, name, schema, number, in_full=False):
        schema = self.resolved(schema)
        if "enum" in schema:
            return schema["enum"][-1 if in_full else 0]
        match schema.get("type"):
            case "object":
                return {
                    key: self.value(key, each, number, in_full)
                    for key, each in schema.get("properties", {}).items()
                    if key in schema.get("required", ()) or (in_full and key not in LEFT_BLANK)
                }
            case "array":
                return [self.value(name, schema.get("items", {}), number, in_full)]
            case "integer" | "number":
                return number if ID.search(name) else 1
            case "boolean":
                return in_full
        if ID.search(name):
            return str(number)
        return f"{self.planted.origin}/walked" if "url" in name else "Walked"

    def resolved(self, schema):
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            return self.resolved(choices[0])
        if "$ref" in schema:
            return self.resolved(
                self.document["components"]["schemas"][schema["$ref"].split("/")[-1]]
            )
        if isinstance(schema.get("type"), list):
            return schema | {"type": schema["type"][0]}
        return schema


LEFT_BLANK = {"contributors", "rules"}  # a made-up one would only have the whole request refused
LISTS = """random newest highest frequent recent starred alphabeticalByName alphabeticalByArtist
    byYear byGenre""".split()


def _subsonic_requests(name, planted):
    """The protocol has no schema, but few names for parameters, so each call has them all."""
    usual = {
        **dict.fromkeys(("genre", "artist", "title"), HIDDEN),
        **dict.fromkeys(("name", "comment", "description"), "Walked"),
        **dict.fromkeys(("rating", "position"), "1"),
        "fromYear": "1971",
        "toYear": "1971",
        "query": "",
        "mediaType": "song",
        "transcodeParams": "raw",
        "state": "playing",
        "positionMs": "1",
        "message": "Walked",
        "f": "json",
        "streamUrl": f"{planted.origin}/walked",
    }
    variants = [{}, {"query": HIDDEN[:3]}, {"username": "Olive", "password": "Walked"}]
    variants += [{"type": type} for type in LISTS if "List" in name]
    for id in planted.subsonic_ids:
        variants.append(dict.fromkeys(("id", "playlistId", "mediaId"), id))
        if "Playlist" in name or "star" in name:
            songs = dict.fromkeys(("songId", "songIdToAdd"), id)
            variants.append(songs | {"playlistId": str(planted.own_playlist)})
            variants.append({"playlistId": id, "songIndexToRemove": "0", "public": "true"})
            variants += [{"albumId": id}, {"artistId": id}] if "star" in name else []
    if "Song" in name or "Lyrics" in name:
        variants.append({"genre": "", "fromYear": "", "toYear": "", "title": f"{HIDDEN} one"})
    method, body = ("POST", {}) if name == "getTranscodeDecision" else ("GET", None)
    return (Request(method, f"/rest/{name}", usual | variant, body) for variant in variants)


@attrs.define
class Walker:
    person: object
    name: str = "Walker"
    password: str = ""

    async def send(self, request):
        """Return the status and the body. A Subsonic refusal is given as 403."""
        query, options = request.query, {"json": request.body}
        if request.path.startswith("/rest/"):
            if not self.password:
                app = await self.person.call("POST /apps", {"name": "walking"}, status=201)
                self.password = app["password"]
            query = query | {"u": self.name, "p": self.password}
        elif request.body is None and request.method == "POST":
            options = {"data": aiohttp.FormData()}
            options["data"].add_field("file", picture("green"), filename="upload")
        asked = self.person.client.request(request.method, request.path, params=query, **options)
        async with asked as response:
            status, content = response.status, await response.read()
            if response.content_type == "application/zip":  # which holds the time of day
                content = "\n".join(zipfile.ZipFile(io.BytesIO(content)).namelist()).encode()
            content += response.headers.get("Content-Disposition", "").encode()
        assert b'"code":40' not in content, "the walk has lost its app password"
        if status == 401 or (request.method != "GET" and re.search("/auth/|/me/", request.path)):
            self.person = await self.person.as_user(self.name)  # it may have signed itself out
        return 403 if b'"code":50' in content else status, content


def leaks(request, content, secrets):
    """An answer may repeat what the request said."""
    said, text = str(request).lower(), content.lower()
    return [word for word in secrets if word.lower().encode() in text and word.lower() not in said]


# These hold nobody's data: they count, or remember what was fetched and worked out.
BOOKKEEPING = re.compile(
    r"counter|revision|sqlite_|\w+_search|stored_count|"
    r"cache_|covers_|metadata_|orchestrator_"
)


def others_rows(user_id):
    """Every row of every table that is not this user's. Call it inside a transaction."""
    rows = {}
    for table in current.database.get_tables():
        if not BOOKKEEPING.match(table):
            cursor = current.database.execute_sql(f'SELECT * FROM "{table}"')
            names = [column[0] for column in cursor.description]
            rows[table] = [dict(zip(names, values, strict=True)) for values in cursor.fetchall()]
    for artist in rows["artist"]:
        del artist["class_key"]  # it follows the stored counts
    # The parts of a thing are its owner's: a `playlist_id` names a row of `playlists_playlist`.
    own = {("user_id", user_id)} | {
        (f"{table.rpartition('_')[2]}_id", row["id"])
        for table in rows
        for row in rows[table]
        if "id" in row and row.get("user_id") == user_id
    }
    return {
        (table, repr(row))
        for table in rows
        for row in rows[table]
        if own.isdisjoint(row.items()) or row.get("user_id") not in (None, user_id)
    }
