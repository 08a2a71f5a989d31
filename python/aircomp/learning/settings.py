"""The settings of a learning run. Light to import, because the command line is built from it."""

from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field, ValidationInfo, field_validator
from pydantic_core import PydanticCustomError

from ..runtime.own_code import BUILT_IN_PYTHON, names_code, short_name
from ..settings.declaration import Settings, as_choice

TASK_NAMES = ("digits", "softmax", "lasso", "elastic-net", "svm", "lad", "mnist")
SHARING = ("samples", "partition", "concentration", "batch")
"""The settings that decide which rows a device uses."""
READING = ("separator", "decimal", "header_line", "first_line", "last_line", "encoding", "sheet")
TABLE = ("target", "ignore", "categories", "device_column", *READING)
"""The settings that say what a table's columns are for, and how its file is read."""
_MARKS = {"comma": ",", "point": ".", "semicolon": ";", "space": " ", "tab": "\t", "\\t": "\t"}
Partition = Literal["equal", "label", "dirichlet"]
Update = Literal["sign", "soft", "subgradient"]
StepRule = Literal[
    "constant", "inverse-sqrt", "inverse", "slow-inverse", "normalised", "strongly-convex"
]
Averaging = Literal["none", "step-weighted", "k-weighted", "tail"]
Precision = Literal["float32", "bfloat16"]


class LearningSettings(Settings):
    """What to learn, from which data, with which steps. `None` leaves a choice to the task."""

    model_config = ConfigDict(allow_inf_nan=False)

    task: str = Field(
        default="digits",
        description=f"Model and loss to train: {', '.join(TASK_NAMES)}, or FILE.py:FUNCTION.",
    )
    devices: int = Field(default=10, ge=1, le=100_000, description="Number of edge devices.")
    seed: int = Field(default=1, ge=0, lt=2**63, description="Seed of every random draw.")
    rounds: int = Field(default=200, ge=1, le=10**9, description="Number of training rounds.")

    data: Path | None = Field(
        default=None,
        description="Table (CSV, .xlsx, Parquet, .npy, .npz, .mat) or a folder of IDX files.",
    )
    target: str | None = Field(
        default=None, description="Column to predict: its name, or its number from 1."
    )
    ignore: tuple[str, ...] = Field(default=(), description="Columns that are no features.")
    categories: tuple[str, ...] = Field(
        default=(), description="Columns to make one-hot, whatever they look like."
    )
    device_column: str | None = Field(
        default=None, description="Column that names each row's device."
    )
    separator: str | None = Field(
        default=None, description="Between a table's cells: comma, tab, space or a character."
    )
    decimal: str | None = Field(default=None, description="A table's decimal mark: point or comma.")
    header_line: int | None = Field(
        default=None, ge=0, le=10**9, description="Line with the columns' names, or 0 for none."
    )
    first_line: int | None = Field(
        default=None, ge=1, le=10**9, description="Line on which the table's data starts."
    )
    last_line: int | None = Field(
        default=None, ge=1, le=10**9, description="Line on which the table ends."
    )
    encoding: str | None = Field(default=None, description="Of a text table (default: UTF-8).")
    sheet: str | None = Field(
        default=None, description="A workbook's sheet, or the variable that holds the table."
    )
    samples: int | None = Field(default=None, ge=1, description="Most training rows to use.")
    partition: Partition = Field(default="equal", description="How devices share the rows.")
    concentration: float = Field(
        default=0.5, ge=1e-3, le=1e6, description="Dirichlet concentration; lower is more skewed."
    )
    batch: int | None = Field(
        default=None, ge=1, description="Rows a device uses a round (default: all; mnist: 32)."
    )

    l1: float | None = Field(default=None, ge=0, le=1e6, description="Weight of the L1 penalty.")
    l2: float | None = Field(default=None, ge=0, le=1e6, description="Weight of the L2 penalty.")
    huber: float = Field(
        default=0.0, ge=0, le=1e6, description="Huber smoothing width of non-smooth terms."
    )

    update: Update | None = Field(
        default=None, description="Step along the majority, along soft votes, or along the mean."
    )
    step: float | None = Field(default=None, gt=0, description="Step size in the first round.")
    step_rule: StepRule | None = Field(default=None, description="How the step size changes.")
    whiten: bool | None = Field(
        default=None,
        description="Train a linear task on whitened features (default: unless a step is given).",
    )
    momentum: float = Field(
        default=0.0, ge=0, lt=1, description="Share of its last direction that the server keeps."
    )
    fraction: float = Field(
        default=1.0, gt=0, le=1, description="Share of the coordinates sent in a round."
    )
    local_steps: int = Field(
        default=1, ge=1, le=10_000, description="Gradients that a device takes in a round."
    )
    local_step: float | None = Field(
        default=None, gt=0, description="Step size between those gradients."
    )
    radius: float | None = Field(
        default=None, gt=0, description="Radius of the ball that the model is projected onto."
    )
    averaging: Averaging | None = Field(
        default=None, description="Which average of the iterates is reported."
    )
    evaluate_every: int | None = Field(
        default=None, ge=1, description="Rounds between evaluations (default: 1; mnist: 10)."
    )

    torch_device: str = Field(default="cpu", description="PyTorch device of a neural task.")
    precision: Precision = Field(default="float32", description="Arithmetic of a neural task.")

    @property
    def task_label(self) -> str:
        """The task as one word, fit to name a folder."""
        return short_name(self.task)

    @property
    def table(self) -> dict[str, Any]:
        """The settings that `read_table` takes."""
        return {name: getattr(self, name) for name in TABLE}

    @property
    def whitens(self) -> bool:
        """Left open, it is on, unless a step or radius is given that is meant for the weights."""
        if self.whiten is not None:
            return self.whiten
        given = self.step or self.local_step or self.radius or self.step_rule == "strongly-convex"
        return not given and self.task != "digits"

    @field_validator("task")
    @classmethod
    def _known_task(cls, task: str) -> str:
        if names_code(task):
            return task.strip()
        if as_choice(task) not in (*TASK_NAMES, BUILT_IN_PYTHON):
            message = f"must be one of {', '.join(TASK_NAMES)}, or FILE.py:FUNCTION"
            raise PydanticCustomError("task", message)
        return str(as_choice(task))

    @field_validator(
        "partition", "update", "step_rule", "averaging", "torch_device", "precision",
        mode="before",
    )  # fmt: skip
    @classmethod
    def _however_spelt(cls, choice: Any) -> Any:
        return as_choice(choice)

    @field_validator("separator", "decimal")
    @classmethod
    def _mark_by_name(cls, typed: str | None, info: ValidationInfo) -> str | None:
        mark = typed and _MARKS.get(typed.strip().lower(), typed)
        if info.field_name == "decimal" and mark not in (None, ".", ","):
            raise PydanticCustomError("mark", "must be point or comma")
        if mark is not None and not (len(mark) == 1 and mark.isascii() and mark not in '"\r\n'):
            raise PydanticCustomError("mark", "must be comma, semicolon, tab, space or a character")
        return mark

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "".encode(encoding or "utf-8")
        except LookupError:
            raise PydanticCustomError("encoding", "must be one such as utf-8 or cp1252") from None
        return encoding

    @field_validator("target", "device_column", "sheet", mode="before")
    @classmethod
    def _column_number_as_text(cls, column: Any) -> Any:
        return str(column) if type(column) is int else column

    @field_validator("ignore", "categories", mode="before")
    @classmethod
    def _columns_as_list(cls, columns: Any) -> Any:
        if isinstance(columns, str):
            return [column.strip() for column in columns.split(",") if column.strip()]
        listed = [columns] if type(columns) is int else columns or ()
        return [cls._column_number_as_text(column) for column in listed]
