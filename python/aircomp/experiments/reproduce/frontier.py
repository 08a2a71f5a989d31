"""Every scheme on the same channels: accuracy against airtime, and what csc-fast's parts add."""

import math
from collections.abc import Iterator
from statistics import fmean
from typing import Any, NamedTuple

from ...learning.sources.mnist import load_mnist
from ...schemes.catalogue import SCHEMES
from ..settings import Experiment
from .curves import Curve
from .frontier_backoff import COLOURS, NARROW, NARROW_STYLE, draw_backoffs, least_backoff_db
from .frontier_plan import BASELINE, DIGITS, FAST, MNIST, PARTS, QUICK, Course, Step
from .frontier_race import cost_at, race
from .report import Report

_CELL: dict[str, Any] = {"devices": 50, "cell_radius_m": 50.0, "partition": "label"}
_SNR_DB, _LOW_SNR_DB = 20, 0
_TUNING_SEED = 101
_WAYPOINT_BELOW = 0.02  # the curves are steeper there, so chance moves the crossing less
_LOCAL_FIRST_EVALUATION = 0.6


class _Entry(NamedTuple):
    """A row of the results: one set of settings, raced under each seed."""

    name: str
    settings: dict[str, Any]
    seeds: tuple[int, ...]


class _Result(NamedTuple):
    entry: _Entry
    curves: list[Curve]

    def cost(self, target: float, cost: str = "airtime_s") -> float:
        """The mean over the seeds. It is infinite if any of them misses the target."""
        return fmean(cost_at(target, curve, cost) for curve in self.curves)

    @property
    def accuracy(self) -> float:
        return fmean(curve["accuracy"][-1] for curve in self.curves)


_Results = dict[str, _Result]


def run(report: Report) -> None:
    courses = [QUICK] if report.quick else [MNIST, DIGITS]
    if not report.quick:
        load_mnist(report.data)  # one download, or one error, rather than one a worker
    report.add("data", None, courses[0].title)
    for course in courses:
        results = _race(report, course, list(_entries(course, _tune(report, course))))
        if course is courses[0]:
            report.add("airtime_ratio", None, _ratio(course, results, _SNR_DB))
        _add_rows(report, course, results)
        _draw(report, course, results)
    draw_backoffs(report)


def _race(report: Report, course: Course, entries: list[_Entry]) -> _Results:
    points = [
        _point(report, course, entry.settings | {"seed": seed})
        for entry in entries
        for seed in entry.seeds
    ]
    curves = iter(report.compute(race, points))
    return {entry.name: _Result(entry, [next(curves) for _ in entry.seeds]) for entry in entries}


def _point(report: Report, course: Course, settings: dict[str, Any]) -> dict[str, Any]:
    point = {**_CELL, **course.settings, "snr_db": _SNR_DB, "rounds": course.rounds, **settings}
    if course is MNIST:
        point["data"] = report.data
    backoff_db = least_backoff_db(**{name: point[name] for name in NARROW if name in point})
    if math.isinf(backoff_db):  # it then breaks the limit at the baseline's back-off
        backoff_db = least_backoff_db(scheme=BASELINE)
    sooner = _LOCAL_FIRST_EVALUATION if Experiment(**point).local_steps > 1 else 1
    return point | {
        "backoff_db": math.ceil(10 * backoff_db) / 10,
        "target": course.target,
        "first_evaluation": math.ceil(sooner * course.first_evaluation),
    }


def _tune(report: Report, course: Course) -> dict[str, Step]:
    """Each scheme's quickest step on a seed of its own, or if none arrives, its most accurate."""
    trials = {
        (scheme, step): _Entry(
            f"{scheme}, {step.step_rule} {step.step}, averaging {step.averaging}",
            {"scheme": scheme, "rounds": course.tuning_rounds, **step._asdict()},
            (_TUNING_SEED,),
        )
        for scheme, steps in course.steps.items()
        for step in steps
    }
    results = _race(report, course, list(trials.values()))
    for name, result in results.items():
        report.add(f"tuning, airtime (s): {course.title}, {name}", None, result.cost(course.target))

    def best(scheme: str) -> Step:
        tried = {step: results[trials[scheme, step].name] for step in course.steps[scheme]}
        return min(tried, key=lambda step: (tried[step].cost(course.target), -tried[step].accuracy))

    return {scheme: best(scheme) for scheme in course.steps}


def _entries(course: Course, steps: dict[str, Step]) -> Iterator[_Entry]:
    for snr_db in _SNR_DB, _LOW_SNR_DB:
        for scheme in BASELINE, FAST:
            settings = {"scheme": scheme, "snr_db": snr_db, **steps[scheme]._asdict()}
            yield _Entry(_name(scheme, snr_db), settings, course.seeds)

    # Unless tuned, whatever steps along signs takes the baseline's step, and the rest a default.
    for added, name in enumerate(list(PARTS)[:-1], 1):
        settings = {"scheme": FAST}
        settings |= steps[BASELINE]._asdict() if added == 1 else {}
        for undoing in list(PARTS.values())[added:]:
            settings |= undoing
        yield _Entry(name, settings, course.seeds)
    for scheme, rounds in course.rival_rounds.items():
        settings = {"scheme": scheme, "rounds": rounds}
        if scheme in steps or SCHEMES[scheme].gives_signs:
            settings |= steps.get(scheme, steps[BASELINE])._asdict()
        yield _Entry(_name(scheme), settings, course.seeds)
        if scheme == NARROW["scheme"]:
            yield _Entry(_name(NARROW_STYLE["label"]), settings | NARROW, course.seeds)


def _name(scheme: str, snr_db: float = _SNR_DB) -> str:
    return f"{scheme}, {snr_db} dB"


def _ratio(course: Course, results: _Results, snr_db: float) -> float:
    """csc-fast's airtime over the baseline's, or NaN unless both arrive."""
    fast_s, baseline_s = (
        results[_name(each, snr_db)].cost(course.target) for each in (FAST, BASELINE)
    )
    return fast_s / baseline_s if math.isfinite(fast_s + baseline_s) else math.nan


def _add_rows(report: Report, course: Course, results: _Results) -> None:
    for snr_db in _SNR_DB, _LOW_SNR_DB:
        ratio = _ratio(course, results, snr_db)
        report.add(f"airtime of {_name(FAST, snr_db)} over {BASELINE}: {course.title}", None, ratio)
    goal, waypoint = f"to {course.target:.0%}", course.target - _WAYPOINT_BELOW
    for name, result in results.items():
        case, rounds = f"{course.title}, {name}", result.cost(course.target, "round")
        gradients = rounds * Experiment(**result.entry.settings).local_steps
        report.add(f"airtime {goal} (s): {case}", None, result.cost(course.target))
        report.add(f"airtime to {waypoint:.0%} (s): {case}", None, result.cost(waypoint))
        report.add(f"rounds {goal}: {case}", None, rounds)
        report.add(f"gradients a device {goal}: {case}", None, gradients)
        report.add(f"last accuracy: {case}", None, result.accuracy)
        if len(result.curves) > 1:
            for seed, curve in zip(result.entry.seeds, result.curves, strict=True):
                airtime_s = cost_at(course.target, curve)
                report.add(f"airtime {goal} (s): {case}, seed {seed}", None, airtime_s)


def _draw(report: Report, course: Course, results: _Results) -> None:
    styles = [{"label": name, "color": colour} for name, colour in COLOURS.items()] + [NARROW_STYLE]
    with report.figure(f"frontier-{course.title.lower()}", 9.6, 4.6) as figure:
        whole, top = figure.subplots(1, 2)
        for axes in whole, top:
            for style in styles:
                for curve in results[_name(style["label"])].curves:
                    axes.plot(curve["airtime_s"], curve["accuracy"], **style, marker=".")
            axes.axhline(course.target, color="grey", linestyle="--", linewidth=0.8)
            axes.set(xlabel="airtime (s)", xscale="log")
        whole.set_ylabel("test accuracy")
        top.set_ylim(course.target - 0.08, course.target + 0.02)
        lines = {line.get_label(): line for line in whole.get_legend_handles_labels()[0]}
        figure.legend(handles=list(lines.values()), loc="outside lower center", ncols=5)
        figure.suptitle(f"Label-split {course.title} in a cell at {_SNR_DB} dB; a line a seed")
