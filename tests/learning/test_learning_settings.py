import subprocess
import sys

import pytest
from gnuradio.aircomp.learning import settings
from gnuradio.aircomp.learning.settings import LearningSettings
from pydantic import ValidationError


def test_choices_take_any_letter_case():
    chosen = LearningSettings(task="Elastic-Net", update="SIGN", step_rule=" Inverse ", target=3)
    assert (chosen.task, chosen.update, chosen.step_rule) == ("elastic-net", "sign", "inverse")
    assert chosen.target == "3"


@pytest.mark.parametrize(
    ("name", "value"),
    [("devices", 0), ("seed", -1), ("step", 0), ("step", "inf"), ("l1", "nan"), ("task", "ridge"),
     ("stepp", 1)],
)  # fmt: skip
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValidationError, match=name):
        LearningSettings(**{name: value})


def test_every_setting_has_a_line_of_help():
    for field in LearningSettings.model_fields.values():
        assert len(field.description.splitlines()) == 1


def test_settings_import_without_numpy():
    script = f"import sys, {settings.__name__}; print(*sys.modules)"
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()
