"""The NumPy that the GNU Radio on PATH works with: a metadata provider, and a script for CMake."""

import subprocess


def numpy_requirement() -> str:
    """Bindings made with pybind11 before 2.12 misread the arrays of NumPy 2."""
    try:
        pybind11 = subprocess.check_output(["gnuradio-config-info", "--pybind"], text=True)
    except FileNotFoundError:
        raise SystemExit(
            "gr-aircomp needs GNU Radio 3.10, but gnuradio-config-info is not on PATH."
            " Run scripts/setup, or see docs/installation.md."
        ) from None
    major, minor = map(int, pybind11.split(".")[:2])
    return "numpy>=1.26" if (major, minor) >= (2, 12) else "numpy>=1.26,<2"


def dynamic_metadata(settings: object, project: object) -> dict[str, list[str]]:
    return {"dependencies": [numpy_requirement()]}


def dynamic_wheel(settings: object) -> dict[str, bool]:
    """A wheel's bound comes from the machine that builds it, not from the source archive."""
    return {"dependencies": True}


if __name__ == "__main__":
    print(numpy_requirement())
