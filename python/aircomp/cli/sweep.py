import click


@click.command()
def sweep() -> None:
    """Run a grid of settings."""
