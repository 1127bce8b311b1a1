"""Pins what plugins may rely on. Run this file to record additions; no line may go or change."""

import dataclasses
import inspect
import re
from pathlib import Path

import attrs
import peewee

import soundpost
import soundpost.testing
import soundpost_launcher
from soundpost.host.contract import SPECS

PINNED = Path(__file__).with_name("public_api.txt")
MODULES = {"": soundpost, "testing.": soundpost.testing, "launcher.": soundpost_launcher}


def spelt(value):
    text = value.__name__ if inspect.isclass(value) else str(value)
    return re.sub(r"\b(?:[a-z_]+\.)+(?=[A-Z])| at 0x\w+|'", "", text)


def signature(name, function):
    """One line for each parameter, so that adding one changes no line."""
    found = inspect.signature(function)
    yield f"{name}() -> {spelt(found.return_annotation)}".removesuffix(" -> _empty")
    for place, each in enumerate(found.parameters.values()):
        if each.name != "self":
            yield f"{name}({'*' if each.kind is each.KEYWORD_ONLY else place}, {spelt(each)})"


def members(name, kind):
    yield f"class {name}({', '.join(base.__name__ for base in kind.__bases__)})"
    fields = attrs.fields(kind) if attrs.has(kind) else ()
    for field in fields:
        if not field.name.startswith("_"):
            required = " (required)" if field.default is attrs.NOTHING else ""
            yield f"{name}.{field.name}: {spelt(field.type)}{required}"
    for attribute, value in vars(kind).items():
        if attribute.startswith("_") or attribute in {field.name for field in fields}:
            continue
        if inspect.isfunction(function := getattr(value, "__func__", value)):
            yield from signature(f"{name}.{attribute}", function)
        elif attribute != "DoesNotExist" and not isinstance(value, peewee.BackrefAccessor):
            yield f"{name}.{attribute}"
    if dataclasses.is_dataclass(kind):
        yield from (f"{name}.{field}" for field in kind.__dataclass_fields__ if field[0] != "_")
    elif not fields and inspect.isfunction(constructor := vars(kind).get("__init__")):
        for attribute in re.findall(r"self\.([a-z]\w*)(?::.*)? = ", inspect.getsource(constructor)):
            yield f"{name}.{attribute}"


def public_api():
    for prefix, module in MODULES.items():
        for name in module.__all__:
            if inspect.isclass(value := getattr(module, name)):
                yield from members(prefix + name, value)
            elif inspect.isfunction(inspect.unwrap(value)):
                yield from signature(prefix + name, value)
            else:
                yield prefix + name
    for name, spec in SPECS.items():
        yield from signature(f"hookspecs.{name}", spec)


def test_nothing_public_has_gone_or_changed():
    assert sorted(set(PINNED.read_text().splitlines()) - set(public_api())) == []


def test_everything_public_is_pinned():
    assert sorted(set(public_api()) - set(PINNED.read_text().splitlines())) == []


if __name__ == "__main__":
    pinned = set(PINNED.read_text().splitlines()) | set(public_api())
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned)))
