"""The base of amplifiers. Light to import."""

import os
from abc import abstractmethod
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .stage import Place, Samples, Stage

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_SETTLED_SAMPLES = 2**14


class Amplifier(Stage):
    """A power amplifier. In a link, which calls `apply`, it has a gain of 1 for weak signals and
    saturates at the amplitude 1. `amplifier(x)` is its output in its own units."""

    @staticmethod
    def fit(
        x: "ArrayLike | os.PathLike[str]",
        y: "ArrayLike | os.PathLike[str]",
        sample_rate: float | None = None,
        *,
        order: int | None = None,
        taps: int | None = None,
    ) -> Any:
        """The `MemoryPolynomial` of a measured input and output, which are arrays or files.

        They may differ in delay, gain, phase, carrier, clock, DC offset and length. `order` and
        `taps` are chosen on held-out samples unless they are given. Without a `sample_rate`, here
        or in a SigMF file, the taps have no known length, and a link uses the curves alone.
        """
        return _of_subclasses("fitting").fit(x, y, sample_rate, order, taps)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Any:
        """From a file that `save` wrote, or a table of AM/AM and AM/PM."""
        return _of_subclasses("files").load(path)

    def __call__(self, x: "ArrayLike") -> Samples:
        """Time runs along the last axis."""
        import numpy as np

        samples = np.asarray(x)
        samples = samples.astype(np.result_type(samples, np.complex64), copy=False)
        if samples.size == 0:
            return samples
        rows = samples.reshape(-1, samples.shape[-1] if samples.ndim else 1)
        return np.reshape([self.respond(row) for row in rows], samples.shape)[()]

    def respond(self, samples: Samples) -> Samples:
        """Its output in its own units."""
        return self.apply(samples, Place(0, 0, 0, 1.0, (0,)))

    def power_keywords(self, envelope: "ArrayLike") -> dict[str, Any]:
        """For the compiled Power Control to drive it with a signal of unit mean power. That is
        given by complex samples, or by equally likely amplitudes."""
        import numpy as np

        is_signal = np.iscomplexobj(envelope)
        if self.pointwise:
            return self.keywords() | {"envelope": np.abs(envelope) if is_signal else envelope}
        # Amplitudes alone tell nothing of time, so each is held until the memory has settled.
        held = 1 if is_signal else -(-_SETTLED_SAMPLES // np.size(envelope))
        return self.keywords() | {"signal": np.repeat(envelope, held)}

    def keywords(self) -> dict[str, Any]:
        """What the compiled Power Control must know of it."""
        return {"amplifier": self.native()}


class InOwnUnits(Amplifier):
    """A model in the units of a measurement or a paper, which a link scales."""

    pointwise = alike = True

    @abstractmethod
    def gains(self, amplitudes: Any) -> Any:
        """The complex gain for a steady input of each amplitude: AM/AM and AM/PM."""

    @property
    @abstractmethod
    def gain(self) -> complex:
        """For weak signals."""

    @property
    @abstractmethod
    def saturation(self) -> float:
        """The largest output amplitude for a steady input."""

    def respond(self, samples: Samples) -> Samples:
        return samples * self.gains(abs(samples))

    def apply(self, samples: Samples, place: Place) -> Samples:
        unit = self.saturation / abs(self.gain)
        return samples * self.gains(abs(samples) * unit) * (1 / self.gain)


def _of_subclasses(name: str) -> Any:
    """A module that builds subclasses, and so imports this one."""
    return import_module(f".amplifiers.{name}", __package__)


def polar(magnitudes: Any, phases: Any) -> Any:
    """Several times quicker than NumPy's complex exponential."""
    import numpy as np

    numbers = np.empty(np.shape(phases), np.result_type(np.asarray(phases).dtype, np.complex64))
    np.multiply(magnitudes, np.cos(phases), out=numbers.real)
    np.multiply(magnitudes, np.sin(phases), out=numbers.imag)
    return numbers[()]
