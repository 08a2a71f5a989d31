"""An amplifier that is given by points of its AM/AM and AM/PM curves."""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BeforeValidator, model_validator

from ...settings.declaration import as_list
from ...storage.number_table import read_columns
from ..amplifier import polar
from .measured import Measured

Doubles = NDArray[np.float64]
_Points = Annotated[tuple[float, ...], BeforeValidator(as_list)]

_ROLES = {
    "phase": r"pha|deg|rad|°|am.?pm|φ",
    "output": r"out|am.?am|(?<![a-z])po(?![a-z])",
    "gain": r"gain",
    "input": r"(?<![a-z])[pvar]?in(put)?(?![a-z])|drive",
}


class AmplifierTable(Measured):
    """Straight lines join the points, from the origin on. Past the last one the output stays."""

    input: _Points
    """Amplitudes."""
    output: _Points
    phase_deg: _Points = ()

    kind = "table"

    def __init__(
        self, input: ArrayLike, output: ArrayLike, phase_deg: ArrayLike = (), **more: Any
    ) -> None:
        super().__init__(**{"input": input, "output": output, "phase_deg": phase_deg} | more)

    @classmethod
    def from_db(
        cls, input_db: ArrayLike, output_db: ArrayLike, phase_deg: ArrayLike = ()
    ) -> "AmplifierTable":
        """From powers in dBm, or in any other decibels. An amplitude of 1 stands for 0 dB."""
        return cls(10 ** np.divide(input_db, 20), 10 ** np.divide(output_db, 20), phase_deg)

    @model_validator(mode="after")
    def _is_a_curve(self) -> "AmplifierTable":
        count = len(self.input)
        if count < 2 or len(self.output) != count or len(self.phase_deg) not in (0, count):
            raise ValueError("input, output and phase_deg need equally many points, two or more")
        if min(self.input + self.output) < 0:
            raise ValueError(
                "an amplitude can't be negative; AmplifierTable.from_db takes decibels"
            )
        if len(set(self.input)) < count:
            raise ValueError("an input is listed twice; give one sweep, at one frequency")
        if not self._points[1].any():
            raise ValueError("the output is zero throughout")
        return self

    @cached_property
    def _points(self) -> Doubles:
        """Inputs, outputs and phases in radians, from the origin on."""
        phases = np.radians(self.phase_deg or np.zeros(len(self.input)))
        points = np.array([self.input, self.output, phases])[:, np.argsort(self.input)]
        points = points[:, points[0] > 0]
        points[2] = np.unwrap(points[2])
        weakest = phases[np.argmin(self.input)]
        weakest += 2 * np.pi * np.round((points[2, 0] - weakest) / (2 * np.pi))
        return np.column_stack([(0, 0, weakest), points])

    def gains(self, amplitudes: Any) -> Any:
        inputs, outputs, phases = self._points
        amplitudes = np.maximum(amplitudes, 1e-30)
        magnitudes = np.interp(amplitudes, inputs, outputs) / amplitudes
        turns = np.interp(amplitudes, inputs, phases)
        return polar(magnitudes.astype(amplitudes.dtype), turns.astype(amplitudes.dtype))

    @cached_property
    def gain(self) -> complex:
        inputs, outputs, phases = self._points
        first = np.flatnonzero(outputs)[0]
        return complex(polar(outputs[first] / inputs[first], phases[0]))

    @cached_property
    def saturation(self) -> float:
        return float(self._points[1].max())


def read_table(path: Path) -> AmplifierTable:
    """Columns of input, output or gain, and perhaps phase. Their names tell their units."""
    names, columns = read_columns(path)
    places: dict[str, int] = {}
    for place, name in enumerate(names):
        if role := next((role for role in _ROLES if re.search(_ROLES[role], name)), None):
            places.setdefault(role, place)
    if "input" not in places or places.keys().isdisjoint({"output", "gain"}):
        if len(columns) not in (2, 3) or len(columns[0]) > 100_000 or np.iscomplexobj(columns):
            raise ValueError(
                "it needs the columns input, output and phase, or a header naming them"
            )
        places = {"input": 0, "gain" if "gain" in names[1] else "output": 1}
        places |= {"phase": 2} if len(columns) == 3 else {}
    if names in (["i", "q"], ["real", "imag"]):
        raise ValueError("it holds samples; `aircomp fit-amplifier` makes an amplifier of them")

    other = places.get("output", places.get("gain", 1))
    pair = columns[[places["input"], other]]
    usual = "db" if pair.min() < 0 else "amplitude" if not pair[:, pair[0].argmin()].any() else ""
    inputs = _amplitudes(pair[0], names[places["input"]], usual)
    outputs = _amplitudes(pair[1], names[other], usual) * (1 if "output" in places else inputs)
    if "phase" not in places:
        return AmplifierTable(inputs, outputs)
    phases = columns[places["phase"]]
    in_radians = "rad" in re.sub("grad", "", names[places["phase"]])
    return AmplifierTable(inputs, outputs, np.degrees(phases) if in_radians else phases)


def _amplitudes(values: Doubles, name: str, usual: str) -> Any:
    """In the unit that the name tells, or else the usual one."""
    for unit in name, usual:
        if "db" in unit:
            return 10 ** (values / 20)
        if watts := re.search(r"(?<![a-z])(m?)w(atts?)?(?![a-z])", unit):
            return np.sqrt(values * (1 if watts[1] else 1000))
        if re.search(
            r"(?<![a-z])(m?v(in|out|olts?)?|amp(l|litude)?|mag(nitude)?|lin(ear)?)(?![a-z])", unit
        ):
            return values
    raise ValueError(
        "its units are unclear; name them in a header, such as `input (dBm),output (dBm),phase"
        " (deg)`, or with V or W"
    )
