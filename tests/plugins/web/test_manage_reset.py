"""Going back past the previous release. The releases are only names, so nothing restarts."""

import json

import pytest
from playwright.async_api import expect

from soundpost.testing import until
from soundpost_launcher import Build, running_build
from support.browser import button


def select(releases, *versions):
    with releases.changing() as state:
        for version in versions:
            state.releases.append(name := f"{version}-{releases.platform}")
            (stamp := releases.folder / name / Build.STAMP).parent.mkdir(parents=True)
            stamp.write_text(json.dumps(vars(running_build()) | {"version": version}))


async def test_a_reset_asks_for_the_base_install_and_not_the_previous_release(server, browser):
    page = await browser.open(server, "#/manage/upgrade")
    await expect(page.get_by_text("Upgrades are not set up")).to_be_visible()
    await expect(reset := button(page, "Reset to the base install")).to_have_count(0)

    select(releases := server.plugin("upgrade").releases, "900.0", "901.0")
    await page.reload()
    await expect(page.get_by_text("the server ran Soundpost 900.0")).to_be_visible()
    await reset.click()
    await expect(page.get_by_role("dialog")).to_contain_text("Go back to the base install?")
    assert releases.state().wanted is None
    await button(page, "Go back").click()
    await until(lambda: releases.state().wanted == [])
    await expect(page.get_by_text("Changing the release")).to_be_visible()


@pytest.mark.parametrize(
    ("damaged", "closed", "open", "kept"),
    [
        ("base", "Reset to the base install", "Roll back", 1),
        ("900.0-{}", "Roll back", "Reset to the base install", 0),
    ],
)
async def test_a_damaged_snapshot_closes_one_way(server, browser, damaged, closed, open, kept):
    browser.expected.append("409")
    select(releases := server.plugin("upgrade").releases, "900.0", "901.0")
    (releases.folder / f"{damaged.format(releases.platform)}.db").write_bytes(b"junk" * 2000)
    page = await browser.open(server, "#/manage/upgrade")
    await button(page, closed).click()
    await expect(page.get_by_text("its snapshot cannot be read")).to_be_visible()
    await button(page, open).click()
    await button(page, "Go back").click()
    await until(lambda: releases.state().wanted == releases.state().releases[:kept])


async def test_the_page_names_the_command_that_moves_the_database(server, browser):
    page = await browser.open(server, "#/manage/backup")
    await expect(page.get_by_text("soundpost database copy postgresql://")).to_be_visible()
