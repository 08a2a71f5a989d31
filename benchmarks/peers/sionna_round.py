"""The round in Sionna's frequency domain, which has no waveform and so no amplifier."""

from typing import Any

import numpy as np
import torch
from sionna.phy.channel import ApplyOFDMChannel, cir_to_ofdm_channel

from ..job import Array, Job
from .model import Draws, Round, parts, round_job

_CHUNK_SYMBOLS = 128


def frequency_domain(devices: int, values: int, **settings: Any) -> Job:
    apply_channel = ApplyOFDMChannel()

    @torch.inference_mode()
    def simulate(setup: Round, rows: Array, draws: Draws) -> Array:
        responses, spectra = _responses(setup, draws), torch.from_numpy(setup.chirp_spectra)
        energies = []
        for part in parts(rows, _CHUNK_SYMBOLS * setup.votes_per_symbol):
            sent = torch.from_numpy(setup.place(rows[:, part], draws.phasors(part))) @ spectra
            # With the devices as the antennas of one transmitter,
            # the first of Sionna's two sums leaves the second nothing to do.
            received = apply_channel(sent[None, None], responses, setup.noise_power)
            energies.append(setup.detect(received[0, 0, 0].numpy()))
        return np.concatenate(energies)[: rows.shape[1]]

    return round_job(simulate, devices, values, Round(**settings), equal_to="linear")


def _responses(setup: Round, draws: Draws) -> Any:
    """In Sionna's shape, (1, 1, 1, 1, devices, 1, subcarriers)."""
    frequencies_hz = setup.frequencies * setup.sample_rate / setup.fft_size
    delays_s = draws.delays / setup.stream_rate
    return cir_to_ofdm_channel(
        torch.tensor(frequencies_hz, dtype=torch.float32),
        torch.from_numpy(draws.taps)[None, None, None, None, :, :, None],
        torch.tensor(delays_s, dtype=torch.float32)[None, None, None],
    )
