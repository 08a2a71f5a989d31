"""The link's own impairments and amplifier, on the way from the virtual devices to the server."""

import numpy as np

from ... import _native
from ...air.setup import AirSetup
from ...link.power import envelope
from ..bursts.pdus import Samples
from .settings import VirtualSettings


class Stages:
    """They get whole bursts, pilots included, in units in which a device has unit power."""

    def __init__(self, settings: VirtualSettings) -> None:
        self._level = settings.amplitude
        self._sending, self._receiving = (
            [part.function() for part in settings.chosen_impairments(side)]
            for side in ("transmitter", "receiver")
        )
        self._amplify = None
        if not settings.linear:
            self._amplify = settings.chosen_amplifier().function(settings.saturation)
            power = AirSetup(settings).power(envelope(settings))
            self._control = _native.PowerLevels(_native.PowerSettings(**power))

    def sent(self, samples: Samples, round: int, device: int, start: int) -> Samples:
        """Over full scale, as they were given. The air adds a cell's transmit gain."""
        if not (self._sending or self._amplify):
            return samples
        unit = samples / self._level
        for apply in self._sending:
            unit = _checked(apply(unit, round, device, start), samples)
        if self._amplify:
            control = self._control
            unit = _checked(self._amplify(control.drive(device) * unit, round, device, start), unit)
            unit = unit * (control.nominal_power(device) * control.relative_power(device)) ** -0.5
        return np.asarray(unit * self._level, np.complex64)

    def received(self, samples: Samples, round: int, antenna: int, start: int) -> Samples:
        for apply in self._receiving:
            samples = _checked(apply(samples, round, antenna, start), samples)
        return samples


def _checked(result: Samples, given: Samples) -> Samples:
    if np.shape(result) != given.shape or not np.isfinite(result).all():
        raise ValueError("a stage must keep the number of samples, and keep them finite")
    return np.asarray(result, np.complex64)
