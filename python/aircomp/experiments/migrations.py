"""Making the settings that an earlier version saved mean what they meant then."""

from contextlib import suppress
from typing import Any

from ..learning.settings import LearningSettings
from ..learning.storage.formats import FIRST_VERSION


def migrated(settings: dict[str, Any]) -> dict[str, Any]:
    if settings.get("version") != FIRST_VERSION or not settings.get("data"):
        return settings
    from ..learning.sources.tables import open_text
    from ..learning.sources.text_dataset import worded_features

    # The data may be no text table, or be missing; reading it later says what is wrong.
    with suppress(ValueError), open_text(settings["data"]) as file:
        ignored = LearningSettings(ignore=settings.get("ignore", ())).ignore
        columns = [*ignored, *worded_features(file, settings.get("target"))]
        return settings | {"ignore": list(dict.fromkeys(columns))}
    return settings
