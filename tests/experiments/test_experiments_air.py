"""Channels, numerologies and hardware, as the commands take them."""

import numpy as np
import pytest
import yaml
from click.testing import CliRunner
from gnuradio import aircomp
from gnuradio.aircomp.cli import main
from support.radio import table

FLAT = np.random.default_rng(0).normal(size=(30, 1)) * np.ones(54, complex)


def command(*words):
    result = CliRunner().invoke(main, [*map(str, words)])
    assert result.exit_code == 0, result.output


def test_the_testbed_has_a_flag_for_each_of_the_airs_that_train_has():
    train, testbed = (
        {flag.name for flag in main.get_command(None, name).params} for name in ("train", "testbed")
    )
    assert train - testbed == {"engine"}


@pytest.mark.timeout(300)
def test_the_testbed_runs_the_narrow_preset_on_a_tdl_channel(tmp_path):
    flags = "--numerology long-range --channel tdl-d --delay-spread-s 2e-6 --devices 3 --rounds 2"
    command("testbed", *flags.split(), "--out", tmp_path)
    assert yaml.safe_load((tmp_path / "settings.yaml").read_text())["sample_rate"] == 125e3
    assert all(float(row["aggregate_error"]) < 0.2 for row in table(tmp_path / "metrics.csv"))


def test_a_run_on_an_array_of_responses_resumes_with_that_array_alone(tmp_path):
    aircomp.train(out=tmp_path, responses=FLAT, rounds=2)
    with pytest.raises(ValueError, match="responses"):
        aircomp.train(out=tmp_path, responses=FLAT[1:], rounds=3, resume=True)
    resumed = aircomp.train(out=tmp_path, responses=FLAT.copy(), rounds=3, resume=True)
    assert resumed[-1] == aircomp.train(responses=FLAT, rounds=3)[-1]


def test_a_sweep_gives_a_setting_only_to_the_points_that_can_use_it(tmp_path):
    np.save(tmp_path / "flat.npy", FLAT)
    sweep = {
        **{"measure": "link", "scheme": "sgma", "rounds": 2, "values": 54},
        **{"responses": "flat.npy", "fading_correlation": 0.5, "smoothness": 1, "sir_db": 0},
        "grid": {"delay_spread_s": [3e-8, 3e-7]},
        "paired": {
            "channel": ["tdl-a", "measured", "awgn"],
            "fading": ["block", "static", "block"],
            "amplifier": ["rapp", "saleh", "saleh"],
            "backoff_db": [5, 5, "none"],
            "interferer": ["tone", "none", "none"],
        },
    }
    (tmp_path / "sweep.yaml").write_text(yaml.safe_dump(sweep))
    command("sweep", tmp_path / "sweep.yaml", "--out", tmp_path / "out")
    errors = {}
    for row in table(tmp_path / "out" / "results.csv"):
        errors.setdefault(row["channel"], set()).add(float(row["mean_squared_error"]))
    assert {name: len(errors[name]) for name in errors} == {"tdl-a": 2, "measured": 1, "awgn": 1}
