"""Public means documented: `soundpost` exports what the manual shows, and the other way round."""

import ast
import importlib
import re
from pathlib import Path

import pytest

import soundpost

ROOT = Path(__file__).resolve().parents[1]
PAGES = ("*/plugins/*.md",)
MANUAL = "".join(
    each.read_text(encoding="utf-8") for name in PAGES for each in (ROOT / "docs").glob(name)
)
REFERENCE = (ROOT / "docs/reference/plugins/context.md").read_text(encoding="utf-8")


def tables(heading):
    """The rows of the reference's tables whose first column has this heading, by section."""
    for section in REFERENCE.split("\n## "):
        for rows in re.findall(rf"\| {heading} \|.*\n.*\n((?:\|.*\n)+)", section):
            for row in rows.splitlines():
                yield section.partition("\n")[0], row.split("|")[1:-1]


def names_in(text):
    return re.findall(r"`(?:await )?(\w*)[^`]*`", text)


@pytest.mark.parametrize("module", [soundpost, soundpost.library], ids=lambda each: each.__name__)
def test_every_export_is_in_the_manual(module):
    imports = ast.parse(Path(module.__file__).read_text(encoding="utf-8")).body
    exports = {
        name.name for each in imports if isinstance(each, ast.ImportFrom) for name in each.names
    }
    shown = set(re.findall(r"`(?:await |@)?(\w+)", MANUAL))
    assert len(exports) > 30 and sorted(exports - shown) == []


def test_every_name_in_the_reference_is_exported():
    names = [name for _, cells in tables("Name") for name in names_in(cells[0])]
    assert "fold" in names and [name for name in names if not hasattr(soundpost, name)] == []


async def test_every_member_in_the_reference_is_there(server):
    members = [(part, name) for part, cells in tables("Member") for name in names_in(cells[0])]
    assert ("ctx.jobs", "spawn") in members
    assert [(p, n) for p, n in members if not hasattr(getattr(server.ctx, p[4:]), n)] == []


@pytest.mark.parametrize(
    "api", sorted(ROOT.glob("plugins/*/*/api.py")), ids=lambda api: api.parent.name
)
def test_an_api_module_is_in_the_reference(api):
    rows = {names_in(cells[0])[0]: cells[1] for _, cells in tables("Plugin")}
    module = importlib.import_module(f"soundpost_plugins.{api.parent.name}.api")
    names = names_in(rows[api.parent.name])
    assert [
        name for name in names if not hasattr(module, name) and not hasattr(soundpost, name)
    ] == []
