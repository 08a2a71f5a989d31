"""Folders that a long job may come back to, and no other job may use."""

from pathlib import Path

_MARKER = "job.txt"


def claim_folder(path: Path, job: str) -> None:
    """Make `path` the job's folder. It must be new, hold no results, or be this job's already."""
    marker = path / _MARKER
    if marker.exists():
        if (owner := marker.read_text(encoding="utf-8").strip()) != job:
            raise FileExistsError(f"{path} holds the results of {owner}; choose another folder")
        return
    if found := [*path.glob("*.csv"), *path.glob("*.png")]:
        raise FileExistsError(f"{path} already holds {found[0].name}; choose another folder")
    path.mkdir(parents=True, exist_ok=True)
    marker.write_text(f"{job}\n", encoding="utf-8")
