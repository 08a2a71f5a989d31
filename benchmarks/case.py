"""What a row of the table is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .measure import Measurement


@dataclass(frozen=True)
class Side:
    """A function that returns a `Job`, by its dotted path in this package, and its arguments.

    Attributes:
        label: a peer's name in the table.
        scale: the case's work over what this side does; its times are multiplied by that.
        numpy2: whether it runs in Sionna's environment, whose NumPy and SciPy are faster.
    """

    function: str
    arguments: dict[str, Any] = field(default_factory=dict)
    label: str = ""
    scale: float = 1
    numpy2: bool = False

    @property
    def is_ours(self) -> bool:
        return self.function.startswith("ours.")


@dataclass(frozen=True)
class Target:
    """`is_met` takes our measurement and the peer's, or ours twice where there is no peer."""

    text: str
    is_met: Callable[[Measurement, Measurement], bool]
    needs_peer: bool = True


@dataclass(frozen=True)
class Case:
    name: str
    work: str
    ours: Side
    peer: Side | None = None
    targets: tuple[Target, ...] = ()


def faster(factor: float) -> Target:
    return Target(f"{factor:g}×", lambda ours, peer: peer.cpu_s >= factor * ours.cpu_s)


def sooner(factor: float) -> Target:
    return Target(
        f"{factor:g}× in wall time", lambda ours, peer: peer.wall_s >= factor * ours.wall_s
    )


def under(seconds: float) -> Target:
    return Target(f"under {duration(seconds)}", lambda ours, _: ours.cpu_s < seconds, False)


def adds_under(mib: float) -> Target:
    return Target(f"adds under {mib:g} MiB", lambda ours, _: ours.added_mib < mib, False)


def duration(seconds: float) -> str:
    factor, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{figure(seconds * factor)} {unit}"


def figure(number: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{float(f'{number:.3g}'):,g}"
