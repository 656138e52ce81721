"""`settings`: show and change an integration's settings."""

import json

import click

from ..errors import HooklineError
from ..integration import Integration
from ..settings import Setting, Settings, Values
from ..terminal import style


def settings(integration: Integration) -> click.Command:
    declared = integration.settings or Settings(integration.name)

    @click.command("settings")
    @click.argument("key", required=False)
    @click.argument("value", required=False)
    @click.option("--unset", is_flag=True, help="Return KEY to its default.")
    def command(key: str | None, value: str | None, unset: bool) -> None:
        """Show the settings, or set KEY to VALUE."""
        if unset and (key is None or value is not None):
            raise click.UsageError("--unset takes a KEY and no VALUE.")
        if key and (unset or value is not None):
            declared.save(key, value)
        elif key:
            declared.require(key)
        found = declared.load()
        for setting in declared.by_key.values():
            if key in (None, setting.key):
                _show(setting, found)
        if found.problems:
            raise HooklineError(" ".join(found.problems))

    return command


def _show(setting: Setting, found: Values) -> None:
    from ..redaction import redact

    value = found.values[setting.key]
    shown = "(set)" if setting.secret and value else redact(json.dumps(value, ensure_ascii=False))
    click.echo(f"{style(setting.key, bold=True)} = {shown}  ({found.sources[setting.key]})")
    variables = f" [{', '.join(setting.env)}]" if setting.env else ""
    click.echo(f"    {setting.help}{variables}")
