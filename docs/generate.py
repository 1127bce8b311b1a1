"""Fill the parts of the reference that come from the code: `.venv/bin/python docs/generate.py`.

A page asks for a part with `<!-- generated: PART ARGUMENTS -->`, and ends it with `<!-- end -->`.
With `--check`, nothing is written, and the exit status is 1 if a page is stale.
"""

import inspect
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import attrs
import click

from soundpost import API, Route
from soundpost.cli.root import root
from soundpost.host.contract import built_in_specs, settings_of
from soundpost.host.discovery import discover
from soundpost.library import FIELDS
from soundpost.network.service import NetworkSettings
from soundpost.web.kernel_routes import KernelRoutes
from soundpost.web.routes import METHODS, routes_of
from soundpost_plugins.subsonic.endpoints import ENDPOINTS

DOCS = Path(__file__).resolve().parent
BLOCK = re.compile(r"(<!-- generated: (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)
PLUGINS = {name: each.load() for name, each in sorted(discover().items()) if each.built_in}
WHO = {
    "guest": "Everyone signed in",
    "member": "Members",
    "add_remote_songs": "Those who may add songs",
    "share": "Those who may share",
    "administrator": "Administrators",
}
LONGEST_INLINE = 6  # an object with more fields is described once, on a page of its own

# Each part takes its subjects out of these, so what is left at the end is on no page.
SETTINGS = {name: attrs.fields(settings_of(each)) for name, each in PLUGINS.items()}
SETTINGS = {name: fields for name, fields in SETTINGS.items() if fields}
SETTINGS["network"] = attrs.fields(NetworkSettings)
ROUTES = {name: routes_of(each, name) for name, each in {**PLUGINS, "kernel": KernelRoutes}.items()}
ROUTES = {name: found for name, found in ROUTES.items() if found}
HOOKS = dict(built_in_specs())
OBJECTS: dict[type, str] = {}


def table(headings: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in row)} |" for row in lines)


def code(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def about(thing: object) -> str:
    return " ".join((inspect.getdoc(thing) or "").split())


def settings(plugin: str) -> str:
    def row(field: Any) -> list[str]:
        rules = field.metadata
        notes = [
            rules["help"].replace("*", r"\*"),
            get_origin(field.type) is Literal and f"One of {code(get_args(field.type))}.",
            rules["minimum"] and f"At least {rules['minimum']}.",
            rules["maximum"] and f"At most {rules['maximum']}.",
            rules["at_most"] and f"At most `{rules['at_most']}`.",
            rules["secret"] and "A secret.",
            rules["cli_only"] and "Command line only.",
        ]
        default = json.dumps(field.default.factory())
        return [f"`{plugin}.{field.name}`", f"`{default}`", " ".join(filter(None, notes))]

    return table(["Setting", "Default", "Meaning"], map(row, SETTINGS.pop(plugin)))


def commands() -> str:
    def walk(ctx: click.Context) -> Iterator[str]:
        if isinstance(group := ctx.command, click.Group):
            for name in group.list_commands(ctx):
                yield from walk(click.Context(group.commands[name], ctx, name))
            return
        usage = " ".join([ctx.command_path, *ctx.command.collect_usage_pieces(ctx)[1:]])
        yield f"### {ctx.command_path.removeprefix('soundpost ')}\n\n`{usage}`"
        yield " ".join((ctx.command.help or "").split())
        options = [p for p in ctx.command.params if isinstance(p, click.Option) and p.expose_value]
        for name, meaning in filter(None, (option.get_help_record(ctx) for option in options)):
            yield f"- `{name}` {' '.join(meaning.split())}".rstrip()

    with tempfile.TemporaryDirectory() as nowhere:  # so that no installed plugin adds its own
        os.environ.update(SOUNDPOST_DATA_DIR=nowhere, SOUNDPOST_DATABASE="")
        with click.Context(root, info_name="soundpost") as top:
            return re.sub(r"(?m)^(- .*\n)\n(?=- )", r"\1", "\n\n".join(walk(top)))


def shape(kind: Any) -> str:
    """What is worth saying of a type, which for a plain value is nothing."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin is Literal:
        return " / ".join(map(str, inner))
    if origin in (Union, UnionType):
        return " / ".join(filter(None, map(shape, inner)))
    if origin in (list, Iterable):
        return f"[{shape(inner[0]) or '…'}]"
    if not attrs.has(kind):
        return ""
    if len(attrs.fields(kind)) <= LONGEST_INLINE:
        return f"{{{members(kind)}}}"
    name = OBJECTS.setdefault(kind, kind.__name__.removesuffix("Json"))
    if list(OBJECTS.values()).count(name) > 1:
        name = OBJECTS[kind] = kind.__module__.split(".")[1].title() + name
    return f"[{name}](objects.md#{name.lower()})"


def member(name: str, kind: Any, default: Any) -> str:
    is_required = default is attrs.NOTHING or default is inspect.Parameter.empty
    is_telling = isinstance(default, int | float | str) and default
    text = name + ("" if is_required else f"={json.dumps(default)}" if is_telling else "?")
    return f"{text}: {inner}" if (inner := shape(kind)) else text


def members(kind: type) -> str:
    fields = attrs.fields(attrs.resolve_types(kind))
    return ", ".join(member(each.name, each.type, each.default) for each in fields)


def routes(*names: str) -> str:
    def row(route: Route) -> list[str]:
        takes, body = [], ""
        for each in route.parameters:
            if each.name == "body":
                body = shape(each.annotation)
            elif each.name in ("request", "identity"):
                continue
            elif attrs.has(each.annotation):
                takes.append(shape(each.annotation).removeprefix("{").removesuffix("}"))
            elif f"{{{each.name}}}" not in route.template or shape(each.annotation):
                takes.append(member(each.name, each.annotation, each.default))
        status = 204 if route.returns is NoneType else route.status
        gives = f"{status if status != 200 else ''} {shape(route.returns)}".strip()
        notes = {"Takes": ", ".join(takes), "Body": body, "Gives": gives}
        lines = [about(route.function)]
        lines += [f"*{label}* <code>{text}</code>" for label, text in notes.items() if text]
        who = "Anyone" if route.public else WHO[route.access]
        path = route.template.removeprefix(API)
        outside = "" if route.path.startswith(API) else f", outside `{API}`"
        return [
            f"`{route.method} {path}`{outside}",
            who + route.media * " (media)",
            "<br>".join(lines),
        ]

    found = [route for name in names for route in ROUTES.pop(name)]
    found.sort(key=lambda route: (route.template, METHODS.index(route.method)))
    return table(["Route", "For", "What it does"], map(row, found))


def objects() -> str:
    texts: dict[str, str] = {}
    while new := [kind for kind, name in OBJECTS.items() if name not in texts]:
        texts |= {OBJECTS[kind]: members(kind).replace("objects.md", "") for kind in new}
    return "\n\n".join(f"## {name}\n\n<code>{text}</code>" for name, text in sorted(texts.items()))


def subsonic() -> str:
    names = {who: [n for n in sorted(ENDPOINTS) if ENDPOINTS[n].access == who] for who in WHO}
    return table(["For", "Endpoints"], ([WHO[who], code(names[who])] for who in WHO if names[who]))


def hook(name: str) -> str:
    spec: Any = HOOKS.pop(name)
    signature = re.sub(r"\b(?:[a-z_]+\.)+(?=[A-Z])", "", str(inspect.signature(spec)))
    deadline = f"It has {spec.deadline} s" if spec.deadline else "It has no deadline"
    place = f"{deadline}, and is declared in `{spec.__module__}`."
    return f"`{name}{signature}`\n\n{about(spec)} {place}"


def fields() -> str:
    rows = (
        [f"`{field.name}`", code(key.upper() for key in field.vorbis)]
        + [code(keys) for keys in (field.id3, field.mp4, field.asf)]
        + ["Yes" * ("edited" in field.uses)]
        for field in FIELDS.values()
        if field.vorbis and not field.year_of
    )
    return table(["Field", "Vorbis", "ID3", "MP4", "ASF", "Editable"], rows)


PARTS: dict[str, Callable[..., str]] = {
    part.__name__: part for part in (settings, commands, routes, objects, subsonic, hook, fields)
}


def fill(block: re.Match[str]) -> str:
    part, *arguments = block[2].split()
    return f"{block[1]}\n{PARTS[part](*arguments)}\n\n{block[3]}"


def main(check: bool) -> str | None:
    stale = []
    # The objects come last, since the routes say which there are.
    for page in sorted(DOCS.rglob("*.md"), key=lambda page: (page.stem == "objects", page)):
        text = page.read_text(encoding="utf-8")
        if (fresh := BLOCK.sub(fill, text)) != text:
            stale.append(str(page.relative_to(DOCS)))
            if not check:
                page.write_text(fresh, encoding="utf-8")
    left = {"settings": SETTINGS, "routes": ROUTES, "hook": HOOKS}
    if absent := [f"<!-- generated: {part} {name} -->" for part in left for name in left[part]]:
        return f"No page has {', '.join(absent)}"
    return f"Run docs/generate.py, for {', '.join(stale)}" if check and stale else None


if __name__ == "__main__":
    sys.exit(main("--check" in sys.argv))
