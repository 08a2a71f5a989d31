"""Noticing that data has changed since a result was stored."""

import hashlib
from pathlib import Path

_CHUNK_BYTES = 1 << 20


def fingerprint(path: Path) -> str:
    """A digest of a file's content, or of the content of a folder's files."""
    digest = hashlib.sha256()
    for part in files_in(path) if path.is_dir() else [path]:
        with part.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                digest.update(chunk)
    return digest.hexdigest()


def files_in(folder: Path) -> list[Path]:
    return sorted(filter(Path.is_file, folder.iterdir()))
