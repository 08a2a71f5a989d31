"""Several antennas at the server, in whole runs on virtual radios."""

import numpy as np
import pytest
import sigmf
from gnuradio import aircomp
from support.estimates import assert_mean
from support.radio import run_testbed, table

pytestmark = pytest.mark.timeout(900)

ROUNDS = 24
CELL = {"devices": 3, "snr_db": 15}
VOTES = np.repeat([[1.0], [1.0], [-1.0]], 64, axis=1)


def two_against_one(settings):
    return aircomp.GradientTask(lambda _, device: VOTES[device], np.zeros(64), settings)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """By the number of antennas."""
    folders = {antennas: tmp_path_factory.mktemp("run") for antennas in (1, 2, 4)}
    for antennas, out in folders.items():
        given = {"task": f"{__file__}:two_against_one", "rounds": ROUNDS, "record": True}
        run_testbed(out, antennas=antennas, **given, **CELL)
    return folders


def test_vote_errors_fall_with_antennas_as_they_do_in_the_link(runs):
    means = []
    for antennas, out in runs.items():
        replayed = list(aircomp.replay(out))
        assert all(each.is_as_recorded for each in replayed)
        errors = np.array([np.mean(each.aggregate < 0) for each in replayed])
        # The air draws its channels as a link does, but for each beacon, the ranging one too.
        beacons = {int(row["round"]): n for n, row in enumerate(table(out / "rounds.csv"), 1)}
        link = aircomp.Link(
            antennas=antennas, sample_rate=2e6, oversampling=2, backoff_db=None, threads=1, **CELL
        )
        expected = [np.mean(link(VOTES, beacons[each.round]) < 0) for each in replayed]
        assert_mean(errors - expected, 0)
        means.append(errors.mean())
    assert means[0] > means[1] > means[2]


@pytest.mark.filterwarnings("ignore:Data source ends")
def test_a_recording_has_a_channel_for_each_antenna(runs):
    recording = sigmf.sigmffile.fromfile(runs[4] / "recording" / "000001.sigmf-meta")
    recording.validate()
    (burst,) = recording.get_annotations()
    assert recording.read_samples().shape == (burst["core:sample_count"], 4)
