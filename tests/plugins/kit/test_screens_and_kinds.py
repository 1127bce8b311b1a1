"""What `plugins new` writes besides a source, and `plugins check` on a plugin's scripts."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from soundpost_plugins.kit.scaffold import write_project
from soundpost_plugins.kit.script_check import check_scripts

ROOT = Path(__file__).resolve().parents[3]
DEFAULT = "\nexport default () => {};"
PART = """export const { a, b: [c] } = {}, d = 1;
export async function e() {}
export default function hidden() {}
export { hidden as f };
export * as g from "./part.js";"""
MISTAKES = {
    "export default () => {\n  go(1;\n};": "static/index.js:2: This is not valid",
    "export function setUp() {}": "must have `export default function",
    'import { tost } from "soundpost";' + DEFAULT: "does not export tost. Did you mean toast?",
    'import all from "soundpost";' + DEFAULT: "does not export default",
    'import "react";' + DEFAULT: 'cannot import "react"',
    'import "https://cdn.example/a.js";' + DEFAULT: "cannot import",
    'import "./parts/part";' + DEFAULT: "is not among the files",
    'import "../outside.js";' + DEFAULT: "is not among the files",
    "export default () => import('./gone.js');": "is not among the files",
    'import { b } from "./parts/part.js";' + DEFAULT: "does not export b",
    'export { hidden as default } from "./parts/part.js";': "does not export hidden",
    'import { x } from "./broken.js";' + DEFAULT: "static/broken.js:1: This is not valid",
}


def findings(tmp_path, script):
    (static := tmp_path / "static").joinpath("parts").mkdir(parents=True)
    files = {"index.js": script, "parts/part.js": PART, "broken.js": "let (", "../outside.js": ""}
    for name, text in files.items():
        (static / name).write_text(text)
    return check_scripts(static)


@pytest.mark.parametrize("script", MISTAKES)
def test_a_scripts_mistake_is_named(tmp_path, script):
    [finding] = findings(tmp_path, script)
    assert finding.level == "error" and MISTAKES[script] in finding.message


def test_translations_are_checked_and_need_no_script(tmp_path):
    (file := tmp_path / "languages/de.json").parent.mkdir()
    for text, fault in {'{"page": {},}': "not valid JSON", '{"Play": "Los"}': "under"}.items():
        file.write_text(text)
        [finding] = check_scripts(tmp_path)
        assert finding.level == "error" and fault in finding.message
    file.write_text('{"server": {}}')
    assert check_scripts(tmp_path) == []


def test_sound_scripts_pass(tmp_path):
    script = """// import { nothing } from "nowhere";
    import z, { a, c, d as other, e, f, g } from './parts/part.js';
    import * as all from "soundpost";
    const load = (name) => import(`./${name}.js`);
    export { load as default };"""
    assert [each.level for each in findings(tmp_path, script)] == ["ok"]
    shipped = [*ROOT.glob("plugins/*/*/static/index.js"), *ROOT.glob("contrib/*/*/static/index.js")]
    assert len(shipped) > 10
    assert [f for each in shipped for f in check_scripts(each.parent) if f.level != "ok"] == []


@pytest.mark.parametrize("kind", ["page", "scrobbler"])
def test_a_new_project_passes_its_own_tests(tmp_path, kind):
    project = write_project("my-own", tmp_path, kind)
    ran = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=project, capture_output=True, text=True
    )
    assert "2 passed" in ran.stdout and "warning" not in ran.stdout + ran.stderr, ran.stdout


async def test_a_new_page_is_the_manuals_and_its_mistakes_are_explained(cli):
    async def check(status):
        return (await cli.run("plugins", "check", "short", status=status)).out

    cli.env["PIP_NO_INDEX"] = "1"
    await cli.run("plugins", "new", "short", "--kind", "page")
    package = (project := cli.folder / "soundpost-short") / "soundpost_short"
    code, script = package / "__init__.py", package / "static/index.js"
    manual = (ROOT / "docs/guides/plugins/screens.md").read_text(encoding="utf-8")
    examples = re.findall(r"```(?:python|js)\n(.*?)```", manual, re.DOTALL)
    assert examples[:2] == [code.read_text(), script.read_text()]

    await cli.run("plugins", "install", "-e", project)
    script.write_text(script.read_text().replace("toast }", "tost }"))
    assert "scripts: static/index.js:1:" in await check(status=1)

    code = code.rename(project / "soundpost_short.py")
    script.parent.rename(project / "static")
    assert "Move soundpost_short.py to soundpost_short/__init__.py" in await check(status=0)

    code.write_text(code.read_text().replace("ShortPage", "Renamed"))
    assert "has no ShortPage, which its entry point names" in await check(status=1)
