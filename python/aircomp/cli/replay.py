"""`aircomp replay`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ..radio.records.replay import Replayed


@click.command()
@click.argument("recording", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A new .npz file for the arrays `rounds` and `aggregates`.",
)
@click.option("--scheme", help="FILE.py:NAME, if the run had a scheme of your own.")
def replay(recording: Path, out: Path | None, scheme: str | None) -> None:
    """Put recorded rounds through the receiver, and compare their aggregates with the run's.

    RECORDING is a run's folder, or one SigMF file in it.
    """
    from ..radio.records.replay import replay as replayed

    if out and out.exists():
        raise FileExistsError(f"{out} exists; choose another file")
    rounds = list(replayed(recording, scheme))
    if out:
        _save(rounds, out)
    if differing := [each for each in rounds if not each.is_as_recorded]:
        raise ValueError(
            f"{len(differing)} of {len(rounds)} aggregates differ from the run's, first that of"
            f" round {differing[0].round} in {differing[0].path}"
        )
    click.echo(f"All {len(rounds)} aggregates equal the run's.")


def _save(rounds: "list[Replayed]", out: Path) -> None:
    """Leaves a whole new file, or none."""
    import numpy as np

    aggregates = [each.aggregate for each in rounds]
    if other := next((each for each in rounds if len(each.aggregate) != len(aggregates[0])), None):
        raise ValueError(
            f"--out needs aggregates of one size, but {rounds[0].path} has {len(aggregates[0])}"
            f" values and {other.path} has {len(other.aggregate)}; replay each run by itself"
        )
    file = out.open("xb")
    try:
        with file:
            np.savez(file, rounds=[each.round for each in rounds], aggregates=aggregates)
    except BaseException:
        out.unlink()
        raise
