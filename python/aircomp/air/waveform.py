"""The numerology as an object, for blocks that are wired by hand."""

from typing import Any

from .. import _native
from ..settings.checking import checked
from ..settings.groups import WaveformSettings
from .numerologies import NUMEROLOGIES, NumerologySettings


class Waveform(_native.Waveform):
    """The numerology that both ends share: a preset, and keywords that change it."""

    def __init__(self, numerology: str = "paper", **settings: Any) -> None:
        name = checked(NumerologySettings, {"numerology": numerology}).numerology
        preset, own = NUMEROLOGIES[name], WaveformSettings.model_fields
        super().__init__(**{key: preset[key] for key in preset if key in own} | settings)


def waveform_from_form(numerology: str = "paper", **form: Any) -> Waveform:
    """For Companion, whose form has every setting: one at its default is left to the preset."""
    usual = WaveformSettings.model_fields
    return Waveform(
        numerology, **{name: form[name] for name in form if form[name] != usual[name].default}
    )
