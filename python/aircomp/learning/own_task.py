"""Tasks that the user's own code builds."""

import sys
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from .settings import LearningSettings
from .task import Task

MakeTask = Callable[[LearningSettings], Task]


def build_task(make: MakeTask, settings: LearningSettings) -> Task:
    """Call the user's function. The weights that PyTorch draws in it follow from `seed`."""
    seeding: AbstractContextManager[None] = nullcontext()
    if "torch" in sys.modules:
        from .neural.seeding import seeded

        seeding = seeded(settings.seed)
    with seeding:
        task = make(settings)
    if not isinstance(task, Task):
        raise ValueError(
            "the function must return a task, such as aircomp.NeuralTask(...) or"
            f" aircomp.GradientTask(...), not {type(task).__name__}"
        )
    if task.devices != settings.devices:
        raise ValueError(
            f"the task has {task.devices} devices, but `devices` is {settings.devices}"
        )
    return task


def load_task(settings: LearningSettings) -> Task:
    """Run the file that `task` names, and build the task with its function."""
    file, _, name = settings.task.rpartition(":")
    path = Path(file).expanduser().resolve()
    if not path.is_file():
        raise ValueError(f"task: there is no file {path}")
    try:
        make = getattr(_run_file(path, path.stat().st_mtime_ns), name, None)
        if not callable(make):
            raise ValueError(f"it has no function {name}")
        return build_task(make, settings)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        kind = "" if type(error) is ValueError else f"{type(error).__name__}: "
        raise ValueError(f"{file}{''.join(lines[-1:])}: {kind}{error}") from error


@cache
def _run_file(path: Path, modified_ns: int) -> ModuleType:
    """Once, like an import, so that both ends of a flowgraph see the same objects."""
    spec = spec_from_file_location(f"aircomp_task_{path.stem}", path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    sys.path.append(str(path.parent))  # so that it can import its neighbours, as a script does
    spec.loader.exec_module(module)
    return module
