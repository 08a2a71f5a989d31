"""Checking a testbed's settings, and filling in those that depend on the scheme."""

import math
from typing import Any

from ...radio.configure import checked_ends
from ...radio.settings import ControlSettings
from ...schemes.settings import PowerSettings
from .settings import TestbedSettings


def completed(settings: TestbedSettings) -> TestbedSettings:
    """For an analog scheme, with a shared clock and static fading unless given."""
    _refuse_unused(settings)
    settings.clock_errors()
    defaults: dict[str, Any] = {}
    if checked_ends(settings).coherent:
        # It needs a shared clock and phases that last, and its peaks add up in amplitude.
        headroom_db = settings.headroom_db + 6 + 10 * math.log10(settings.devices)
        defaults = {"ppm": 0.0, "fading": "static", "headroom_db": headroom_db}
    changes = {name: defaults[name] for name in defaults.keys() - settings.model_fields_set}
    data = settings.data and settings.data.absolute()
    return settings.model_copy(update=changes | {"data": data})


def _refuse_unused(settings: TestbedSettings) -> None:
    usual = TestbedSettings(scheme=settings.scheme)
    for name in [*PowerSettings.model_fields, *ControlSettings.model_fields]:
        if getattr(settings, name) != getattr(usual, name):
            raise ValueError(f"the testbed has no use for {name}")
    if settings.oversampling < 2:
        raise ValueError("the virtual radios need an oversampling of 2 or more")
