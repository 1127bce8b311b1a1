"""The reference agrees with the code, and every link in the project's Markdown leads somewhere."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from soundpost import hookimpl
from soundpost.host.contract import built_in_specs, hooks_of

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
FOLDERS = ("docs", "contrib", "kernel", "plugins", "tests")
PAGES = [*ROOT.glob("*.md"), *(page for each in FOLDERS for page in (ROOT / each).rglob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them of the headings."""
    seen = Counter()
    for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE):
        slug = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        yield f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1


def links(page):
    """Each link to a file of the project, as that file and an anchor."""
    text = re.sub(r"`[^`]*`", "", prose(page))
    for link in re.findall(r'(?:\]\(|src=")([^)"\s]+)', text):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def test_the_reference_is_up_to_date():
    check = [sys.executable, DOCS / "generate.py", "--check"]
    result = subprocess.run(check, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_every_link_and_anchor_is_there():
    found = [(page, *link) for page in PAGES for link in links(page)]
    places = {page: set(anchors(page)) for page in PAGES}
    broken = [
        f"{page.relative_to(ROOT)}: {target.name}#{anchor}"
        for page, target, anchor in found
        if not target.exists() or (anchor and anchor not in places.get(target, ()))
    ]
    assert len(found) > 500 and broken == []


def test_every_page_and_picture_is_reached_from_the_index():
    indexes = DOCS.rglob("README.md")
    listed = {target for index in indexes for target, _ in links(index)}
    assert set(DOCS.rglob("*.md")) - listed == {DOCS / "README.md"}
    shown = {target for page in PAGES for target, _ in links(page)}
    assert set((DOCS / "pictures").iterdir()) - shown == set()


def test_the_pages_that_the_code_names_are_there():
    files = [each for name in ("kernel", "plugins") for each in (ROOT / name).rglob("*.[pj][ys]")]
    files += (ROOT / "contrib/deploy").iterdir()
    named = {name for each in files for name in re.findall(rb"docs/[\w/-]+\.md", each.read_bytes())}
    assert named and [name for name in named if not (ROOT / name.decode()).exists()] == []


@pytest.mark.parametrize("name", built_in_specs())
def test_the_example_of_a_hook_fits_it(name):
    page = (DOCS / "reference/plugins/hooks.md").read_text(encoding="utf-8")
    example = {"hookimpl": hookimpl}
    exec(re.search(rf"### {name}\n.*?```python\n(.*?)```", page, re.DOTALL)[1], example)
    assert hooks_of(type("Example", (), {name: example[name]})) == {built_in_specs()[name]: name}
