"""Click flags, made from the declarations of options and settings."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar

import click

from fetchwell.config.parameters import Parameter
from fetchwell.config.settings import SETTING_PARAMETERS, Settings

Command = TypeVar("Command", bound=Callable[..., Any])

_SHORT_FLAGS = {"follow_redirects": ["-L"]}
_METAVARS = {"integer": "N", "number": "SECONDS", "array": "ITEM", "string": "TEXT"}
_EVERYDAY_SETTINGS = (
    "allow_private",
    "allow",
    "deny",
    "timeout",
    "max_bytes",
    "user_agent",
    "proxy",
    "model",
)


def flags_for(
    parameters: Iterable[Parameter], shown: Iterable[str] | None = None
) -> Callable[[Command], Command]:
    """A flag that is not given comes as None. Values are checked later, as every interface's are."""

    def decorate(command: Command) -> Command:
        for parameter in reversed(list(parameters)):
            hidden = shown is not None and parameter.name not in shown
            names, attributes = _declaration(parameter)
            command = click.option(*names, hidden=hidden, **attributes)(command)
        return command

    return decorate


def setting_flags(*also_shown: str) -> Callable[[click.Command], click.Command]:
    """Every setting has a flag; help lists the everyday ones. It goes above the `command` decorator."""
    shown = (*_EVERYDAY_SETTINGS, *also_shown)
    config = click.option("--config", metavar="FILE", help="A TOML file of settings. Each is a flag too.")

    def decorate(command: click.Command) -> click.Command:
        command.params += [_setting_flag(name, name not in shown) for name in SETTING_PARAMETERS]
        return config(command)

    return decorate


@cache
def _setting_flag(name: str, hidden: bool) -> click.Option:
    """The commands share these, since making them for each would slow every start."""
    names, attributes = _declaration(SETTING_PARAMETERS[name])
    return click.Option(names, hidden=hidden, **attributes)


def output_flags(command: Command) -> Command:
    as_json = click.option("--json", "as_json", is_flag=True, help="Print the result object, one line each.")
    as_agent = click.option("--agent", "as_agent", is_flag=True, help="Print what the MCP tool returns.")
    return as_json(as_agent(command))


def take_settings(values: dict[str, Any]) -> Settings:
    """Removes the settings from a command's flags, which leaves its options."""
    taken = {name: values.pop(name) for name in ("config", *SETTING_PARAMETERS)}
    return Settings(**{name: value for name, value in taken.items() if value not in (None, ())})


def _declaration(parameter: Parameter) -> tuple[list[str], dict[str, Any]]:
    name = parameter.name.replace("_", "-")
    common: dict[str, Any] = {"help": parameter.help, "default": None}
    if parameter.kind == "boolean":
        negation = f"/--no-{name}" if parameter.name in SETTING_PARAMETERS else ""
        return [*_SHORT_FLAGS.get(parameter.name, []), f"--{name}{negation}"], common | {"is_flag": True}
    metavar = "|".join(parameter.choices) or _METAVARS[parameter.kind]
    if parameter.choices:
        common["shell_complete"] = lambda _context, _flag, typed: [
            choice for choice in parameter.choices if choice.startswith(typed)
        ]
    if parameter.kind == "array":
        common |= {"multiple": True, "callback": lambda _context, _flag, given: ",".join(given) or None}
    return [f"--{name}"], common | {"metavar": metavar}
