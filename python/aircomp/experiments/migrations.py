"""Making the settings that an earlier version saved mean what they meant then."""

from typing import Any

from ..learning.storage.migrations import table_as_then


def migrated(settings: dict[str, Any]) -> dict[str, Any]:
    return settings | table_as_then(settings.get("data"), settings, settings.get("version"))
