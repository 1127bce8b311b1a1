"""Checks of where the server keeps its data."""

import os
import shutil
from pathlib import Path

from soundpost import Finding, Store, library, sql_rows
from soundpost_plugins.doctor.mounts import network_share_warning

LITTLE_SPACE = 200 * 2**20


def examine_data_folder(folder: Path) -> Finding:
    if not os.access(folder, os.W_OK):
        return Finding(level="error", message=f"{folder} is not writable")
    free = shutil.disk_usage(folder).free
    message = f"{folder}, {free / 2**30:.1f} GiB free"
    return Finding(level="warning" if free < LITTLE_SPACE else "ok", message=message)


def examine_database(store: Store) -> list[Finding]:
    """Call it inside `store.read`."""
    if store.path is None:
        version = sql_rows("SHOW server_version")[0][0].split()[0]
        return [Finding(level="ok", message=f"{store.label}, PostgreSQL {version}")]
    if (verdict := sql_rows("PRAGMA quick_check(1)")[0][0]) != "ok":
        return [Finding(level="error", message=f"{store.label} is damaged: {verdict}")]
    findings = [Finding(level="ok", message=f"{store.label} passes its integrity check")]
    if warning := network_share_warning(store.path):
        findings.append(Finding(level="warning", message=warning))
    return findings


def examine_counts() -> Finding:
    """Call it inside `store.read`."""
    if not (wrong := library.miscounts()):
        return Finding(level="ok", message="the stored counts equal a recount")
    message = f"{len(wrong):,} stored counts differ from a recount, such as {wrong[0]}"
    return Finding(level="error", message=message)
