"""`aircomp reproduce`."""

from importlib import import_module
from pathlib import Path

import click

from ..experiments.reproduce import NAMES
from .sweep import scheduler_option


@click.command(epilog="\b\n" + "\n".join(f"{name:14}{what}" for name, what in NAMES.items()))
@click.argument("name", type=click.Choice(list(NAMES), case_sensitive=False), metavar="NAME")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for the figures and results.csv.  [default: runs/NAME]",
)
@click.option("--quick", is_flag=True, help="Run a short form that only shows that all works.")
@click.option("--data", type=click.Path(exists=True, path_type=Path), help="The paper's data.")
@scheduler_option
def reproduce(
    name: str, out: Path | None, quick: bool, data: Path | None, scheduler: str | None
) -> None:
    """Redraw a paper's figures, and set its numbers beside ours.

    A run that was stopped goes on from where it was, given the same folder.
    """
    from ..experiments.folders import claim_folder
    from ..experiments.reproduce.report import Report
    from .progress import progress

    title = f"{name}-quick" if quick else name
    out = out or Path("runs", title)
    claim_folder(out, f"reproduce {title}")
    module = import_module(f"..experiments.reproduce.{name.replace('-', '_')}", __package__)
    with progress("step") as show:
        report = Report(out, quick, data and data.absolute(), show, scheduler)
        module.run(report)
    report.save()

    table = report.table()
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
    click.echo(f"The figures and results.csv are in {out}")
