"""Tar files as forges make them, and as they never would."""

import gzip
import tarfile

from tests.rig.gitea import Link


def header(name, size, **fields):
    member = tarfile.TarInfo(name)
    member.size = size
    for field, value in fields.items():
        setattr(member, field, value)
    return member.tobuf()


def tar(files, top="r/"):
    parts = []
    for path, content in files.items():
        if isinstance(content, Link):
            parts.append(header(top + path, 0, type=tarfile.SYMTYPE, linkname=content))
        else:
            data = content.encode() if isinstance(content, str) else content
            parts += [header(top + path, len(data)), data, bytes(-len(data) % 512)]
    return b"".join(parts) + bytes(1024)


def packed(files, top="r/"):
    return gzip.compress(tar(files, top), 1)
