import click
@click.command()
def testbed(): pass
