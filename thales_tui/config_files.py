"""Reading the settings files. Apart from `config`, whose validation is too slow to load before a first frame."""

import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from thales_tui.errors import UserError
from thales_tui.paths import config_folder

MAX_FILE_BYTES = 100_000
MAX_DOTS = 100  # in a line: the parser's memory grows with the square of a dotted key's length
PROJECT_FILE = Path(".thales/config.toml")
# The tables whose keys are ours, and so may be in any case and have dashes. The rest hold the user's own names.
_OUR_TABLES = re.compile(r"(sandbox|roles|(roles|mcp|prices)\0[^\0]*)?")


def user_file() -> Path:
    return config_folder() / "config.toml"


def theme_name(project: Path) -> str:
    """The `theme` setting, or "". What is wrong with a file is reported when all of it is loaded."""
    names = [os.environ.get("THALES_THEME")]
    for path in (project / PROJECT_FILE, user_file()):
        with suppress(UserError):
            names.append(read_table(path).get("theme"))
    return next((name for name in names if name and isinstance(name, str)), "")


def read_table(path: Path) -> dict[str, Any]:
    try:
        if path.exists() and not path.is_file():  # reading a pipe or a device would never end
            raise UserError(f"{path} is not a plain file. Remove it.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path} is over {MAX_FILE_BYTES:,} bytes, too large for a settings file.")
        text = path.read_text("utf-8-sig")
        if any(line.count(".") > MAX_DOTS for line in text.split("\n")):
            raise UserError(f"{path} has a line with over {MAX_DOTS} dots in it. Split that line.")
        return _respelt(tomllib.loads(text), path)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise UserError(f"{path} is nested too deeply for a settings file. Correct or remove it.") from None
    except (OSError, ValueError) as error:
        raise UserError(f"{path} cannot be read as TOML: {error}. Correct or remove it.") from None


def plain_key(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _respelt(table: dict[str, Any], path: Path, within: tuple[str, ...] = ()) -> dict[str, Any]:
    ours, respelt = _OUR_TABLES.fullmatch("\0".join(within)), {}
    for given, value in table.items():
        if (key := plain_key(given) if ours else given) in respelt:
            raise UserError(f"{path} gives {'.'.join((*within, key))} twice, spelt two ways. Keep one.")
        respelt[key] = _respelt(value, path, (*within, key)) if isinstance(value, dict) else value
    return respelt
