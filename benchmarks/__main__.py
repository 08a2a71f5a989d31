"""The command line behind `benchmarks/run`."""

import sys
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from gnuradio import aircomp

from . import summary, table
from .case import Case
from .cases import FULL, QUICK, SIONNA, all_cases
from .inputs import write_random_digits
from .runner import Failure, Runner, sionna_python


@click.command()
@click.argument("names", nargs=-1)
@click.option("--list", "only_list", is_flag=True, help="Name the cases, and run none.")
@click.option("--all", "everything", is_flag=True, help="Run every case, in full detail.")
@click.option("--avx2", is_flag=True, help="Hold our kernels, and PyTorch on both sides, to AVX2.")
@click.option("--ours", is_flag=True, help="Leave out the peers.")
@click.option("--quick", is_flag=True, help="Only check the peers, at small sizes, but for Sionna.")
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    envvar="AIRCOMP_TEST_DATA",
    help="The folder of MNIST, or one that holds it as mnist/ (default: $AIRCOMP_TEST_DATA,"
    " or else random images).",
)
def main(
    names: tuple[str, ...],
    only_list: bool,
    everything: bool,
    avx2: bool,
    ours: bool,
    quick: bool,
    data: Path | None,
) -> None:
    """Time gr-aircomp beside its peers, and print the tables of docs/performance.md.

    NAMES choose cases, as in `paper 'mac*'`, and show their wall times, memory and targets too.
    The exit status is 1 if a side fails or a peer computes something else; a missed target only
    shows in the table.
    """
    if avx2 and "AVX2" not in aircomp.simd_targets():
        raise click.UsageError("this processor has no AVX2")
    sizes = QUICK if quick else FULL
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        if data is None:
            write_random_digits(scratch, sizes.devices * sizes.batch)
        mnist = scratch if data is None else data / "mnist" if (data / "mnist").is_dir() else data
        cases = _chosen(all_cases(sizes, str(mnist)), names)
        if only_list:
            for case in cases:
                click.echo(f"{case.name:22} {case.work}")
            return
        is_summary = not (names or everything)
        if is_summary:
            cases = _chosen(cases, summary.CASES)
        if quick:
            cases = [case for case in cases if not case.peer or case.peer.label != SIONNA.label]
        if ours:
            cases = [c if c.peer and c.peer.is_ours else replace(c, peer=None) for c in cases]

        click.echo(table.machine(avx2))
        if not quick and any(case.peer and case.peer.numpy2 for case in cases):
            versions = table.versions(sionna_python().parents[1])
            click.echo(f"Peers that need no GNU Radio: {versions}.")
        click.echo(f"Images: {'random' if data is None else 'MNIST'}.\n")
        runner = Runner(scratch, quick, avx2)
        if is_summary:
            try:
                for line in summary.lines(cases, runner):
                    click.echo(line)
            except Failure as failure:
                raise click.ClickException(str(failure)) from failure
            return
        click.echo(table.header())
        succeeded = [_report(case, runner, judge=not quick) for case in cases]
    sys.exit(0 if all(succeeded) else 1)


def _chosen(cases: list[Case], patterns: tuple[str, ...]) -> list[Case]:
    for pattern in patterns:
        if not any(fnmatch(case.name, pattern) for case in cases):
            raise click.UsageError(f'no case is named "{pattern}"; --list names them')
    return [case for case in cases if any(fnmatch(case.name, name) for name in patterns or ["*"])]


def _report(case: Case, runner: Runner, judge: bool) -> bool:
    try:
        click.echo(table.row(case, *runner(case), judge))
    except Failure as failure:
        click.echo(table.failed_row(case, str(failure)))
        return False
    return True


if __name__ == "__main__":
    main(prog_name="benchmarks/run")
