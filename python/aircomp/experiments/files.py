"""Reading settings as people type them, with errors that name the setting and its line."""

import re
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import yaml

from ..link.settings import SUITED, SchemeSettings
from ..runtime.own_code import names_code
from ..schemes.catalogue import SCHEMES
from ..settings.checking import Model, checked, require_known
from ..settings.declaration import as_choice
from ..storage.formats import FORMAT
from .migrations import migrated

Linked = TypeVar("Linked", bound=SchemeSettings)

_HAVE_THE_CHOICE_NONE = ("averaging",)
_COLUMNS = ("target", "device_column", "ignore", "categories", "sheet")


def setting_name(typed: object) -> str:
    """`snr_db` for "SNR-dB", "--snr-db" or "snr db"."""
    return "_".join(str(typed).lower().replace("-", " ").split())


class _Typed(str):
    """Text that knows where in a file it stands."""

    place = ""


def setting_value(name: str, typed: Any) -> Any:
    """None for the ways to spell it; other text is left to the settings' types."""
    if not isinstance(typed, str):
        return typed
    # A whole-number setting would refuse 1.5e3.
    is_scientific = name not in _COLUMNS and re.fullmatch(r"\d+(\.\d+)?[eE]\+?0?\d", typed)
    if is_scientific and float(typed).is_integer():
        return str(int(float(typed)))
    spellings = ("null",) if name in _HAVE_THE_CHOICE_NONE else ("none", "null")
    return None if typed.strip().lower() in spellings else typed


def read_settings(path: Path, known: Collection[str]) -> dict[str, Any]:
    """The settings in a YAML file. A relative `data` path starts from the file's folder."""
    settings = migrated(_read_file(path, known))
    settings.pop("version", None)
    return settings


def read_experiment(
    path: Path, model: type[Linked], flags: Mapping[str, Any], complete: Callable[[Linked], Linked]
) -> dict[str, Any]:
    """The settings in a file, for the flags to be laid over.

    A run's own file holds what it took from its scheme, or from `complete`. For another scheme,
    that is left out, as it would pass for a choice. So is what only suited its channel.
    """
    settings = _read_file(path, model.model_fields)
    if flags.get("data"):
        settings["data"] = Path(flags["data"]).expanduser()
    settings = migrated(settings)
    was, now = str(settings.get("scheme")), as_choice(flags.get("scheme"))
    if settings.pop("version", None) is None or was not in SCHEMES:
        return settings
    saved = validated(model, settings)
    left_open = validated(model, {name: settings[name] for name in settings.keys() - SUITED})
    for name in SUITED:
        if getattr(saved, name) == getattr(left_open, name):
            settings.pop(name, None)
    if now in (None, was):
        return settings
    usual = complete(model(scheme=was, devices=saved.devices))
    chosen = {name for name in settings if getattr(saved, name) != getattr(usual, name)}
    return {name: settings[name] for name in chosen - {"update"}} | {"devices": saved.devices}


def _read_file(path: Path, known: Collection[str]) -> dict[str, Any]:
    try:
        document = yaml.compose(path.read_bytes(), yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {error}") from None
    is_empty = document is None or document.value == ""
    settings = {} if is_empty else read_mapping(document, {*known, "format", "version"}, path)
    if (found := settings.pop("format", str(FORMAT))) != str(FORMAT):
        raise ValueError(f"{path} has format {found}, and this version reads format {FORMAT}")
    if isinstance(settings.get("data"), str):
        settings["data"] = path.parent / Path(settings["data"]).expanduser()
    return settings


def read_mapping(
    node: yaml.Node, known: Collection[str], path: Path, depth: int = 0
) -> dict[str, Any]:
    if not isinstance(node, yaml.MappingNode) or depth > 1:
        raise ValueError(f"{path}, line {node.start_mark.line + 1}: expected `setting: value`")
    settings: dict[str, Any] = {}
    for key, value in node.value:
        name, place = setting_name(key.value), f"{path}, line {key.start_mark.line + 1}: "
        require_known(name, known, place)
        if name in settings:
            raise ValueError(f"{place}{name} is given twice")
        if value.value == "" and value.tag.endswith(":null"):
            raise ValueError(f"{place}{name} has no value; give one, or remove the line")
        settings[name] = _read_value(name, value, known, path, depth)
    return settings


def _read_value(name: str, node: yaml.Node, known: Collection[str], path: Path, depth: int) -> Any:
    """Scalars stay text, since YAML's own guesses read `010` as 8 and `no` as false."""
    if isinstance(node, yaml.MappingNode):
        return read_mapping(node, known, path, depth + 1)
    if isinstance(node, yaml.SequenceNode):
        if not all(isinstance(item, yaml.ScalarNode) for item in node.value):
            raise ValueError(f"{path}, line {node.start_mark.line + 1}: expected a plain list")
        return [_read_value(name, item, known, path, depth) for item in node.value]
    typed = _Typed(node.value)
    typed.place = f"{path}, line {node.start_mark.line + 1}: "
    return None if node.tag.endswith(":null") else setting_value(name, typed)


def validated(model: type[Model], settings: Mapping[str, Any]) -> Model:
    """As `checked`, for settings that may come from a file."""
    # Building them runs the scheme's code, to learn its defaults.
    if isinstance(scheme := settings.get("scheme"), _Typed) and names_code(scheme):
        raise ValueError(
            f"{scheme.place}that scheme runs code, which a file alone may not do;"
            f" if you trust it, add --scheme {shlex.quote(scheme)}"
        )
    return checked(model, settings)


@contextmanager
def with_places(settings: Mapping[str, Any]) -> Iterator[None]:
    """An error in the block that starts with the name of a setting from a file gets its line."""
    try:
        yield
    except ValueError as error:
        if place := getattr(settings.get(str(error).partition(" ")[0]), "place", ""):
            raise ValueError(f"{place}{error}") from None
        raise
