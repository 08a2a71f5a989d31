"""Majority vote on sinusoidal chirps: a new scheme in one file.

    python own_scheme.py
    aircomp train --scheme own_scheme.py:sinusoidal

In Companion, type own_scheme.py:sinusoidal as the Link block's Scheme.
"""

import numpy as np
from gnuradio import aircomp
from scipy.special import jv

SUBCARRIERS = np.arange(-27, 27)
SWEEP = 48

# The Fourier series of exp(i D/2 sin 2πu) is made of Bessel functions.
sinusoidal = aircomp.VoteScheme(spreading=jv(SUBCARRIERS, SWEEP / 2), defaults={"backoff_db": 3})

if __name__ == "__main__":
    history = aircomp.train(scheme=f"{__file__}:sinusoidal")
    print(f"accuracy {history[-1]['accuracy']:.1%}")
