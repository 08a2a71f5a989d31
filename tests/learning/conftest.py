import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """Finds a file or folder of real data by name, or skips the test."""

    def find(name):
        folder = os.environ.get("AIRCOMP_TEST_DATA")
        if not folder or not (Path(folder) / name).exists():
            pytest.skip(f"needs {name} in the folder that AIRCOMP_TEST_DATA names")
        return Path(folder) / name

    return find
