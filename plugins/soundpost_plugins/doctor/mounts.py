"""Noticing a database on a network share, where SQLite's locks do not hold."""

import re
from pathlib import Path

MOUNT_TABLE = Path("/proc/mounts")
_NETWORK = re.compile(r"nfs\d?|cifs|smb\w*|9p|afs|ceph|davfs|fuse\.(sshfs|rclone|glusterfs)")


def network_share_warning(database: Path, mount_table: Path = MOUNT_TABLE) -> str | None:
    if not mount_table.exists():
        return None
    kinds = {}
    for line in mount_table.read_text(errors="replace").splitlines():
        _device, point, kind, *_ = line.split(" ")
        kinds[Path(point.replace(r"\040", " "))] = kind
    kind = next((kinds[folder] for folder in database.resolve().parents if folder in kinds), "")
    if not _NETWORK.fullmatch(kind):
        return None
    return f"{database} is on a network share ({kind}), where it can be damaged; use a local disk"
