"""Running a grid, and writing its table."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from ...learning.settings import READING
from ...learning.storage.fingerprint import fingerprint
from ...learning.storage.migrations import first_fingerprint
from ...runtime.own_code import names_code
from ..folders import claim_folder
from ..points import PointsFailed, Progress, result_path, run_points
from ..tables import write_table
from ..workers import Failure
from .grid import Grid
from .measures import MEASURES
from .plots import plot_curves, plot_results, spell


def run_sweep(grid: Grid, out: Path, progress: Progress, scheduler: str | None = None) -> None:
    """Leave results.csv and its plots in `out`. If points failed, then raise PointsFailed."""
    _, work = MEASURES[grid.measure]
    digest = cache(fingerprint)
    plain_jobs = _jobs(grid, digest)
    jobs = list(map(_revised, plain_jobs))
    folder = out / "points"
    claim_folder(out, "a sweep")
    kept = set(folder.glob("*.json"))
    first_jobs = _jobs(grid, cache(lambda path: first_fingerprint(path, digest(path))))
    earlier = first_jobs + [job | {"revision": "2"} for job in plain_jobs]
    if kept and kept.isdisjoint(result_path(work, job, folder) for job in jobs + earlier):
        raise FileExistsError(
            f"{out} holds a sweep with other settings or data; choose another folder"
        )
    try:
        results = run_points(work, jobs, folder, progress, scheduler)
    except PointsFailed as failed:
        _save(grid, failed.results, out)
        raise PointsFailed(list(grid.points), failed.results) from None
    _save(grid, results, out)


def _jobs(grid: Grid, digest: Callable[[Path], str]) -> list[dict[str, Any]]:
    """The digests make a point a new one when a file that it reads has changed."""
    return [
        {"settings": _as_named(point)}
        | {name: digest(path) for name, path in _inputs(point).items()}
        for point in grid.points
    ]


def _as_named(point: dict[str, Any]) -> dict[str, Any]:
    """Settings that came after a sweep was stored don't rename its points while they are unset."""
    later = ("categories", *READING)
    return {name: v for name, v in point.items() if name not in later or v not in (None, [])}


def _revised(job: dict[str, Any]) -> dict[str, Any]:
    """Earlier versions read tables otherwise, and 0.1.0 held models in a ball: these run again."""
    is_as_then = (
        job.keys().isdisjoint({"data", "task_code"}) and job["settings"].get("task") != "mnist"
    )
    return job if is_as_then else job | {"revision": "3" if "data" in job else "2"}


def _save(grid: Grid, results: list[Any], out: Path) -> None:
    pairs = list(zip(grid.points, results, strict=True))
    done = [(point, result) for point, result in pairs if not isinstance(result, Failure)]
    settings = [*grid.varied, "seed"]
    metrics = list(dict.fromkeys(name for _, result in done for name in result["final"]))

    def row(point: dict[str, Any], result: Any) -> list[Any]:
        final, failure = (
            ({}, result.cause) if isinstance(result, Failure) else (result["final"], "")
        )
        return [*(spell(point[name]) for name in settings), *map(final.get, metrics), failure]

    write_table(out / "results.csv", [[*settings, *metrics, "failure"], *(row(*p) for p in pairs)])
    if done:
        plot_results(done, grid.varied, out / "results.png")
        if grid.measure == "training":
            plot_curves(done, grid.varied, out / "curves.png")


def _inputs(point: dict[str, Any]) -> dict[str, Path]:
    files = {"data": Path(point["data"])} if point.get("data") else {}
    for name in "task", "scheme":
        if names_code(point.get(name)):
            files[f"{name}_code"] = Path(point[name].rpartition(":")[0])
    return files
