"""Settings from a preset, a TOML file and options, each outranking the one before."""

import tomllib
from pathlib import Path
from typing import Any

from kgalign.errors import InputError
from kgalign.settings import Settings


def read_settings(config: Path | None, **options: Any) -> Settings:
    """`options` are `preset` and fields of `Settings`, with None for those that were not given."""
    given = {name: value for name, value in options.items() if value is not None}
    if config is None:
        return Settings.of(**given)
    chosen = _read(config) | given
    try:
        return Settings.of(**chosen)
    except InputError as error:
        error.add_note(f"(Settings were read from {config} and the options.)")
        raise


def _read(config: Path) -> dict[str, Any]:
    try:
        content = tomllib.loads(config.read_text("utf-8-sig"))
    except UnicodeError as error:
        raise InputError(f"{config} is not UTF-8 text, which TOML must be. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{config} is not valid TOML: {error}.") from error
    if tables := [name for name, value in content.items() if isinstance(value, dict)]:
        raise InputError(f"{config} has the table [{tables[0]}]. Settings are plain keys, under no heading.")
    return {name.replace("-", "_"): value for name, value in content.items()}
