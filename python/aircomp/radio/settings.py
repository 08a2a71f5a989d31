"""The settings of the nodes. Light to import, because the command line is built from it."""

import zlib
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from pydantic import Field

from ..link.settings import LinkSettings, SchemeSettings
from ..runtime.own_code import names_code
from ..settings.declaration import Settings
from ..settings.groups import WaveformSettings


class RadioWaveform(WaveformSettings):
    """The waveform, at a rate that a USB radio sustains."""

    sample_rate: float = Field(default=2e6, description="Rate before oversampling, in Hz.")
    oversampling: int = Field(default=2, description="The radios run this many times faster.")

    @property
    def stream_rate(self) -> float:
        return self.sample_rate * self.oversampling


class ProtocolSettings(Settings):
    frequency_hz: float = Field(
        default=0.0, ge=0, le=1e12, description="The carrier that all radios are tuned to."
    )
    transmit_level_db: float = Field(
        default=-12.0, ge=-100, le=0, description="Mean power of a burst, over full scale."
    )
    beacon_delay_s: float = Field(
        default=0.02, ge=0.005, le=10, description="How far ahead the server schedules a beacon."
    )
    reply_delay_s: float = Field(
        default=0.05, ge=0.005, le=10, description="From the beacon to the devices' first burst."
    )
    correction: bool = Field(
        default=True, description="Correct each device's carrier, timing and power."
    )


class ControlSettings(Settings):
    address: str = Field(
        default="tcp://127.0.0.1:5620", description="Where the server listens for the devices."
    )
    key_folder: Path | None = Field(default=None, description="A folder made by `aircomp keys`.")
    patience_s: float | None = Field(
        default=600.0, gt=0, description="A device ends when its server has been gone this long."
    )


class RoundSettings(Settings):
    deadline_s: float = Field(
        default=10.0, gt=0, le=1e6, description="How long a round waits for missing devices."
    )
    quorum: int | None = Field(
        default=None, ge=1, description="Fewest devices in an update (default: over half)."
    )
    tries: int | None = Field(
        default=None, ge=3, description="Give up when a round fails this often (default: never)."
    )

    def quorum_of(self, peers: int) -> int:
        return min(peers, self.quorum or peers // 2 + 1)


class RadioSettings(RoundSettings, ControlSettings, ProtocolSettings, RadioWaveform, LinkSettings):
    """What a node takes. The channel and the amplifier are real, so their settings go unused."""

    def shared(self) -> dict[str, str]:
        """What the server and every device must agree on."""
        values: dict[str, Any] = self.part(WaveformSettings) | self.part(SchemeSettings)
        values |= {"frequency_hz": self.frequency_hz, "reply_delay_s": self.reply_delay_s}
        if names_code(self.scheme):
            values["scheme"] = _by_content(self.scheme)
        return {name: str(value) for name, value in values.items() if name != "threads"}

    @property
    def amplitude(self) -> float:
        """The rms of a burst, over full scale."""
        return float(10 ** (self.transmit_level_db / 20))


def _by_content(scheme: str) -> str:
    """FILE.py:NAME in words that don't depend on where a host keeps the file, or its line ends."""
    file, _, name = scheme.rpartition(":")
    checksum = zlib.crc32(decode_source(Path(file).read_bytes()).encode())
    return f"{name!a} from a file with the checksum {checksum:08x}"
