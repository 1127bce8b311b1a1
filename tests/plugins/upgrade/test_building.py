import json
import shutil
import subprocess
import zipfile

import pytest

from soundpost_launcher import Build
from soundpost_plugins.upgrade.stamping import stamp
from support.releases import (
    FIRST,
    PLATFORM,
    build_of,
    checkout,
    describe,
    entry,
    folder_of,
    listed,
    soundpost,
)

pytestmark = pytest.mark.sqlite


def test_a_release_has_its_dependencies_and_their_sums(built):
    [release], folder = listed(built), folder_of(built)
    wheels = [release["wheel"], *release["dependencies"][PLATFORM]]
    assert {"soundpost", "aiohttp", "multidict"} <= {each["name"].split("-")[0] for each in wheels}
    assert wheels == [describe(w["name"], (folder / w["name"]).read_bytes()) for w in wheels]
    checked = subprocess.check_output(["sha256sum", "--check", "SHA256SUMS"], cwd=folder)
    assert checked.count(b": OK") == len(wheels)


def test_other_kinds_and_platforms_join_the_manifest_but_a_repeated_version_does_not(
    built, tmp_path, monkeypatch
):
    monkeypatch.setenv("PIP_NO_BUILD_ISOLATION", "0")  # so pip spells yes; `built` was isolated
    site = shutil.copytree(built, tmp_path / "site")
    wheels = ["--wheels", folder_of(built)]
    manifest = site / "manifest.json"
    manifest.write_text(manifest.read_text().replace(f'"{PLATFORM}"', '"another-python"'))
    soundpost("upgrade", "add-platform", site, *wheels)
    assert list(listed(site)[0]["dependencies"]) == ["another-python", PLATFORM]

    build = ["upgrade", "build", site, "--source", checkout(tmp_path / "source", FIRST), *wheels]
    assert "no server would take" in soundpost(*build, status=1)
    soundpost(*build, "--channel", "dev", "--lite")
    kinds = [(each["channel"], each["build_type"]) for each in listed(site)]
    assert kinds == [("stable", "full"), ("dev", "lite")]
    assert list(site.glob(".*")) == []


@pytest.mark.parametrize("build_type", ["full", "lite"])
def test_only_a_full_build_has_the_web_player(tmp_path, build_type):
    entry_points = "soundpost-1.dist-info/entry_points.txt"
    with zipfile.ZipFile(tmp_path / "plain", "w") as plain:
        plain.writestr("soundpost_plugins/web/static/app.js", "")
        plain.writestr("soundpost_plugins/webhooks/__init__.py", "")
        plain.writestr(entry_points, "[soundpost.plugins]\nweb = a:B\nwebhooks = c:D\n")
        plain.writestr("soundpost-1.dist-info/RECORD", "")
    stamp(tmp_path / "plain", tmp_path / "stamped", build_of(entry(build_type=build_type)))
    with zipfile.ZipFile(tmp_path / "stamped") as wheel:
        names, declared = " ".join(wheel.namelist()), wheel.read(entry_points).decode()
        assert json.loads(wheel.read(Build.STAMP))["build_type"] == build_type
    assert ("app.js" in names) == ("web =" in declared) == (build_type == "full")
    assert "webhooks" in names
    assert "webhooks" in declared
