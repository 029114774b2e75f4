"""How commands are listed, and those that subjects declare."""

from functools import cached_property
from typing import Any

import typer
from typer.core import TyperGroup

from ftc_assets.cli.common import explained, fail
from ftc_assets.errors import FtcError


class WithWholeSummaries(TyperGroup):
    """Lists each command with the first line of its help, wrapped and not cut short."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for name in self.list_commands(ctx):
            if command := self.get_command(ctx, name):
                command.short_help = (command.help or "").partition("\n")[0]
        super().format_commands(ctx, formatter)


class WithSubjectsCommands(WithWholeSummaries):
    """Looks for them only when a name is not one of the built-in commands, or when all are listed."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(dict.fromkeys([*super().list_commands(ctx), *self._declared]))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        return super().get_command(ctx, cmd_name) or self._declared.get(cmd_name)

    @cached_property
    def _declared(self) -> dict[str, Any]:
        from ftc_assets.catalogue import declared

        app = typer.Typer(rich_markup_mode=None)
        try:
            for command in declared("commands", "COMMANDS"):
                app.command()(explained(command))
        except FtcError as error:
            fail(str(error))
        return dict(typer.main.get_group(app).commands)
