"""The settings of a link. Light to import, because the command line is built from it.

Ranges are checked where a setting is used, in C++, so that every interface gives the same error.
"""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from ..runtime.own_code import names_code


def _as_list(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str):
        return value.split(",")
    return () if value is None else [value] if isinstance(value, int | float) else value


def in_any_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def as_choice(value: Any) -> Any:
    """`csc-mv` for "CSC_MV"."""
    return in_any_case(value).replace("_", "-") if isinstance(value, str) else value


def _scheme_name(value: Any) -> Any:
    if hasattr(value, "gives_signs"):
        from .catalogue import name_for

        return name_for(value)
    if names_code(value):
        return str(Path(value.strip()).expanduser().absolute())
    return as_choice(value)


Numbers = Annotated[tuple[float, ...], BeforeValidator(_as_list)]
Name = Annotated[str, BeforeValidator(in_any_case)]

WIRED_BY_HAND = "flowgraph"
"""Stands in a run's settings for a link that its Learner knew nothing of."""

Kind = Literal["sign", "soft", "mean"]
"""What an aggregate holds: majorities, soft votes or means."""
UPDATE_BY_KIND = {"sign": "sign", "soft": "soft", "mean": "subgradient"}


SUITED = ("sweep", "votes_per_symbol", "phase_draws")
"""Settings that, if left open, follow the numerology and the channel."""


def _is_auto(value: Any) -> bool:
    return isinstance(value, str) and in_any_case(value) == "auto"


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def part(self, group: type[BaseModel]) -> dict[str, Any]:
        """The values of one group's settings."""
        return {name: getattr(self, name) for name in group.model_fields}


class WaveformSettings(Settings):
    sample_rate: float = Field(default=20e6, description="Rate before oversampling, in Hz.")
    fft_size: int = Field(default=64, description="Transform size before oversampling (N).")
    subcarriers: int = Field(default=54, description="Subcarriers in use (M).")
    oversampling: int = Field(default=4, description="Streams run this many times faster.")
    prefix: int = Field(default=16, description="Cyclic prefix, in samples.")
    ramp: int = Field(default=2, description="Raised-cosine overlap of symbols, in samples.")
    advance: int = Field(default=3, description="How early the receiver opens its window.")
    padding: int = Field(default=16, description="Silent samples at each end of a burst.")
    burst_symbols: int = Field(default=256, description="Most symbols in a burst.")
    sweep: float | None = Field(
        default=None, description="A chirp's sweep in subcarriers (D; default: 8/9 of them)."
    )
    votes_per_symbol: int = Field(
        default=2, description="Votes in a symbol (Mv); left open, fewer on a long channel."
    )
    guard: int | None = Field(
        default=None, description="Empty bins after each chirp (Mg; default: the most that fit)."
    )
    lead: int | None = Field(
        default=None, description="Bins by which energy windows open early (default: guard / 4)."
    )


class ChannelSettings(Settings):
    channel: Name = Field(
        default="epa", description="awgn, flat (Rayleigh), rician, epa, eva, etu or custom."
    )
    snr_db: float | None = Field(
        default=20.0,
        description="One device's power over the noise in sample_rate; none: no noise.",
    )
    rician_k: float = Field(default=4.0, description="Direct over scattered power of rician.")
    delays_s: Numbers = Field(default=(), description="Path delays of the custom channel.")
    powers_db: Numbers = Field(default=(), description="Path powers of the custom channel.")
    fading: Name = Field(default="block", description="block (drawn each round) or static.")
    doppler_hz: float = Field(default=0.0, description="Largest Doppler shift within a round.")
    timing_error_s: Numbers = Field(
        default=(), description="Lateness (negative: early) of all devices, or of each."
    )
    timing_jitter_s: float = Field(
        default=0.0, description="Further timing error, up to this either way, drawn each round."
    )
    carrier_offset_hz: Numbers = Field(
        default=(), description="Carrier offset of all devices, or of each."
    )
    carrier_spread_hz: float = Field(
        default=0.0, description="Further offset, up to this either way, drawn once a device."
    )
    antennas: int = Field(default=1, description="Receive antennas, whose energies add up.")
    csi_error: float = Field(default=0.0, description="Variance of the channel estimates' error.")
    csi_sees_jitter: bool = Field(
        default=False, description="Estimate the channel after the timing jitter, not before."
    )
    path_loss_exponent: float = Field(default=4.0, description="Path loss exponent in a cell.")


class PowerSettings(Settings):
    backoff_db: float | None = Field(
        default=None,
        description="Output back-off, in a cell the least allowed; none is a linear amplifier"
        " (default: 3.3 for chirps, else none).",
    )
    saturation: float = Field(default=1.0, description="The amplifier's largest amplitude.")
    smoothness: float = Field(default=3.0, description="Smoothness of the Rapp curve (p).")
    reference_backoff_db: float = Field(
        default=30.0, description="Back-off at the reference distance of a cell."
    )
    compensation_exponent: float = Field(
        default=4.0, description="In a cell, power rises with distance to this power."
    )


class CellSettings(Settings):
    cell_radius_m: float | None = Field(
        default=None, description="Spread the devices over a cell of this radius, nearest first."
    )
    distances_m: Numbers = Field(default=(), description="Or give each device's distance.")
    reference_distance_m: float = Field(
        default=10.0, description="Where snr_db holds, and the cell's inner radius."
    )


class VoteSettings(Settings):
    repetitions: int = Field(default=1, description="Votes sent for each value.")
    abstain_below: float = Field(
        default=0.0, description="Stay silent on values of smaller magnitude."
    )
    phase_draws: int = Field(
        default=1, description="Keep the least peaky of this many phase draws."
    )
    soft: bool = Field(default=False, description="Give (E+ - E-) / (E+ + E-) instead of its sign.")
    bound: float | None = Field(
        default=None, description="Clip dithered values here (default: each round's largest)."
    )


class AnalogSettings(Settings):
    energy_gain: float | None = Field(
        default=None, description="Analog power gain E (default: each round's mean power is 1)."
    )
    threshold: float = Field(default=0.2, description="Least power gain that a device inverts.")
    unbiased: bool = Field(default=True, description="Divide an analog sum by its mean gain.")


class CommonSettings(Settings):
    scheme: Annotated[str, BeforeValidator(_scheme_name)] = Field(
        default="csc-mv",
        description="csc-mv, sgma, csc-fast, csc-mean, a baseline or FILE.py:NAME; sets defaults.",
    )
    devices: int = Field(default=10, ge=1, le=100_000, description="Number of edge devices.")
    seed: int = Field(default=1, ge=0, lt=2**63, description="Seed of every random draw.")
    shortcuts: bool = Field(default=True, description="Skip samples where that is exact.")
    threads: int | None = Field(default=None, description="Most threads to use (default: all).")


class SchemeSettings(AnalogSettings, VoteSettings, CommonSettings):
    """A scheme, and what adjusts it. A setting that is left out, or "auto", is the scheme's own."""

    @model_validator(mode="before")
    @classmethod
    def _with_scheme_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        from .catalogue import find_scheme  # it loads GNU Radio

        scheme = find_scheme(_scheme_name(given.get("scheme", cls.model_fields["scheme"].default)))
        left_open = {
            name
            for name, value in given.items()
            if (name == "update" and value is None)
            or (name in LinkSettings.model_fields and _is_auto(value))
        }
        own = {name: value for name, value in scheme.defaults.items() if name in cls.model_fields}
        return own | {name: value for name, value in given.items() if name not in left_open}

    @model_validator(mode="after")
    def _with_suitable_update(self) -> "SchemeSettings":
        """For the subclasses that also hold the settings of learning."""
        from .catalogue import find_scheme

        if vars(self).get("update", "") is None:
            vars(self)["update"] = UPDATE_BY_KIND[find_scheme(self.scheme).kind(self)]
        return self


class LinkSettings(CellSettings, PowerSettings, ChannelSettings, WaveformSettings, SchemeSettings):
    """Everything between the devices' updates and the server's aggregate."""

    @model_validator(mode="wrap")
    @classmethod
    def _suited(cls, given: dict[str, Any], validate: Any) -> Any:
        from .suiting import suited

        settings = validate(given)
        left_open = [n for n in SUITED if given.get(n) is None or _is_auto(given[n])]
        vars(settings).update(suited(settings, left_open))
        return settings
