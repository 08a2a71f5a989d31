import click


@click.command()
def grc() -> None:
    """Open GNU Radio Companion."""
