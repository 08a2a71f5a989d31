"""Tasks that the user's own code builds."""

import inspect
import sys
from collections.abc import Callable
from functools import partial

from ..runtime.own_code import own_code
from .settings import LearningSettings
from .task import Task
from .unused import refuse_unread

MakeTask = Callable[[LearningSettings], Task]


def build_task(make: MakeTask, settings: LearningSettings) -> Task:
    """Call the user's function. The weights that PyTorch draws in it follow from `seed`."""
    if not _takes_settings(make):
        raise ValueError(
            "`task` must be a function of the settings that returns a task; wrap a module in"
            " aircomp.NeuralTask, and a gradient in aircomp.GradientTask"
        )
    return refuse_unread(partial(_seeded_and_checked, make), settings)


def _seeded_and_checked(make: MakeTask, settings: LearningSettings) -> Task:
    if "torch" not in sys.modules:
        task = make(settings)
    if "torch" in sys.modules:  # also if that call imported it, and so drew without the seed
        from .neural.seeding import seeded

        with seeded(settings.seed):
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


def _takes_settings(make: MakeTask) -> bool:
    try:
        inspect.signature(make).bind(None)
    except TypeError:
        return False
    return not hasattr(make, "parameters")  # a module takes anything


def load_task(settings: LearningSettings) -> Task:
    """Run the file that `task` names, and build the task with its function."""
    with own_code("task", settings.task) as (name, make):
        if not callable(make):
            raise ValueError(f"it has no function {name}")
        return build_task(make, settings)
