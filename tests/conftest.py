"""Fixtures for the whole suite. This file also makes `support` importable from every test."""

import os
from pathlib import Path

import pytest
from gnuradio import aircomp
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")
settings.register_profile(
    "repeatable",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def real_data():
    """Finds a file or folder of real data by name, or skips the test."""

    def find(name):
        folder = os.environ.get("AIRCOMP_TEST_DATA")
        if not folder or not (Path(folder) / name).exists():
            pytest.skip(f"needs {name} in the folder that AIRCOMP_TEST_DATA names")
        return Path(folder) / name

    return find


@pytest.fixture(params=aircomp.simd_targets())
def simd_target(request):
    """Runs the test once on each instruction set that this machine has."""
    aircomp.use_simd_target(request.param)
    yield request.param
    aircomp.use_simd_target(aircomp.simd_targets()[0])
