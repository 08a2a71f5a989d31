"""Power control for a scheme's own signal."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .catalogue import find_scheme
from .settings import LinkSettings, WaveformSettings

_ENVELOPE_LEVELS = 1024
_SAMPLES_PER_LEVEL = 64


def envelope(settings: LinkSettings, waveform: _native.Waveform) -> NDArray[np.float64]:
    """Equally likely amplitudes of the scheme's signal for random values, at unit mean power.

    The amplifier compresses a peaky signal more, so the drive for a back-off depends on these.
    """
    clean = _native.LinkSettings(
        waveform=waveform,
        channel=_native.ChannelSettings(channel="awgn"),
        power=_native.PowerSettings(backoff_db=None),
        devices=1,
    )
    numerology = {name: getattr(waveform, name) for name in WaveformSettings.model_fields}
    # Of the scheme's own settings, only this one shapes a symbol in which every vote is cast.
    plain = LinkSettings(scheme=settings.scheme, phase_draws=settings.phase_draws, **numerology)
    link = find_scheme(settings.scheme).link(clean, plain)
    random = np.random.default_rng(0)
    wanted = _ENVELOPE_LEVELS * _SAMPLES_PER_LEVEL
    enough = link.values_per_symbol * math.ceil(2 * wanted / waveform.symbol_samples)
    count = min(2 * waveform.subcarriers * waveform.votes_per_symbol, enough)  # whole symbols
    samples = np.zeros(0, np.complex64)
    while len(samples) < wanted:
        samples = link.transmit(random.standard_normal((1, count)), 1, 0)
        samples = samples[samples != 0]  # the padding
        count *= -(-wanted // len(samples))
    powers = np.abs(samples[:wanted]).astype(np.float64) ** 2
    levels = np.sort(powers).reshape(_ENVELOPE_LEVELS, -1).mean(axis=1)
    amplitudes: NDArray[np.float64] = np.sqrt(levels / levels.mean())
    return amplitudes


def power_control(
    waveform: _native.Waveform | None = None,
    scheme: str | None = "csc-mv",
    phase_draws: int | None = None,
    **settings: Any,
) -> _native.power_control:
    """The Power Control block, for a scheme's signal or, with None, a constant envelope.

    `phase_draws` is the mapper's, if it isn't the scheme's own.
    Keywords: `backoff_db`, the amplifier's `saturation` and `smoothness`, the `envelope` of any
    other signal, and for a cell `distances_m`, `reference_distance_m`, `reference_backoff_db` and
    `compensation_exponent`.
    """
    if scheme is not None and "envelope" not in settings:
        signal = LinkSettings.model_validate(
            {"scheme": scheme, "phase_draws": phase_draws or "auto"}
        )
        settings["envelope"] = envelope(signal, waveform or _native.Waveform())
    return _native.power_control(_native.PowerSettings(**settings))
