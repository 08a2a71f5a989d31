"""`aircomp train`."""

import shlex
from pathlib import Path
from typing import Any

import click

from ..experiments.settings import Experiment
from ..learning.settings import LearningSettings, names_code
from ..schemes import settings as link
from .options import SettingsCommand, with_settings

_SCORES = {"loss": "loss {:.4g}", "accuracy": "accuracy {:.1%}", "test_error": "test error {:.4g}"}


@with_settings(
    {
        "Scheme": link.SchemeSettings,
        "Learning": LearningSettings,
        "Channel": link.ChannelSettings,
        "Amplifier": link.PowerSettings,
        "Cell": link.CellSettings,
        "Waveform": link.WaveformSettings,
        "Options": Experiment,
    }
)
@click.command(cls=SettingsCommand)
@click.argument(
    "experiment", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for the metrics, model and plot.  [default: a new one under runs/]",
)
def train(experiment: Path | None, out: Path | None, **flags: Any) -> None:
    """Train a model over the simulated air.

    Settings come from the YAML file EXPERIMENT, if given, and flags replace them.
    """
    from ..experiments.files import read_settings, setting_value, validated
    from ..experiments.train import Run
    from ..learning.run_folder import numbered_folder
    from .progress import progress

    given = read_settings(experiment, Experiment.model_fields) if experiment else {}
    if names_code(given.get("task")) and flags["task"] is None:
        raise ValueError(
            f"{experiment} names a task that runs code, which a file alone may not do;"
            f" if you trust it, add --task {shlex.quote(given['task'])}"
        )
    given |= {name: setting_value(value) for name, value in flags.items() if value is not None}
    settings = validated(Experiment, given)
    run = Run(settings)
    out = out or numbered_folder(Path("runs"), f"{settings.task_label}-{settings.scheme}")

    click.echo(run.title, err=True)
    latest: dict[str, float] = {}
    with progress("round") as show:

        def report(metrics: dict[str, float]) -> None:
            latest.update(metrics)
            show(int(metrics["round"]), settings.rounds, _scores(latest))

        run.play(out, report)
    click.echo(f"{_scores(latest)}, after {latest['airtime_s']:.4g} s of airtime")
    click.echo(f"Metrics, model and plot are in {out}")


def _scores(metrics: dict[str, float]) -> str:
    return ", ".join(
        text.format(metrics[name]) for name, text in _SCORES.items() if name in metrics
    )
