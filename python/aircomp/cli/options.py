"""Command-line flags, generated from the settings."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, get_args, get_origin

import click
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ..settings.declaration import is_setting


class SettingOption(click.Option):
    """A flag for one setting. Its value stays text, for the settings' own types to read."""

    def __init__(self, name: str, field: FieldInfo, section: str) -> None:
        flag = name.replace("_", "-")
        self.section = section
        is_list = get_origin(field.annotation) is tuple
        default = "" if field.default in (None, ()) else f"  [default: {_spell(field.default)}]"
        if field.annotation is bool:
            super().__init__(
                [f"--{flag}/--no-{flag}"], default=None, help=f"{field.description}{default}"
            )
        else:
            choices = _choices(field.annotation)
            listed = f" One of: {', '.join(choices)}." if len(choices) > 1 else ""
            metavar = "X,X,..." if is_list else "X"
            super().__init__(
                [f"--{flag}"], metavar=metavar, help=f"{field.description}{listed}{default}"
            )


class SettingsCommand(click.Command):
    """A command whose help lists the flags of settings under headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                sections.setdefault(getattr(parameter, "section", "Options"), []).append(record)
        for section, records in sections.items():
            with formatter.section(section):
                formatter.write_dl(records)


def with_settings(
    sections: Mapping[str, type[BaseModel]],
) -> Callable[[click.Command], click.Command]:
    """Give a command a flag for each setting, under the first heading that has it."""

    def add(command: click.Command) -> click.Command:
        for section, model in sections.items():
            taken = {parameter.name for parameter in command.params}
            fields = model.model_fields.items()
            command.params += [
                SettingOption(name, field, section)
                for name, field in fields
                if is_setting(field) and name not in taken
            ]
        return command

    return add


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in _choices(part)]


def _spell(default: Any) -> str:
    return f"{default:g}" if isinstance(default, float) else str(default).lower()
