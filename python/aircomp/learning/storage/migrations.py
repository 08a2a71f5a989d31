"""Making a checkpoint of version 0.1.0 say what today's would."""

import hashlib
from dataclasses import replace
from pathlib import Path

from ...runtime.own_code import BUILT_IN_PYTHON
from ..task import Task
from .checkpoint import Checkpoint
from .fingerprint import files_in
from .formats import FIRST_VERSION


def migrated(stored: Checkpoint, now: Checkpoint, task: Task) -> Checkpoint:
    """Where the old one can't tell, it takes `now` at its word; the stored loss is the check."""
    if stored.version != FIRST_VERSION:
        return stored
    untold = []
    if now.settings["task"] == BUILT_IN_PYTHON:  # it was saved with the default task's settings
        untold += ["task", *task.built_with]
    if stored.settings.get("radius") is None:  # every task had one by default
        untold.append("radius")
    if set(stored.settings.get("ignore", ())) < set(now.settings["ignore"]):
        untold.append("ignore")  # it left out columns of yes and no, or of percentages, by itself
    stored = replace(
        stored, settings=stored.settings | {name: now.settings[name] for name in untold}
    )
    data = now.settings["data"]
    as_then = data and first_fingerprint(Path(data).expanduser(), now.data_fingerprint)
    if stored.data_fingerprint == as_then:
        return replace(stored, data_fingerprint=now.data_fingerprint)
    return stored


def first_fingerprint(path: Path, todays: str) -> str:
    """For a folder, it covered only its files' names and sizes. A file's is as today's."""
    if not path.is_dir():
        return todays
    outline = "".join(f"{part.name!a} {part.stat().st_size}" for part in files_in(path))
    return hashlib.sha256(outline.encode()).hexdigest()
