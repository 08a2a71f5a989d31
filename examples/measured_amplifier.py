"""Fit an amplifier to measured samples, and put it in the loop.

    python measured_amplifier.py INPUT OUTPUT SAMPLE_RATE
    python measured_amplifier.py

INPUT and OUTPUT are tables of I and Q, raw complex files or SigMF recordings. Without them, it
makes up a measurement.
"""

import sys

import numpy as np
from gnuradio import aircomp
from gnuradio.aircomp import analysis
from scipy.signal import firwin, lfilter

random = np.random.default_rng(1)


def made_up_amplifier() -> aircomp.MemoryPolynomial:
    """A tube with an echo, seen through a cable and a noisy analyser."""
    noise = random.standard_normal((2, 20_000, 2)) @ [1, 1j]
    x = 0.55 * lfilter(firwin(63, 0.25), 1, noise[0])
    y = lfilter([1, 0.1j], 1, aircomp.Saleh()(x))
    fitted: aircomp.MemoryPolynomial = aircomp.Amplifier.fit(
        x, 5j * np.roll(y, 23) + 0.01 * noise[1], sample_rate=160e6
    )
    return fitted


if len(sys.argv) not in (1, 4):
    sys.exit(__doc__)
if len(sys.argv) == 4:
    amplifier = aircomp.Amplifier.fit(sys.argv[1], sys.argv[2], float(sys.argv[3]))
else:
    amplifier = made_up_amplifier()
print(f"order {amplifier.order}, {amplifier.taps} taps, held-out error {amplifier.error_db} dB")

# Both are held to the band of 54 subcarriers, and OBDA leaves as much of it empty as the chirps do.
for scheme, subcarriers in ("csc-mv", 54), ("obda-scrambled", 48):
    linear = aircomp.Link(
        scheme, subcarriers=subcarriers, devices=1, channel="awgn", backoff_db=None
    )
    clean = linear.transmit(random.standard_normal((1, 200 * linear.values_per_symbol)))
    backoff_db = analysis.least_backoff_db(clean, limit_db=-22, amplifier=amplifier)
    history = aircomp.train(
        scheme=scheme,
        subcarriers=subcarriers,
        amplifier=amplifier,
        backoff_db=backoff_db,
        rounds=30,
    )
    print(f"{scheme}: back-off {backoff_db:.1f} dB, accuracy {history[-1]['accuracy']:.1%}")
