"""A scheme's streaming blocks, before the air and after it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .. import _native
from ..schemes.scheme import Scheme
from .codec import Codec
from .settings import LinkSettings, link_settings


def _codec(scheme: str | Scheme | Codec, settings: Mapping[str, Any]) -> Codec:
    return (
        scheme
        if isinstance(scheme, Codec)
        else Codec(link_settings(scheme, **settings).chosen_scheme())
    )


class encoder(_native.encoder):
    """Any scheme's encoder as a block. It takes `Link`'s settings. The OFDM Modulator follows.

    In: `update`, and `csi` if the scheme needs the channel. Out: subcarriers, and `gain`.
    """

    def __init__(self, scheme: str | Scheme | Codec = "csc-mv", **settings: Any) -> None:
        codec = _codec(scheme, settings)
        super().__init__(codec.waveform, codec.mapper)
        self.state, self.restore = codec.state, codec.restore


class decoder(_native.decoder):
    """Any scheme's decoder as a block. It takes the same settings, after the OFDM Demodulator.

    In: subcarriers, and the encoder's `gain`. Out: `aggregate`, and any `energies`.
    """

    def __init__(self, scheme: str | Scheme | Codec = "csc-mv", **settings: Any) -> None:
        codec = _codec(scheme, settings)
        super().__init__(codec.waveform, codec.mapper, codec.decoder)
        self.state, self.restore = codec.state, codec.restore


@dataclass(frozen=True)
class Ends:
    """The blocks in stream order, from the `update` to the modulator and after the channel."""

    transmitter: list[Any]
    receiver: list[Any]
    coherent: bool
    """Whether the first block takes `csi`."""
    sends_gain: bool
    """Whether its `gain` goes to the last."""


def ends_of(settings: LinkSettings) -> Ends | None:
    """The parts' own blocks if both have some, and else the Encoder and Decoder blocks. A scheme
    without a waveform has none."""
    scheme = settings.chosen_scheme()
    if scheme.encoder is None:
        return None
    transmitter, receiver = scheme.encoder.blocks(), scheme.decoder.blocks()
    if transmitter and receiver:
        return Ends(transmitter, receiver, scheme.needs_channel, scheme.encoder.sends_gain)
    codec = Codec(scheme)
    return Ends(
        [encoder(codec), _native.ofdm_modulator(codec.waveform)],
        [_native.ofdm_demodulator(codec.waveform), decoder(codec)],
        scheme.needs_channel,
        sends_gain=True,
    )
