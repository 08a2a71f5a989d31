"""`aircomp keys`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--devices", type=click.IntRange(1, 10_000), required=True, help="Number of devices.")
def keys(folder: Path, devices: int) -> None:
    """Make the keys with which a server and its devices talk across a network."""
    from ..radio.control.keys import make_keys

    make_keys(folder, devices)
    click.echo(
        f"Copy {folder / 'server'} to the server, and {folder / 'device-N'} to device N alone.\n"
        "On each host, set `key_folder` to the copy."
    )
