"""Progress, as a bar on a terminal and as a few lines elsewhere."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

_LINES = 10


@contextmanager
def progress(
    unit: str, below: Callable[[], RenderableType] | None = None
) -> Iterator[Callable[[int, int, str], None]]:
    """Yields show(done, total, status), which writes to standard error.

    On a terminal, what `below` gives is kept up to date under the bar while it runs.
    """
    console = Console(stderr=True, markup=False, highlight=False)
    if not console.is_terminal:
        shown = 0

        def print_line(done: int, total: int, status: str) -> None:
            nonlocal shown
            last, shown = shown, done * _LINES // max(total, 1)
            if shown > last:
                console.print(f"{unit} {done}/{total}  {status}", soft_wrap=True)

        yield print_line
        return

    class Display(Progress):
        def get_renderables(self) -> Iterator[RenderableType]:
            yield from super().get_renderables()
            if below and not self.finished:
                yield below()

    status_column = TextColumn("{task.description}", markup=False)
    columns = TextColumn(unit), MofNCompleteColumn(), BarColumn(), TimeRemainingColumn()
    with Display(*columns, status_column, console=console) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total, status: bar.update(
            task, completed=done, total=total, description=status
        )
