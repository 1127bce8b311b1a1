"""The English texts that a language's file is checked against, read from the sources."""

import ast
import json
import re
import tomllib
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import get_args

import attrs
import tree_sitter_javascript
from tree_sitter import Language, Parser, Query, QueryCursor

from soundpost import library
from soundpost.network.service import NetworkSettings
from soundpost_plugins.playlists.smart.fields import FIELDS as RULE_FIELDS

ROOT = Path(__file__).parents[2]
PACKAGES = [
    ROOT / "kernel/soundpost",
    ROOT / "plugins/soundpost_plugins",
    *ROOT.glob("contrib/*/soundpost_*/"),
]
PLACEHOLDER = re.compile(r"\{(\w+)\}")
IMPORT_COUNT = re.compile(r'(?:report\.add\(|report\.leave\(|left\[)\s*"([^"]+)"')
JAVASCRIPT = Language(tree_sitter_javascript.language())
CALLS_OF_T = Query(
    JAVASCRIPT, '(call_expression function: (identifier) @t (#eq? @t "t") arguments: (_) @given)'
)


def sources(pattern):
    return [path for package in PACKAGES for path in package.rglob(pattern)]


def texts_in(script):
    """What a script gives to `t`, which must be in plain quotes and come with its values."""
    root = Parser(JAVASCRIPT).parse(script.encode()).root_node
    for given in QueryCursor(CALLS_OF_T).captures(root).get("given", []):
        text, *values = given.named_children
        assert text.type == "string", f"t{given.text.decode()} needs its text in plain quotes"
        english = ast.literal_eval(text.text.decode())
        if not values or values[0].type == "object":
            pairs = values[0].named_children if values else []
            names = {(pair.child_by_field_name("key") or pair).text.decode() for pair in pairs}
            assert names == set(PLACEHOLDER.findall(english)), f"{english} is given {names}"
        yield english


@cache
def page_texts():
    return {text for path in sources("*.js") for text in texts_in(path.read_text("utf-8"))}


def in_words(name):
    """As the page's `inWords` gives it."""
    return name[:1].upper() + name[1:].replace("_", " ")


@cache
def declared_texts():
    """What the server describes itself with: plugins, settings, fields and an import's counts."""
    projects = [tomllib.loads(path.read_text()) for path in ROOT.glob("contrib/*/pyproject.toml")]
    texts = {each["project"]["description"] for each in projects}
    settings = [NetworkSettings]
    for entry in entry_points(group="soundpost.plugins"):
        plugin = entry.load()
        settings += [getattr(plugin, name, None) for name in ("Settings", "UserSettings")]
        if entry.module.startswith("soundpost_plugins."):
            texts.add(plugin.__doc__.strip().partition("\n")[0])
    for field in (field for each in filter(None, settings) for field in attrs.fields(each)):
        if not field.metadata.get("hidden"):
            choices = [each for each in get_args(field.type) if isinstance(each, str)]
            texts |= {in_words(field.name), field.metadata["help"], *choices}
    for field in library.FIELDS.values():
        texts |= {field.label, field.group, *map(in_words, field.choices.values())}
    for field in RULE_FIELDS.values():
        texts |= {field.label, field.group, *field.choices}
    for path in sources("*.py"):
        texts |= set(IMPORT_COUNT.findall(path.read_text("utf-8")))
    return texts - {""}


def shape(text):
    """A message without its placeholders' names, and without what is only put around it."""
    return re.sub(r"^(\{\} ?)+|( ?\{\})+$", "", PLACEHOLDER.sub("{}", text))


@cache
def python_shapes():
    """Of every string and f-string in the server, since any of them may reach the page."""
    found = set()
    for path in sources("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.JoinedStr):
                pieces = (p.value if isinstance(p, ast.Constant) else "{x}" for p in node.values)
                found.add("".join(pieces))
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                found |= {node.value, in_words(node.value)}
    return set(map(shape, found))


def faults_in(file):
    """What is wrong with a language's file, a line for each text."""
    translations = json.loads(file.read_text("utf-8"))
    page, server = translations["page"], translations["server"]
    missing = (page_texts() - page.keys()) | (declared_texts() - server.keys())
    unused = page.keys() - page_texts()
    messages = {text for text in server if text.partition("##")[0] not in declared_texts()}
    unused |= {text for text in messages if shape(text) not in python_shapes()}
    misfits = [text for text, given in [*page.items(), *server.items()] if not fits(text, given)]
    return [
        *(f"Not translated: {text}" for text in sorted(missing)),
        *(f"Not used: {text}" for text in sorted(unused)),
        *(f"Placeholders differ: {text}" for text in misfits),
    ]


def fits(english, translation):
    """A plural form but `other` may leave out the number, as in "a song"."""
    wanted = set(PLACEHOLDER.findall(english))
    forms = {"other": translation} if isinstance(translation, str) else translation
    found = {name: set(PLACEHOLDER.findall(text)) for name, text in forms.items() if text}
    return found.get("other") == wanted and all(
        each in (wanted, wanted - {"count"}) for each in found.values()
    )
