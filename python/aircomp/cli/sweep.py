"""`aircomp sweep`."""

import click

scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Run on the Dask cluster of this scheduler, instead of the local cores.",
)


@click.command()
def sweep() -> None:
    """Run a grid of settings."""
