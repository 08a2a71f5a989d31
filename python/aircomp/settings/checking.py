"""Building settings, with an error of one line. A value may know its `place` in a file."""

import difflib
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from .ranges import range_in_words

Model = TypeVar("Model", bound=BaseModel)


def require_known(name: str, known: Collection[str], place: str = "") -> None:
    if name not in known:
        guess = difflib.get_close_matches(name, known, n=1)
        hint = f"; did you mean {guess[0]}?" if guess else ""
        raise ValueError(f"{place}there is no setting {name}{hint}")


def checked(model: type[Model], settings: Mapping[str, Any]) -> Model:
    """The settings, or a ValueError about the first that is wrong."""
    try:
        return model(**settings)
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:  # a choice, on which the other settings depend
            cause = str(first["ctx"]["error"])
            place = getattr(settings.get(cause.partition(" ")[0].rstrip(":")), "place", "")
            raise ValueError(cause if cause.startswith(place) else f"{place}{cause}") from None
        name, wrong = str(first["loc"][0]), first["input"]
        place = getattr(wrong, "place", getattr(settings.get(name), "place", ""))
        cause = first["msg"].replace("Input should", "must", 1)
        if first["type"].startswith(("greater_than", "less_than")):
            cause = f"must be {range_in_words(model.model_fields[name])}"
        if isinstance(wrong, list) and wrong and hasattr(wrong[0], "place"):
            place, cause = wrong[0].place, "it takes one value; `aircomp sweep` tries several"
        raise ValueError(f"{place}{name} can't be {wrong!r}: {cause}") from None
