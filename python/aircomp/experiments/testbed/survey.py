"""A survey on virtual radios."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...learning.settings import LearningSettings
from ...radio.records.logbook import Row
from ...radio.settings import RadioSettings
from ...sensing.survey import STANDARD_ERROR, Survey
from ...sensing.survey_answers import Answers, checked_edges
from ...settings.checking import checked
from .bench import Bench
from .jobs import SurveyJob
from .settings import TestbedSettings

_OF_LEARNING = LearningSettings.model_fields.keys() - RadioSettings.model_fields.keys()


def survey_on_testbed(
    readings: ArrayLike,
    edges: ArrayLike,
    standard_error: float = STANDARD_ERROR,
    out: str | Path | None = None,
    **settings: Any,
) -> Survey:
    """Do what `survey` does, with each sensor and the server on a virtual radio of its own.

    The settings are the testbed's, by default with `csc-mean`, and `out` gets the diagnostics. It
    starts processes, so a script must call it under `if __name__ == "__main__":`.
    """
    if unused := settings.keys() & {"devices", *_OF_LEARNING}:
        raise ValueError(f"a survey has no use for {min(unused)}")
    sensors = len(Answers(readings, edges).sensors)
    own = {"scheme": "csc-mean", "devices": sensors, "quorum": sensors}
    bench = Bench(checked(TestbedSettings, own | settings))
    folder = Path(out) if out else None
    job = SurveyJob(
        bench.settings, folder, np.array(readings), checked_edges(edges), standard_error
    )
    tables: dict[str, list[Row]] = {}
    job.server(False, tables.__setitem__)  # refuses bad settings before any process starts
    bench.run(job, tables.__setitem__)
    (row,) = tables["survey"]
    return Survey(edges=job.edges, counts=np.array(row.pop("counts")), **row)
