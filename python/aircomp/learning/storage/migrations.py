"""Making a checkpoint of an earlier version say what today's would."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...runtime.own_code import BUILT_IN_PYTHON
from ..task import Task
from .checkpoint import Checkpoint
from .fingerprint import files_in
from .formats import FIRST_VERSION

_BEFORE_CATEGORIES = (FIRST_VERSION, "0.2.0")


def migrated(stored: Checkpoint, now: Checkpoint, task: Task) -> Checkpoint:
    """Where the old one can't tell, it takes `now` at its word; the stored loss is the check."""
    as_read = table_as_then(now.settings["data"], stored.settings, stored.version)
    stored = replace(stored, settings=stored.settings | as_read)
    if stored.version != FIRST_VERSION:
        return stored
    untold = []
    if now.settings["task"] == BUILT_IN_PYTHON:  # it was saved with the default task's settings
        untold += ["task", *task.built_with]
    if stored.settings.get("radius") is None:  # every task had one by default
        untold.append("radius")
    stored = replace(
        stored, settings=stored.settings | {name: now.settings[name] for name in untold}
    )
    data = now.settings["data"]
    as_then = data and first_fingerprint(Path(data).expanduser(), now.data_fingerprint)
    if stored.data_fingerprint == as_then:
        return replace(stored, data_fingerprint=now.data_fingerprint)
    return stored


def table_as_then(
    data: str | Path | None, settings: dict[str, Any], version: str | None
) -> dict[str, Any]:
    """The settings that must change for the table to give what it gave in that version."""
    if not data or version not in _BEFORE_CATEGORIES:
        return {}
    from .earlier_tables import changed_settings  # pandas is slow to import

    return changed_settings(Path(data).expanduser(), settings, version == FIRST_VERSION)


def first_fingerprint(path: Path, todays: str) -> str:
    """For a folder, it covered only its files' names and sizes. A file's is as today's."""
    if not path.is_dir():
        return todays
    outline = "".join(f"{part.name!a} {part.stat().st_size}" for part in files_in(path))
    return hashlib.sha256(outline.encode()).hexdigest()
