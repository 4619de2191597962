"""Where things are kept outside a run. Nothing here creates a folder."""

from pathlib import Path

import platformdirs

_APP = "thales-tui"


def config_folder() -> Path:
    return platformdirs.user_config_path(_APP)


def state_folder() -> Path:
    return platformdirs.user_state_path(_APP)


def cache_folder() -> Path:
    return platformdirs.user_cache_path(_APP)
