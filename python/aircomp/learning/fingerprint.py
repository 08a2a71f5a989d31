"""Noticing that data has changed since a result was stored."""

import hashlib
from pathlib import Path

_CHUNK_BYTES = 1 << 20


def fingerprint(path: Path) -> str:
    """A digest of a file's content, or of the names and sizes of a folder's files."""
    digest = hashlib.sha256()
    if path.is_dir():
        for part in sorted(filter(Path.is_file, path.iterdir())):
            digest.update(f"{part.name!a} {part.stat().st_size}".encode())
    else:
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                digest.update(chunk)
    return digest.hexdigest()
