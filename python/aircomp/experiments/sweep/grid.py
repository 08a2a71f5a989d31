"""Reading a sweep file, and expanding it into the settings of every point."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, get_origin

from pydantic import Field

from ...air.settings import BY_DEVICE
from ...runtime.own_code import names_code
from ...settings.declaration import Settings, in_any_case
from ...settings.files import anchored
from ..files import names_under, read_settings, require_all_known, validated
from .measures import MEASURES

MOST_POINTS = 10_000

_Choices = list[dict[str, Any]]
"""One dimension of the grid: the settings that each place along it stands for."""


@dataclass(frozen=True)
class Grid:
    measure: str
    varied: list[str]
    """The settings that the file varies, in its order, without `seed`."""
    points: list[dict[str, Any]]
    """All settings of each point, defaults included, as JSON would hold them."""
    named: list[str]
    """The settings that the file gives, varied or not."""
    idle: list[set[str]]
    """Those of each point that only other points' schemes declare."""


class _Seeds(Settings):
    seed: int = 1
    seeds: int = Field(default=1, ge=1, le=MOST_POINTS)


def read_grid(path: Path, task: str | None = None, schemes: Collection[str] = ()) -> Grid:
    """The points of a sweep file. `task` replaces the file's.

    Only it, and those of the file's schemes that are among `schemes`, may name code to run.
    """
    fixed = read_settings(path)
    try:
        return _expand(fixed, path.parent, task, schemes)
    except ValueError as error:
        raise ValueError(
            error if str(error).startswith(str(path)) else f"{path}: {error}"
        ) from None


def _expand(
    fixed: dict[str, Any], folder: Path, task: str | None, schemes: Collection[str]
) -> Grid:
    measure = in_any_case(fixed.pop("measure", "training"))
    if not isinstance(measure, str) or measure not in MEASURES:
        raise ValueError(f"measure must be {' or '.join(MEASURES)}, not {measure!r}")
    model, _ = MEASURES[measure]
    sections = {name: _lists(name, fixed.pop(name)) for name in list(fixed) if name in _SECTIONS}
    listed = [name for lists in sections.values() for name in lists]
    if task is not None:
        fixed["task"] = task
    _check_repeats(fixed, listed)

    dimensions = [part for name, lists in sections.items() for part in _SECTIONS[name](lists)]
    if "seed" not in listed:
        dimensions.append(_seeds(fixed))
    if (count := math.prod(map(len, dimensions))) > MOST_POINTS:
        raise ValueError(f"the grid has {count:,} points, and the limit is {MOST_POINTS:,}")

    named = [fixed.get("scheme"), *(at.get("scheme") for part in dimensions for at in part)]
    if unused := [scheme for scheme in schemes if scheme not in named]:
        raise ValueError(f"it doesn't name the scheme {unused[0]}, which --scheme only allows")

    asked = []
    for places in product(*dimensions):
        chosen = {name: value for place in places for name, value in place.items()}
        if isinstance(chosen.get("data"), str):
            chosen["data"] = folder / Path(chosen["data"]).expanduser()
        given = fixed | anchored(chosen, folder)
        if given.get("scheme") in schemes:
            given["scheme"] = str(given["scheme"])  # no longer the file's text, which is refused
        asked.append(given)
    _require_single(fixed, model)
    known = [{*names_under(model, given)} for given in asked]
    _check_names(fixed, listed, set.union(*known), measure)

    points, idle = _points(model, asked, known, task)
    varied = [str(name) for name in listed if name != "seed"]
    return Grid(measure, varied, points, [*fixed, *listed], idle)


def _points(
    model: type[Settings], asked: list[dict[str, Any]], known: list[set[str]], task: str | None
) -> tuple[list[dict[str, Any]], list[set[str]]]:
    """A point keeps the settings that its scheme lacks, so that it is listed beside the others."""
    own = [
        _point(model, {name: given[name] for name in given if name in names}, task)
        for given, names in zip(asked, known, strict=True)
    ]
    as_read = {
        (name, repr(given[name])): point[name]
        for given, point in zip(asked, own, strict=True)
        for name in given.keys() & point.keys()
    }
    points = {}  # a value listed twice must not count as a second sample
    for given, point in zip(asked, own, strict=True):
        idle = {name: as_read.get((name, repr(given[name]))) for name in given if name not in point}
        points[repr(sorted((point | idle).items()))] = point | idle, set(idle)
    return [point for point, _ in points.values()], [idle for _, idle in points.values()]


def _lists(section: str, given: Any) -> dict[str, list[Any]]:
    if not isinstance(given, dict):
        raise ValueError(f"`{section}` needs indented lines like `snr_db: [0, 10, 20]`")
    for name, values in given.items():
        if not isinstance(values, list) or not values:
            raise ValueError(f"{name} in `{section}` needs a list of values, in square brackets")
    return given


def _crossed(lists: Mapping[str, list[Any]]) -> list[_Choices]:
    return [[{name: value} for value in values] for name, values in lists.items()]


def _paired(lists: Mapping[str, list[Any]]) -> list[_Choices]:
    if len(set(map(len, lists.values()))) != 1:
        raise ValueError("the lists in `paired` must have the same length")
    return [[dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True)]]


_SECTIONS = {"grid": _crossed, "paired": _paired}


def _check_repeats(fixed: Mapping[str, Any], listed: list[str]) -> None:
    names = [*fixed, *listed]
    if "seeds" in listed:
        raise ValueError("`seeds` belongs at the top level, without indentation")
    if "seeds" in fixed and "seed" in listed:
        raise ValueError("give `seeds` or a list for `seed`, not both")
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"{name} is given twice")


def _check_names(
    fixed: Mapping[str, Any], listed: list[str], known: set[str], measure: str
) -> None:
    of_any = {name for model, _ in MEASURES.values() for name in model.model_fields}
    require_all_known([*fixed, *listed], {*known, *of_any, "measure", "seeds", *_SECTIONS})
    for name in [*fixed, *listed]:
        if name not in known:
            raise ValueError(f"{name} doesn't apply with `measure: {measure}`")


def _require_single(fixed: Mapping[str, Any], model: type[Settings]) -> None:
    for name, field in model.model_fields.items():
        if not isinstance(values := fixed.get(name), list) or get_origin(field.annotation) is tuple:
            continue
        devices = fixed.get("devices", model.model_fields["devices"].default)
        if name not in BY_DEVICE or str(len(values)) != str(devices):
            raise ValueError(f"{name} takes one value; to vary it, indent it under `grid:`")


def _seeds(fixed: dict[str, Any]) -> _Choices:
    """Takes `seeds`, a list or a count, out of the fixed settings."""
    given = {name: fixed.pop(name) for name in _Seeds.model_fields if name in fixed}
    if isinstance(given.get("seeds"), list):
        if "seed" in given or not given["seeds"]:
            raise ValueError("a list of `seeds` needs at least one, and takes the place of `seed`")
        return [{"seed": seed} for seed in given["seeds"]]
    span = validated(_Seeds, given)
    return [{"seed": span.seed + offset} for offset in range(span.seeds)]


def _point(model: type[Settings], given: dict[str, Any], task: str | None) -> dict[str, Any]:
    point = validated(model, given).model_dump(mode="json")
    if names_code(point.get("task")):
        if task is None:
            raise ValueError(
                f"its task runs the code in {point['task']}; if you trust that, give it as --task"
            )
        point["task"] = str(Path(point["task"]).expanduser().absolute())
    if point.get("data"):
        point["data"] = str(Path(point["data"]).expanduser().resolve())
    return point | {"threads": point["threads"] or 1}
