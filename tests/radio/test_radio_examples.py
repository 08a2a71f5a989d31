"""The radio examples. The Soapy pair runs on a loopback driver; the USRP ones are never run."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from gnuradio import aircomp
from support.processes import ENVIRONMENT
from support.radio import table

pytestmark = pytest.mark.timeout(600)

ROOT = Path(__file__).parents[2]
NAMES = ["usrp_server", "usrp_server_2rx", "usrp_device", "soapy_player", "soapy_server"]

# Loading one module by hand stops SoapySDR from loading any other, so no real driver can be found.
ON_LOOPBACK = """
import ctypes, pathlib, runpy, sys
driver, sys.argv = sys.argv[1], sys.argv[2:]
soapy = ctypes.CDLL(driver)
soapy.SoapySDR_loadModule.restype = ctypes.c_char_p
assert not soapy.SoapySDR_loadModule(driver.encode())
runpy.run_path(sys.argv[0], run_name="__main__")
assert "/modules0." not in pathlib.Path("/proc/self/maps").read_text()
"""


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scripts")
    environment = ENVIRONMENT | {"GRC_BLOCKS_PATH": str(ROOT / "grc"), "HOME": str(folder)}
    examples = [ROOT / "examples/radio" / f"{name}.grc" for name in NAMES]
    command = [sys.executable, shutil.which("grcc"), "-o", folder, *examples]
    subprocess.run(command, env=environment, check=True)
    return {name: folder / f"{name}.py" for name in NAMES}


def parameters(name):
    flowgraph = yaml.safe_load((ROOT / "examples/radio" / f"{name}.grc").read_text())
    return {block["name"]: block["parameters"] for block in flowgraph["blocks"]}


@pytest.mark.parametrize("name", NAMES)
def test_an_example_has_no_frequency_and_checks_that_before_it_opens_a_radio(scripts, name):
    assert parameters(name)["frequency"]["value"] == "0"
    lines = {}
    for node in ast.walk(ast.parse(scripts[name].read_text())):
        if isinstance(node, ast.Call):
            lines[ast.unparse(node.func)] = node.lineno
    radios = lines.keys() & {"uhd.usrp_source", "uhd.usrp_sink", "soapy.source", "soapy.sink"}
    assert lines["aircomp.radio_settings"] < min(lines[radio] for radio in radios)


@pytest.mark.parametrize("name", NAMES[:3])
def test_a_usrp_example_keeps_uhds_contract_and_starts_quietly(scripts, name):
    given, script = parameters(name), scripts[name].read_text()
    assert given["tx_gain"]["value"] == "0"
    assert '"packet_len",' in script
    channels = int(given["radio"].get("antennas", 1))  # as saved before it had that parameter
    for channel in range(channels):
        assert f"source.set_rx_agc(False, {channel})" in script
        assert script.count(f"uhd.tune_request(frequency, lo_offset), {channel})") == 2
        assert re.search(rf"source, {channel}\), \(self.\w+_node, {channel}\)", script)
    assert "set_time" not in script  # one block would reset the clock under the other


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    flags = subprocess.run(["pkg-config", "--cflags", "--libs", "SoapySDR"], capture_output=True)
    if flags.returncode:
        pytest.skip("needs SoapySDR's headers (libsoapysdr-dev)")
    module = tmp_path_factory.mktemp("driver") / "loopback.so"
    source = Path(__file__).with_name("soapy_loopback.cc")
    command = [os.environ.get("CXX", "c++"), "-std=c++17", "-O1", "-shared", "-fPIC", source]
    subprocess.run([*command, "-o", module, *flags.stdout.split()], check=True)
    return module


def test_the_soapy_pair_trains_through_the_stock_blocks(scripts, driver, tmp_path):
    os.mkfifo(tmp_path / "air")
    out, rounds, offset_hz = tmp_path / "run", 20, 45e3  # two Plutos at their worst
    common = ["--driver", "aircomp_loopback", "--frequency", "915M", "--rounds", str(rounds)]
    common += ["--soapy-args", f"pipe={tmp_path}/air,offset={offset_hz / 4e6},overflow=5"]
    common += ["--address", f"ipc://{tmp_path}/control"]
    launch = [sys.executable, "-c", ON_LOOPBACK, driver]
    commands = [
        [*launch, scripts["soapy_player"], *common],
        [*launch, scripts["soapy_server"], *common, "--out", out, "--record", "1"],
    ]
    processes = [subprocess.Popen(command, env=ENVIRONMENT) for command in commands]
    try:
        for process in reversed(processes):
            assert process.wait(200) == 0
    finally:
        for process in processes:
            process.kill()

    simulated = aircomp.train(rounds=rounds, sample_rate=1e6, snr_db=None, threads=1)[-1]
    assert float(table(out / "metrics.csv")[-1]["accuracy"]) > simulated["accuracy"] - 0.02
    # The overflow's. A sink that starts late may drop the first try along with the opening silence.
    assert sum(int(row["void_bursts"]) for row in table(out / "rounds.csv")[1:]) == 1
    for row in table(out / "devices.csv")[1:]:
        assert float(row["carrier_offset_hz"]) == pytest.approx(offset_hz, abs=20)
    replayed = list(aircomp.replay(out))
    assert [each.is_as_recorded for each in replayed] == [True] * rounds
    assert min(np.count_nonzero(each.aggregate) for each in replayed[1:]) in (512, 650 - 512)
