"""Who races on which task, for how long, and from which steps each may choose."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

BASELINE, FAST = "csc-mv", "csc-fast"

PARTS: dict[str, dict[str, Any]] = {
    "more votes a symbol": {},
    "+ soft votes": {"soft": False},
    "+ momentum": {"momentum": 0.0},
    "+ subsets": {"fraction": 1.0},
    "+ local steps": {"local_steps": 1},
}
"""The parts of csc-fast in the order that they are added, with the settings that undo each."""


class Step(NamedTuple):
    step: float
    step_rule: str
    averaging: str


@dataclass(frozen=True)
class Course:
    """A task, and the accuracy that ends a race on it."""

    title: str
    settings: dict[str, Any]
    target: float
    steps: dict[str, list[Step]]
    """Those to try, by scheme."""
    first_evaluation: int
    """With one gradient a round. Local steps bring it forward."""
    tuning_rounds: int
    rounds: int
    """The most that a race may take."""
    rival_rounds: dict[str, int]
    """The other schemes, with fewer rounds where more would be out of the running."""
    seeds: tuple[int, ...]


def _steps(rule: str, *sizes: float, averaging: str = "none") -> list[Step]:
    return [Step(size, rule, averaging) for size in sizes]


MNIST = Course(
    title="MNIST",
    settings={"task": "mnist", "samples": 20_000, "batch": 16, "precision": "bfloat16"},
    target=0.95,
    steps={
        BASELINE: _steps("constant", 0.002)
        + _steps("constant", 0.002, averaging="k-weighted")
        + _steps("inverse-sqrt", 0.005, 0.007, 0.01, 0.014, 0.02)
        + _steps("inverse-sqrt", 0.01, 0.02, 0.04, averaging="k-weighted"),
        FAST: _steps("inverse-sqrt", 0.04),
    },
    first_evaluation=25,
    tuning_rounds=120,
    rounds=800,
    rival_rounds={
        "sgma": 100,
        "fsk-mv": 400,
        "obda-scrambled": 400,
        "obda": 200,
        "ppm-mv": 200,
        "csc-mean": 100,
    },
    seeds=(1, 2, 3),
)
DIGITS = Course(
    title="digits",
    settings={"task": "digits", "batch": 16, "averaging": "none"},
    target=0.93,
    steps={
        BASELINE: _steps("constant", 0.01, 0.02, 0.04, 0.08)
        + _steps("inverse-sqrt", 0.04, 0.08, 0.16, 0.32)
        + _steps("constant", 0.02, 0.04, 0.08, 0.16, averaging="k-weighted")
        + _steps("inverse", 0.16, 0.32, 0.64),
        FAST: _steps("inverse-sqrt", 0.16, 0.32, 0.64, 1.28),
        "csc-mean": _steps("inverse-sqrt", 0.1, 0.3, 1, 3),
        "sgma": _steps("inverse-sqrt", 1, 3, 10, 30),
    },
    first_evaluation=1,
    tuning_rounds=300,
    rounds=300,
    rival_rounds=dict.fromkeys(MNIST.rival_rounds, 300),
    seeds=(1, 2, 3),
)
QUICK = replace(
    DIGITS,
    target=0.85,
    steps={BASELINE: _steps("inverse-sqrt", 0.08, 0.16), FAST: _steps("inverse-sqrt", 0.32)},
    rounds=40,
    rival_rounds=dict.fromkeys(MNIST.rival_rounds, 10),
    seeds=(1,),
)
