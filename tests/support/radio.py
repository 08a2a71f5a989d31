"""What the tests of the radio nodes share."""

import csv
import time

import numpy as np
import pmt
from gnuradio import aircomp, gr

from .flowgraphs import TIMEOUT_S

RATE = 4e6
WAVEFORM = aircomp.Waveform(sample_rate=2e6, oversampling=2)


def settings_in(folder, **changes):
    given = {"frequency_hz": 915e6, "devices": 2, "address": f"ipc://{folder}/control"}
    return aircomp.radio_settings(**given | changes)


def run_testbed(out, **settings):
    """Deadlines are in wall time, which a busy computer must not miss."""
    return aircomp.testbed(out, deadline_s=600, **settings)


def eventually(attempt):
    """The first result of `attempt` that is true."""
    give_up = time.monotonic() + TIMEOUT_S
    while not (result := attempt()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.005)
    return result


def table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def noise(random, count, power):
    return (random.standard_normal(2 * count).view(complex) * np.sqrt(power / 2)).astype("c8")


def uhd_time(whole, fraction):
    return pmt.make_tuple(pmt.from_uint64(whole), pmt.from_double(fraction))


def tag(offset, key, value):
    value = value if isinstance(value, pmt.pmt_base) else pmt.to_pmt(value)
    return gr.tag_utils.python_to_tag((offset, pmt.intern(key), value))
