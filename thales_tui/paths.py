"""Where things are kept outside a run. Nothing here creates a folder."""

from functools import cache
from pathlib import Path

import platformdirs

_APP = "thales-tui"


def config_folder() -> Path:
    return platformdirs.user_config_path(_APP)


def state_folder() -> Path:
    return platformdirs.user_state_path(_APP)


def cache_folder() -> Path:
    return platformdirs.user_cache_path(_APP)


@cache
def shipped(name: str) -> Path:
    """A folder that is inside the package once it is installed, and beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parent / name
