import inspect
import re
from pathlib import Path

import pytest

from soundpost import hookimpl
from soundpost.host.contract import built_in_specs, hooks_of

SPECS = built_in_specs()
PAGE = (Path(__file__).resolve().parents[1] / "docs/reference/plugins/hooks.md").read_text(
    encoding="utf-8"
)
SECTIONS = dict(re.findall(r"^### (\w+)\n(.*?)(?=^##|\Z)", PAGE, re.MULTILINE | re.DOTALL))


def test_the_page_has_every_hook_and_no_other():
    assert sorted(SECTIONS) == sorted(SPECS)


@pytest.mark.parametrize("name", SPECS)
def test_a_hook_is_documented_as_it_is(name):
    spec, section = SPECS[name], " ".join(SECTIONS[name].split())
    signature = re.sub(r"\b(?:[a-z_]+\.)+(?=[A-Z])", "", str(inspect.signature(spec)))
    assert f"`{name}{signature}`" in section
    assert f"**Deadline:** {f'{spec.deadline} s' if spec.deadline else 'none'}." in section
    assert "**Runs:**" in section and "**Asked:**" in section

    example = {"hookimpl": hookimpl}
    exec(re.search(r"```python\n(.*?)```", SECTIONS[name], re.DOTALL)[1], example)
    assert hooks_of(type("Example", (), {name: example[name]})) == {spec: name}
