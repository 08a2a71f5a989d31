"""`aircomp replay`."""

from pathlib import Path

import click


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
    import numpy as np

    from ..radio import recording as recordings

    if out and out.exists():
        raise FileExistsError(f"{out} exists; choose another file")
    rounds = list(recordings.replay(recording, scheme))
    if out:
        with out.open("xb") as file:
            aggregates = [each.aggregate for each in rounds]
            np.savez(file, rounds=[each.round for each in rounds], aggregates=aggregates)
    if differing := [each for each in rounds if not each.is_as_recorded]:
        raise ValueError(
            f"{len(differing)} of {len(rounds)} aggregates differ from the run's, first that of"
            f" round {differing[0].round} in {differing[0].path}"
        )
    click.echo(f"All {len(rounds)} aggregates equal the run's.")
