"""The real data sets that ship inside scikit-learn."""

from typing import Any

from sklearn import datasets

from ..dataset import Dataset


def load_bundled(task: str) -> Dataset:
    """The data that a linear task runs on when the user gives none."""
    bunch: Any
    if task in ("digits", "softmax"):
        bunch = datasets.load_digits()
    elif task == "svm":
        bunch = datasets.load_breast_cancer()
    else:
        bunch = datasets.load_diabetes(scaled=False)
    classes = tuple(map(str, bunch.get("target_names", ())))
    return Dataset(bunch.data, bunch.target, classes, tuple(map(str, bunch.feature_names)))
