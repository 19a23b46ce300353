"""Refusing SQLite on a network disk, where its locks and shared memory fail and it can lose data."""

from pathlib import Path

import psutil

from analysis.errors import FlorpError

NETWORK_FILE_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "afs", "ncpfs", "coda", "davfs", "webdav", "sshfs"),
    *("ceph", "ceph-fuse", "glusterfs", "lustre", "gpfs", "beegfs", "panfs", "wekafs", "gfs2", "ocfs2"),
    *("s3fs", "gcsfuse", "blobfuse", "blobfuse2", "rclone", "juicefs", "mountpoint-s3"),
}


def refuse_a_network_disk(database: Path) -> None:
    folder = database.resolve().parent
    above = [each for each in psutil.disk_partitions(all=True) if folder.is_relative_to(each.mountpoint)]
    # Of two mounts at one place, the later hides the earlier.
    mount = max(reversed(above), key=lambda each: len(each.mountpoint), default=None)
    if mount and mount.fstype.lower().removeprefix("fuse.") in NETWORK_FILE_SYSTEMS:
        raise FlorpError(
            "{folder} is on a network file system ({kind}), where the embedded database can lose answers. "
            "Run `florp backup`, set FLORP_HOME to a folder on a local disk, and `florp restore` the "
            "backup there. Or use PostgreSQL, with DATABASE_URL.",
            code="network_file_system",
            folder=folder,
            kind=mount.fstype,
        )
