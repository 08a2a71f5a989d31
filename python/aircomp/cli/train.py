"""`aircomp train`."""

from pathlib import Path
from typing import Any

import click

from ..air.numerologies import NumerologySettings
from ..air.settings import ImpairmentSettings, PowerSettings
from ..experiments.settings import Experiment
from ..learning.settings import LearningSettings
from ..link.settings import SchemeChoice
from ..runtime.own_code import short_name
from ..settings import groups as link
from .options import with_settings
from .runs import given_settings, outcome, run_command, scores, telling_how_to_resume


@with_settings(
    {
        "Scheme": SchemeChoice,
        "Learning": LearningSettings,
        "Votes": link.VoteSettings,
        "Analog values": link.AnalogSettings,
        "Channel": link.ChannelSettings,
        "Amplifier": PowerSettings,
        "Impairments": ImpairmentSettings,
        "Cell": link.CellSettings,
        "Numerology": NumerologySettings,
        "Waveform": link.WaveformSettings,
        "Options": Experiment,
    }
)
@run_command
def train(experiment: Path | None, out: Path | None, resume: bool, **flags: Any) -> None:
    """Train a model over the simulated air.

    Settings come from the YAML file EXPERIMENT, if given, and flags replace them.
    """
    from ..experiments.files import validated, with_places
    from ..experiments.train import Run
    from ..learning.runs.run_folder import numbered_folder
    from .progress import progress

    given = given_settings(Experiment, experiment, out, resume, flags)
    settings = validated(Experiment, given)
    with with_places(given):
        run = Run(settings)
    out = out or numbered_folder(
        Path("runs"), f"{settings.task_label}-{short_name(settings.scheme)}"
    )

    click.echo(run.title, err=True)
    latest: dict[str, float] = {}
    with progress("round") as show:

        def report(metrics: dict[str, float]) -> None:
            latest.update(metrics)
            show(int(metrics["round"]), settings.rounds, scores(latest))

        with telling_how_to_resume("train", settings, out):
            run.play(out, report, resume)
    click.echo(outcome(latest, settings.rounds))
    for line in filter(None, [run.training.quality.summary(), run.complaint]):
        click.echo(line)
    click.echo(f"Metrics, model and plot are in {out}")
