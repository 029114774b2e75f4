"""Settings as a step or a parser sees them: only those that it declares."""

import re
from collections.abc import Collection
from typing import Any, cast

from ftc_assets.settings import Settings

_NEUTRAL = ("home", "sample", "workspace", "aws_", "lookups_per_run")
"""The beginnings of the names of settings that say where and how fast work is done, and not what comes of it."""


class UndeclaredError(TypeError):
    """Code used something that its declaration leaves out, so a change to it would go unnoticed."""


class _DeclaredSettings:
    def __init__(self, settings: Settings, names: Collection[str], user: str) -> None:
        self._settings, self._names, self._user = settings, names, user

    def __getattr__(self, name: str) -> Any:
        if name in Settings.model_fields and name not in self._names and not name.startswith(_NEUTRAL):
            raise UndeclaredError(f"{self._user} uses the setting {name}, which is not in its `settings`")
        return getattr(self._settings, name)


def only_declared(settings: Settings, names: Collection[str], user: str) -> Settings:
    return cast(Settings, _DeclaredSettings(settings, names, user))


def require_names(*names: str) -> None:
    """Names are typed in commands, and become Dagster's keys and the store's folders."""
    if odd := [name for name in names if not re.fullmatch(r"[a-z][a-z0-9_]*", name)]:
        raise ValueError(f"'{odd[0]}' must be a name of small letters, digits and underscores")


def require_settings(names: Collection[str], user: str) -> None:
    if unknown := set(names) - set(Settings.model_fields):
        raise ValueError(f"{user} declares settings that do not exist: {sorted(unknown)}")
