"""The settings of the waveform, the channel and the built-in encoders. Light to import."""

from typing import Literal

from .declaration import Name, Numbers, Settings, setting

WIRED_BY_HAND = "flowgraph"
"""Stands in a run's settings for a link that its Learner knew nothing of."""

Kind = Literal["sign", "soft", "mean"]
"""What an aggregate holds: majorities, soft votes or means."""


class WaveformSettings(Settings):
    sample_rate: float = setting(20e6, "Rate before oversampling, in Hz.")
    fft_size: int = setting(64, "Transform size before oversampling (N).")
    subcarriers: int = setting(54, "Subcarriers in use (M).")
    oversampling: int = setting(4, "Streams run this many times faster.")
    prefix: int = setting(16, "Cyclic prefix, in samples.")
    ramp: int = setting(2, "Raised-cosine overlap of symbols, in samples.")
    advance: int = setting(3, "How early the receiver opens its window.")
    padding: int = setting(16, "Silent samples at each end of a burst.")
    burst_symbols: int = setting(256, "Most symbols in a burst.")
    sweep: float | None = setting(None, "A chirp's sweep in subcarriers (D; default: 8/9 of them).")
    votes_per_symbol: int = setting(
        2, "Votes in a symbol (Mv); left open, fewer on a long channel."
    )
    guard: int | None = setting(
        None, "Empty bins after each chirp (Mg; default: the most that fit)."
    )
    lead: int | None = setting(
        None, "Bins by which energy windows open early (default: guard / 4)."
    )


class ChannelSettings(Settings):
    channel: Name = setting("epa", "awgn, flat (Rayleigh), rician, epa, eva, etu or custom.")
    snr_db: float | None = setting(
        20.0, "One device's power over the noise in sample_rate; none: no noise."
    )
    rician_k: float = setting(4.0, "Direct over scattered power of rician.")
    delays_s: Numbers = setting((), "Path delays of the custom channel.")
    powers_db: Numbers = setting((), "Path powers of the custom channel.")
    fading: Name = setting("block", "block (drawn each round) or static.")
    doppler_hz: float = setting(0.0, "Largest Doppler shift within a round.")
    timing_error_s: Numbers = setting((), "Lateness (negative: early) of all devices, or of each.")
    timing_jitter_s: float = setting(
        0.0, "Further timing error, up to this either way, drawn each round."
    )
    carrier_offset_hz: Numbers = setting((), "Carrier offset of all devices, or of each.")
    carrier_spread_hz: float = setting(
        0.0, "Further offset, up to this either way, drawn once a device."
    )
    antennas: int = setting(1, "Antennas at the server.")
    csi_error: float = setting(0.0, "Variance of the channel estimates' error.")
    csi_age_s: float = setting(0.0, "How long before a round they were made.")
    csi_sees_jitter: bool = setting(
        False, "Estimate the channel after the timing jitter, not before."
    )
    path_loss_exponent: float = setting(4.0, "Path loss exponent in a cell.")


class CellSettings(Settings):
    cell_radius_m: float | None = setting(
        None, "Spread the devices over a cell of this radius, nearest first."
    )
    distances_m: Numbers = setting((), "Or give each device's distance.")
    reference_distance_m: float = setting(10.0, "Where snr_db holds, and the cell's inner radius.")


class VoteSettings(Settings):
    repetitions: int = setting(1, "Votes sent for each value.")
    abstain_below: float = setting(0.0, "Stay silent on values of smaller magnitude.")
    phase_draws: int = setting(1, "Keep the least peaky of this many phase draws.")
    soft: bool = setting(False, "Give (E+ - E-) / (E+ + E-) instead of its sign.")
    bound: float | None = setting(
        None, "Clip dithered values here (default: each round's largest)."
    )


class AnalogSettings(Settings):
    energy_gain: float | None = setting(
        None, "Analog power gain E (default: each round's mean power is 1)."
    )
    threshold: float = setting(0.2, "Least power gain that a device inverts.")
    unbiased: bool = setting(True, "Divide an analog sum by its mean gain.")


class CommonSettings(Settings):
    devices: int = setting(10, "Number of edge devices.", ge=1, le=100_000)
    seed: int = setting(1, "Seed of every random draw.", ge=0, lt=2**63)
    shortcuts: bool = setting(True, "Skip samples where that is exact.")
    threads: int | None = setting(None, "Most threads to use (default: all).")
