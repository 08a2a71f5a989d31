"""The baselines in the blocks, in training, and with devices left out."""

import copy

import numpy as np
import pytest
from gnuradio import aircomp
from support.estimates import assert_mean, updates
from support.flowgraphs import streamed

LINEAR = ["optimal-power", "cotaf", "beamforming", "blind"]
BASELINES = [*LINEAR, "airfl-mem", "ncairfl"]
CELL = {"distances_m": [10, 30, 50, 80], "compensation_exponent": 3}


@pytest.mark.parametrize(
    "given",
    [{"antennas": 1}, {"antennas": 3, "channel": "rician", "csi_error": 0.1, **CELL}],
    ids=["plain", "hard"],
)
@pytest.mark.parametrize("scheme", BASELINES)
def test_the_blocks_give_what_the_link_gives(scheme, given):
    given = given | {"scheme": scheme, "shortcuts": False, "burst_symbols": 2}
    values = np.ma.array(updates(4, 4, 200))
    values[2, 1] = np.ma.masked
    link = aircomp.Link(devices=4, **given)
    expected = [link(update) for update in values]
    np.testing.assert_allclose(streamed(values, **given), expected, rtol=2e-3, atol=2e-3)


@pytest.mark.parametrize("antennas", [1, 3])
@pytest.mark.parametrize("scheme", BASELINES)
def test_the_mean_is_that_of_the_senders(scheme, antennas):
    link = aircomp.Link(scheme, devices=8, antennas=antennas + (scheme == "blind"), snr_db=30)
    values, active = np.tile(np.arange(8.0)[:, None], 20), np.arange(8) % 3 == 1
    values[~active] = np.nan
    assert_mean([link(values, active=active).mean() for _ in range(120)][10:], 4, slack=0.01)


@pytest.mark.parametrize("given", [{}, {"channel": "awgn"}, {"fading": "static"}, CELL], ids=str)
@pytest.mark.parametrize("scheme", ["optimal-power", "beamforming", "blind"])
def test_equal_values_arrive_whole_in_every_round(scheme, given):
    link = aircomp.Link(scheme, devices=4, snr_db=None, **given)
    np.testing.assert_allclose([link(np.ones((4, 60))) for _ in range(3)], 1, atol=1e-3)


@pytest.mark.parametrize("antennas", [1, 2])
def test_cotaf_allows_for_rounds_in_which_a_whole_cell_is_silent(antennas):
    cell = {"distances_m": [40, 70], "compensation_exponent": 3, "antennas": antennas}
    link = aircomp.Link("cotaf", devices=2, channel="flat", threshold=0.4, **cell)
    estimates = np.array([link(np.ones((2, 1)))[0] for _ in range(800)])
    assert np.mean(estimates == 0) > 0.2
    assert_mean(estimates, 1, slack=0.01)


@pytest.mark.parametrize("scheme", BASELINES)
def test_zeros_give_zeros(scheme):
    assert not aircomp.Link(scheme)(np.zeros((10, 5))).any()


@pytest.mark.parametrize("scheme", LINEAR)
def test_a_fixed_energy_gain_sets_the_noise(scheme):
    def noise(energy_gain):
        return aircomp.Link(scheme, energy_gain=energy_gain)(np.zeros((10, 50)))

    assert noise(1).any()
    np.testing.assert_allclose(noise(1), 3 * noise(9), rtol=1e-5)


@pytest.mark.parametrize("wrong", [{"threshold": 0}, {"threshold": np.nan}, {"energy_gain": -1}])
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(ValueError, match=min(wrong)):
        aircomp.Link("cotaf", **wrong)


@pytest.mark.parametrize("scheme", BASELINES)
def test_a_link_resumes_bit_for_bit(scheme):
    values = updates(5, 4, 80)
    link = aircomp.Link(scheme, devices=4, antennas=2, csi_error=0.1)
    for update in values[:3]:
        link(update)
    resumed = copy.deepcopy(link)
    for update in values[3:]:
        assert np.array_equal(link(update), resumed(update))


def test_ncairfl_needs_no_channel_knowledge():
    values = updates(10, 50)
    assert not aircomp.Link("ncairfl").settings.chosen_scheme().needs_channel
    assert np.array_equal(*(aircomp.Link("ncairfl", csi_error=e)(values) for e in (0, 9)))


@pytest.mark.parametrize("scheme", BASELINES)
def test_the_defaults_train(scheme):
    assert aircomp.train(scheme=scheme, task="digits")[-1]["accuracy"] > 0.93
    exact, own = (aircomp.train(scheme=name, task="lasso") for name in ("ideal-mean", scheme))
    assert own[-1]["loss"] < 1.02 * exact[-1]["loss"]
