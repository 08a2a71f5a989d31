"""The built-in tasks, by name."""

from .dataset import Dataset
from .linear.losses import Absolute, CrossEntropy, Hinge, Squared
from .linear.targets import Numbers, OneHot, Signs
from .linear.task import LinearTask, Problem
from .settings import LearningSettings
from .task import Task

_SOFTMAX = Problem(CrossEntropy, OneHot, step=8.0, step_rule="constant", sign_step=0.1, l2=1e-3)
_PROBLEMS = {
    "digits": _SOFTMAX,
    "softmax": _SOFTMAX,
    "lasso": Problem(Squared, Numbers, step=1.0, step_rule="constant", sign_step=0.05, l1=0.01),
    "elastic-net": Problem(
        Squared, Numbers, step=1.0, step_rule="constant", sign_step=0.05, l1=0.01, l2=0.1
    ),
    "svm": Problem(Hinge, Signs, step=8.0, step_rule="inverse-sqrt", sign_step=0.1, l2=0.01),
    "lad": Problem(Absolute, Numbers, step=4.0, step_rule="inverse-sqrt", sign_step=0.05),
}


def make_task(settings: LearningSettings) -> Task:
    """Load the data and share it among the devices. Raises ValueError for what cannot be run."""
    problem = _PROBLEMS[settings.task]
    return LinearTask(problem, _bundled(settings.task), settings)


def _bundled(task: str) -> Dataset:
    from sklearn import datasets

    if task in ("digits", "softmax"):
        bunch = datasets.load_digits()
    elif task == "svm":
        bunch = datasets.load_breast_cancer()
    else:
        bunch = datasets.load_diabetes(scaled=False)
    classes = tuple(map(str, bunch.get("target_names", ())))
    return Dataset(bunch.data, bunch.target, classes, tuple(map(str, bunch.feature_names)))
