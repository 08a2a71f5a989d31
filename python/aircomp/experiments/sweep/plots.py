"""The pictures of a sweep: means over the seeds, with their intervals."""

import math
import os
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...runtime.own_code import names_code
from ...storage.figures import saved_figure
from ..statistics import Interval, draw_band, mean_interval

Done = list[tuple[dict[str, Any], dict[str, Any]]]
"""The settings and result of each finished point."""

_LABELS = {
    "loss": "training loss",
    "accuracy": "test accuracy",
    "test_error": "test error",
    "vote_error": "vote error",
    "mean_squared_error": "mean squared error",
}
_COLOURS, _LINE_STYLES = 10, ("-", "--", ":")
_MOST_LINES = _COLOURS * len(_LINE_STYLES)
_LEGEND_CHARACTERS_AN_INCH = 12
_LOGARITHMIC_FROM_RATIO = 20


def spell(value: Any) -> str:
    """A setting's value as a user would type it."""
    if isinstance(value, list):
        return " ".join(map(spell, value))
    if names_code(value) or (isinstance(value, str) and os.path.isabs(value)):
        return os.path.relpath(str(value))
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return value if isinstance(value, str) else str(value).lower()


def plot_results(done: Done, varied: list[str], path: Path) -> None:
    """Each final score against the first numeric setting, or else a dot for each combination."""
    numeric = (
        name for name in varied if all(_number(point[name]) is not None for point, _ in done)
    )
    across = next(numeric, None)
    lines = _grouped(done, [name for name in varied if name != across])
    shown = dict(list(lines.items())[:_MOST_LINES])
    scores = _scores(done)
    with saved_figure(path, max(6.4, 4.8 * len(scores)), 4 + len(shown) / 10) as figure:
        panels = figure.subplots(1, len(scores), sharey=not across, squeeze=False)[0]
        for axes, score in zip(panels, scores, strict=True):
            if across:
                _draw_lines(axes, shown, across, score)
            else:
                _draw_dots(axes, shown, score)
        _explain(figure, len(lines))


def plot_curves(done: Done, varied: list[str], path: Path) -> None:
    """Each combination's scores against rounds and airtime."""
    lines = _grouped(done, varied)
    shown = list(lines.items())[:_MOST_LINES]
    scores = _scores(done)
    with saved_figure(path, 9.6, 0.6 + 3 * len(scores) + len(shown) / 10) as figure:
        rows = figure.subplots(len(scores), 2, sharey="row", squeeze=False)
        for (by_round, by_airtime), score in zip(rows, scores, strict=True):
            for index, (label, seeds) in enumerate(shown):
                curves = [result["curve"] for _, result in _having(seeds, score)]
                if curves:
                    # A round whose true aggregate is all ties or zeros has no aggregate error.
                    values = [[row.get(score, math.nan) for row in curve] for curve in curves]
                    interval = mean_interval(values)
                    for axes, x in (by_round, "round"), (by_airtime, "airtime_s"):
                        if curves[0][-1][x] > 0:  # an ideal scheme takes no airtime
                            places = [row[x] for row in curves[0]]
                            draw_band(axes, places, interval, **_style(index, label))
            by_round.set(xlabel="round", ylabel=_LABELS.get(score, score))
            by_airtime.set(xlabel="airtime (s)", xscale="log" if by_airtime.lines else "linear")
            _choose_scale(by_round, score)
        _explain(figure, len(lines))


def _draw_lines(axes: Axes, lines: dict[str, Done], across: str, score: str) -> None:
    for index, (label, line) in enumerate(lines.items()):
        places = _grouped(_having(line, score), [across]).values()
        table = sorted((_number(seeds[0][0][across]), *_final(seeds, score)) for seeds in places)
        if table:
            x, mean, margin = np.array(table).T
            draw_band(axes, x, Interval(mean, margin), marker=".", **_style(index, label))
    axes.set(xlabel=across, ylabel=_LABELS.get(score, score))
    if not across.endswith("_db") and _spans_decades([line.get_xdata() for line in axes.lines]):
        axes.set_xscale("log")
    _choose_scale(axes, score)


def _draw_dots(axes: Axes, groups: dict[str, Done], score: str) -> None:
    for index, group in enumerate(groups.values()):
        if seeds := _having(group, score):
            mean, margin = _final(seeds, score)
            axes.errorbar(float(mean), index, xerr=np.nan_to_num(margin), fmt="oC0", capsize=3)
    axes.set_yticks(range(len(groups)), list(groups), parse_math=False)
    axes.set(xlabel=_LABELS.get(score, score), ylim=(len(groups) - 0.5, -0.5))


def _explain(figure: Figure, lines: int) -> None:
    cut = f" (the first {_MOST_LINES} of {lines} combinations)" if lines > _MOST_LINES else ""
    figure.suptitle(f"Means over the seeds, with 95% intervals{cut}")
    handles = {str(line.get_label()): line for axes in figure.axes for line in axes.lines}
    handles = {label: line for label, line in handles.items() if "=" in label}
    if handles:
        room = _LEGEND_CHARACTERS_AN_INCH * figure.get_figwidth()
        columns = max(1, math.floor(room / (max(map(len, handles)) + 6)))
        legend = figure.legend(handles.values(), handles, loc="outside lower center", ncols=columns)
        for text in legend.get_texts():
            text.set_parse_math(False)


def _choose_scale(axes: Axes, score: str) -> None:
    means = [line.get_ydata() for line in axes.lines]
    if score != "accuracy" and _spans_decades(means):
        # Set by the means, since a band may reach below zero.
        axes.set_yscale("log")
        axes.set_ylim(min(map(np.min, means)) / 2, max(map(np.max, means)) * 2)


def _spans_decades(parts: list[Any]) -> bool:
    values = np.concatenate([[], *parts])
    return values.size > 0 and bool(0 < _LOGARITHMIC_FROM_RATIO * values.min() < values.max())


def _grouped(done: Done, names: list[str]) -> dict[str, Done]:
    groups = defaultdict(list)
    for point, result in done:
        groups[", ".join(f"{name}={spell(point[name])}" for name in names)].append((point, result))
    return groups


def _scores(done: Done) -> list[str]:
    names = dict.fromkeys(name for _, result in done for name in result["final"])
    return [name for name in names if name not in ("airtime_s", "energy")]


def _having(done: Done, score: str) -> Done:
    return [(point, result) for point, result in done if score in result["final"]]


def _final(seeds: Done, score: str) -> Interval:
    return mean_interval([result["final"][score] for _, result in seeds])


def _number(value: Any) -> float | None:
    """A number, also where a setting holds it as a list of one."""
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return value if type(value) in (int, float) else None


def _style(index: int, label: str) -> dict[str, Any]:
    style, colour = divmod(index, _COLOURS)
    return {"label": label, "color": f"C{colour}", "linestyle": _LINE_STYLES[style]}
