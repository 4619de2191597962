"""Reading the settings files. Apart from `config`, whose validation is too slow to load before a first frame."""

import os
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from thales_tui.errors import UserError
from thales_tui.paths import config_folder

MAX_FILE_BYTES = 1_000_000
PROJECT_FILE = Path(".thales/config.toml")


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
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise UserError(f"{path} cannot be read as TOML: {error}. Correct or remove it.") from None
    settings = {key.lower().replace("-", "_"): value for key, value in table.items()}
    if len(settings) < len(table):
        raise UserError(f"{path} gives one setting twice, spelt two ways. Keep one.")
    return settings
