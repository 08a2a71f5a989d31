"""Progress, as a bar on a terminal and as a few lines elsewhere."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

_LINES = 10


@contextmanager
def progress(total: int, unit: str) -> Iterator[Callable[[int, str], None]]:
    """Yields show(done, status), which writes to standard error."""
    console = Console(stderr=True, markup=False, highlight=False)
    if not console.is_terminal:
        shown = 0

        def print_line(done: int, status: str) -> None:
            nonlocal shown
            if done * _LINES // total > shown:
                shown = done * _LINES // total
                console.print(f"{unit} {done}/{total}  {status}", soft_wrap=True)

        yield print_line
        return

    status_column = TextColumn("{task.description}", markup=False)
    columns = (
        TextColumn(unit),
        MofNCompleteColumn(),
        BarColumn(),
        TimeRemainingColumn(),
        status_column,
    )
    with Progress(*columns, console=console) as bar:
        task = bar.add_task("", total=total)
        yield lambda done, status: bar.update(task, completed=done, description=status)
