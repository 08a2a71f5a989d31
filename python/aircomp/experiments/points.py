"""Running many independent points, and keeping each as it finishes."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..storage.atomic import write_atomically
from ..storage.formats import FORMAT
from .workers import Failure, on_cluster, on_local_cores

Progress = Callable[[int, int, str], None]
"""Is told how much is done, out of how much, and what is going on."""

Point = Mapping[str, Any]

_FAILURES_LISTED = 20
_SAME_NUMBERS_SINCE = "0.3.0"  # raised by a release that changes what all points compute


class PointsFailed(ValueError):
    """Some points failed. `results` has every point's result, with a Failure for these."""

    def __init__(self, points: list[Point], results: list[Any]) -> None:
        self.results = results
        varied = [
            name
            for name in dict.fromkeys(name for point in points for name in point)
            if any(point.get(name) != points[0].get(name) for point in points)
        ]
        lines = [
            f"  {' '.join(f'{name}={point.get(name)}' for name in varied) or 'it'}: {result.cause}"
            for point, result in zip(points, results, strict=True)
            if isinstance(result, Failure)
        ]
        heading = f"{len(lines)} of {len(points)} points failed; the others are kept"
        more = ["  ..."] if len(lines) > _FAILURES_LISTED else []
        super().__init__("\n".join([heading, *lines[:_FAILURES_LISTED], *more]))


def run_points(
    work: Callable[..., Any],
    points: Iterable[Point],
    folder: Path,
    progress: Progress,
    scheduler: str | None = None,
    still_holds: Callable[[Any], bool] = lambda _: True,
) -> list[Any]:
    """`[work(**point) for point in points]`, on the local cores or on a Dask scheduler's workers.

    `work` is a function at the top of a module. It should use one thread, and depend on nothing but
    its arguments. Both they and the result pass through JSON, where arrays and tuples become lists
    and paths become text. Points start in order, so put the long ones first.

    A result is kept in `folder` and computed again only if `still_holds` rejects it. If any point
    fails, the rest are finished, and then PointsFailed is raised.
    """
    points = list(points)
    texts = [_to_json(point) for point in points]
    paths = {
        text: result_path(work, point, folder) for text, point in zip(texts, points, strict=True)
    }
    results = {text: result for text, result in _stored(paths) if still_holds(result)}
    missing = [text for text in paths if text not in results]

    folder.mkdir(parents=True, exist_ok=True)
    run = partial(on_cluster, scheduler) if scheduler else on_local_cores
    failed = 0
    progress(len(results), len(paths), f"{len(results)} done before" if results else "")
    if missing:
        with closing(run(partial(_compute, work), missing)) as outcomes:
            for text, outcome in outcomes:
                if isinstance(outcome, Failure):
                    results[text], failed = outcome, failed + 1
                else:
                    results[text] = json.loads(outcome)
                    record = _header(work) | {"settings": json.loads(text), "result": results[text]}
                    write_atomically(paths[text], json.dumps(record).encode())
                progress(len(results), len(paths), f"{failed} failed" if failed else "")

    in_order = [results[text] for text in texts]
    if failed:
        raise PointsFailed(points, in_order)
    return in_order


def result_path(work: Callable[..., Any], point: Point, folder: Path) -> Path:
    """Where a point's result is kept."""
    key = _to_json(_header(work)) + _to_json(point)
    return folder / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"


def earlier_points(paths: Iterable[Path]) -> Iterable[dict[str, Any]]:
    """The points among these files whose results today's version would not give."""
    for path in paths:
        with suppress(ValueError, KeyError, TypeError):  # a damaged file
            record = json.loads(path.read_bytes())
            if record["version"] != _SAME_NUMBERS_SINCE:
                yield record["settings"]


@cache
def _header(work: Callable[..., Any]) -> dict[str, Any]:
    name = f"{work.__module__}.{work.__qualname__}"
    return {"format": FORMAT, "version": _SAME_NUMBERS_SINCE, "work": name}


def _compute(work: Callable[..., Any], point: str) -> str | Failure:
    try:
        return json.dumps(work(**json.loads(point)), default=_plain)
    except (ValueError, OSError) as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")


def _stored(paths: Mapping[str, Path]) -> Iterable[tuple[str, Any]]:
    for text, path in paths.items():
        try:
            yield text, json.loads(path.read_bytes())["result"]
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            continue  # a damaged file is computed again, like a missing one


def _to_json(settings: Point) -> str:
    return json.dumps(dict(settings), sort_keys=True, default=_plain)


def _plain(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value.tolist()
