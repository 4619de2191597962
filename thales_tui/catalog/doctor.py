"""Checking that a run could start here, without calling a model."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from thales_tui.agents import credentials, models
from thales_tui.catalog.launch import Options
from thales_tui.config import Settings
from thales_tui.config_files import PROJECT_FILE, user_file
from thales_tui.errors import UserError
from thales_tui.runs.folder import HOMES
from thales_tui.tools.sandbox import sandbox_problem


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "problem"]
    topic: str
    text: str


def examine(project: Path, options: Options) -> Iterator[Finding]:
    try:
        settings = options.settings(project)
    except UserError as error:
        settings = Settings()
        yield Finding("problem", "settings", str(error))
    else:
        files = (project / PROJECT_FILE, user_file())
        yield Finding("ok", "settings", ", ".join(f"{file}{'' if file.exists() else ' (absent)'}" for file in files))
    yield _key(settings)
    for name in sorted({settings.model, *map(settings.model_for, settings.roles)}):
        yield _model(name, settings)
    home = project / HOMES["investigation"]
    nearest = next(folder for folder in (home, *home.parents) if folder.exists())
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        yield Finding("ok", "runs", f"kept in {home}")
    else:
        yield Finding("problem", "runs", f"{nearest} is not a folder that you can write to. Make it one.")
    git = shutil.which("git")
    yield Finding("ok" if git else "problem", "git", git or "Agents need it to read the project. Install git.")
    if problem := sandbox_problem(settings.sandbox):
        yield Finding("note", "sandbox", f"none, so each command needs your approval: {problem}")
    else:
        yield Finding("ok", "sandbox", "bubblewrap works")
    for name, server in settings.mcp.items():
        found = shutil.which(server.command)
        yield Finding("ok" if found else "problem", "mcp", f"{name}: {found or f'{server.command} is not on the PATH'}")


def _key(settings: Settings) -> Finding:
    if settings.base_url in settings.api_keys:
        return Finding("ok", "key", f"from [api_keys], for {settings.base_url}")
    if not credentials.is_default_server(settings.base_url):
        return Finding("ok", "key", f"none is sent to {settings.base_url}; add one under [api_keys] if it needs one")
    source = credentials.credential_source()
    return (
        Finding("ok", "key", f"from {source} (not tried)") if source else Finding("problem", "key", credentials.NO_KEY)
    )


def _model(name: str, settings: Settings) -> Finding:
    model = models.describe(name, settings.context_window, settings.prices.get(name))
    if model.rates is None:
        return Finding("note", "model", f"{name} has no known price, so runs stop at {settings.token_cap:,} tokens")
    price = f"${model.rates.input * 1e6:g} in, ${model.rates.output * 1e6:g} out a million tokens"
    return Finding("ok", "model", f"{name}: {price}; a window of {model.window:,}")
