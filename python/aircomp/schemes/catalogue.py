"""The schemes by name."""

import sys
import zlib
from typing import Any

import numpy as np

from ..runtime.own_code import BUILT_IN_PYTHON, is_from_python, names_code, own_code
from .scheme import LEARNING_DEFAULTS, AnalogScheme, IdealScheme, Scheme, VoteScheme
from .settings import WIRED_BY_HAND

_CHIRP_BACKOFF = {"backoff_db": 3.3}

SCHEMES: dict[str, Scheme] = {
    "csc-mv": VoteScheme(defaults=_CHIRP_BACKOFF),
    "sgma": AnalogScheme(),
    "csc-fast": VoteScheme(
        defaults=_CHIRP_BACKOFF
        | {
            "votes_per_symbol": 9,
            "phase_draws": 256,
            "soft": True,
            "momentum": 0.3,
            "fraction": 0.25,
            "local_steps": 3,
        }
    ),
    "csc-mean": VoteScheme(payload="dither", defaults=_CHIRP_BACKOFF | {"repetitions": 16}),
    "fsk-mv": VoteScheme(spreading=None, defaults={"votes_per_symbol": 27}),
    "ppm-mv": VoteScheme(spreading="flat"),
    "obda": AnalogScheme(payload="sign", precorrection="inversion"),
    "obda-scrambled": AnalogScheme(payload="sign", precorrection="inversion", scramble=True),
    "baa": AnalogScheme(precorrection="inversion"),
    "ecesa": AnalogScheme(precorrection="inversion", error_memory=True),
    "airfl-mem": AnalogScheme(precorrection="inversion", error_memory=True, long_memory=True),
    "fdm": AnalogScheme(orthogonal=True),
    "ideal-mean": IdealScheme(majority=False),
    "ideal-majority": IdealScheme(majority=True),
}


_HANDED_OVER: dict[str, Scheme] = {}


def name_for(scheme: Scheme) -> str:
    """A name by which settings can refer to this object: a digest of its parts, and a number."""
    if not isinstance(scheme, Scheme):
        raise ValueError(f"scheme must be a name or a scheme, such as VoteScheme(), not {scheme}")
    with np.printoptions(threshold=sys.maxsize):
        digest = zlib.crc32(repr(scheme).encode())
    names = (name for name, known in _HANDED_OVER.items() if known is scheme)
    name = next(names, f"{BUILT_IN_PYTHON}-{digest:08x}-{len(_HANDED_OVER) + 1}")
    _HANDED_OVER[name] = scheme
    return name


def find_scheme(name: str) -> Scheme:
    """A built-in scheme or, for FILE.py:NAME, the user's own. That runs the file."""
    if names_code(name):
        with own_code("scheme", name) as (variable, scheme):
            if not isinstance(scheme, Scheme):
                raise ValueError(f"{variable} must be a scheme, such as aircomp.VoteScheme(...)")
            return scheme
    if is_from_python(name):
        if name not in _HANDED_OVER:
            raise ValueError(
                "this run's scheme was built in Python; give it again, as `scheme` there or as"
                " --scheme FILE.py:NAME"
            )
        return _HANDED_OVER[name]
    if name == WIRED_BY_HAND:
        raise ValueError(
            "this run's link was in a flowgraph; run that again, or give --scheme and the link's"
            " other settings"
        )
    if not isinstance(name, str) or name not in SCHEMES:
        raise ValueError(
            f'scheme must be one of {", ".join(SCHEMES)} or FILE.py:NAME, not "{name}"'
        )
    return SCHEMES[name]


def learning_defaults(scheme: str) -> dict[str, Any]:
    """The `LearningSettings` that belong to a scheme, for a flowgraph that is wired by hand."""
    defaults = find_scheme(scheme).defaults
    return {name: defaults[name] for name in LEARNING_DEFAULTS if name in defaults}
