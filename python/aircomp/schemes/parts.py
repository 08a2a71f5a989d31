"""The two halves of a scheme, and what they declare. Callers ask that, never a type."""

from abc import abstractmethod
from collections.abc import Collection
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native
from ..air.setup import waveform_of
from ..settings.groups import Kind
from ..settings.part import Part
from .round import Round, Symbols

Values = NDArray[np.float32]


class _Half(Part):
    needs_channel: ClassVar[bool] = False
    """Whether it reads `round.estimates` or `round.noise_power`."""

    @cached_property
    def waveform(self) -> _native.Waveform:
        return waveform_of(self.link)

    def blocks(self) -> list[Any]:
        """If it is compiled, and has streaming blocks of its own: those that lead from the `update`
        to the samples, or from the samples to the `aggregate`."""
        return []


class Encoder(_Half):
    """Turns the devices' values into symbols."""

    common_gain: ClassVar[Literal["mean", "peak"] | None] = "mean"
    """The link scales all devices' symbols by one gain, so that their mean power, or the strongest
    device's, is 1, and undoes that for the decoder. With None, it sends them as they are."""
    free_phases: ClassVar[bool] = False
    """Whether the devices' carriers are not locked, so that even on `awgn` their phases differ."""
    sends_gain: ClassVar[bool] = True
    """Whether the first of its own `blocks` has a `gain` for the decoder's."""
    needs_only_phases: ClassVar[bool] = False
    """Whether of the channel it needs only each subcarrier's phase, which radios can learn."""
    takes_turns: ClassVar[bool] = False
    """Whether the devices send one after another."""
    has_guard: ClassVar[bool] = False
    """Whether a delay does harm once it passes the waveform's `guard`, and not only its prefix."""

    @property
    def scaled(self) -> Literal["amplitude", "power"] | None:
        """What it divides by the `scale` of its `gain`. Radios put a common one in its place."""
        return "amplitude" if self.common_gain and self.alphabet() is None else None

    @abstractmethod
    def encode(self, values: Values, round: Round) -> ArrayLike:
        """From (devices, size) values to (devices, count, subcarriers) symbols or, if it has an
        alphabet, to (devices, count) letters."""

    def alphabet(self) -> ArrayLike | None:
        """If it sends few different symbols: a row of subcarriers for each letter, of unit mean
        power. The link then amplifies each letter once, and applies no common gain."""
        return None

    def suited(self, left_open: Collection[str]) -> dict[str, Any]:
        """Values that suit the link, for any of these settings that the user left open."""
        return {}

    def compiled(self) -> _native.Mapper | None:
        """A new mapper in C++ that does what `encode` does, if there is one."""
        return None


class Decoder(_Half):
    """Turns the received symbols into the aggregate."""

    kind: ClassVar[Kind] = "mean"
    """What the aggregate holds: the "mean", the majority's "sign", or "soft" votes from −1 to 1."""

    @abstractmethod
    def decode(self, received: Symbols, round: Round) -> ArrayLike:
        """From (antennas, count, subcarriers) symbols to `round.size` values."""

    def compiled(self) -> _native.Decoder | None:
        """A new decoder in C++ that does what `decode` does, if there is one."""
        return None
