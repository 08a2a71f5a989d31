"""The settings of a training run over a link. Light to import."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from ..learning.settings import LearningSettings
from ..link.settings import LinkSettings
from ..settings.declaration import in_any_case


class Experiment(LinkSettings, LearningSettings):
    """What `aircomp train` takes, from flags, a file or Python."""

    engine: Annotated[Literal["link", "blocks"], BeforeValidator(in_any_case)] = Field(
        default="link", description="The fast link, or the streaming blocks in a flowgraph."
    )
