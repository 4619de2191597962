"""Checking that a run could start here, with a model's help only if asked."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from thales_tui.agents import credentials, models
from thales_tui.agents.call import Halt
from thales_tui.agents.failures import Failed, StaleThinking, TooLong, Transient
from thales_tui.catalog.launch import Options
from thales_tui.config import Settings
from thales_tui.config_files import PROJECT_FILE, user_file
from thales_tui.errors import UserError
from thales_tui.runs.folder import HOMES
from thales_tui.text import plural
from thales_tui.tools.sandbox import sandbox_problem


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "problem"]
    topic: str
    text: str


def examine(project: Path, options: Options, live: bool = False) -> Iterator[Finding]:
    try:
        settings = options.settings(project)
    except UserError as error:
        settings, live = Settings(), False  # the defaults may name a server that the user never meant
        yield Finding("problem", "settings", str(error))
    else:
        files = (project / PROJECT_FILE, user_file())
        yield Finding("ok", "settings", ", ".join(f"{file}{'' if file.exists() else ' (absent)'}" for file in files))
    yield _key(settings)
    for name in sorted({settings.model, *map(settings.model_for, settings.roles)}):
        yield _model(name, settings)
    for name, meant in settings.unknown_roles().items():
        hint = f" Did you mean {meant}?" * bool(meant)
        yield Finding(
            "note", "roles", f"{name} is not a role, so it applies only to a thread's agent of that name.{hint}"
        )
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
    if live:
        yield from asyncio.run(_try_model(settings))


async def _try_model(settings: Settings) -> list[Finding]:
    from thales_tui.agents.client import Client
    from thales_tui.agents.service import Unusable
    from thales_tui.agents.trial import Trial

    model = models.describe(settings.model, settings.context_window, settings.price_of(settings.model))
    try:
        client = Client(settings.base_url, settings.api_keys, settings.silence_limit)
    except Halt as error:
        return [Finding("problem", "live", str(error))]
    trial, findings = Trial(client, model, settings.effort, settings.web), []
    try:
        async for topic, passed, seen in trial.checks():
            findings.append(Finding("ok" if passed else "note", topic, seen))
    except (Halt, Failed, Transient, TooLong, StaleThinking, Unusable) as error:
        findings.append(Finding("problem", "live", str(error)))
    finally:
        await client.close()
    tokens = sum(charge.prompt + charge.output for charge in trial.charges)
    cost = f"${sum(charge.usd or 0 for charge in trial.charges):.4f}" if model.rates else "an unknown price"
    return [
        *findings,
        Finding("ok", "cost", f"{cost} for {plural(len(trial.charges), 'request')} and {tokens:,} tokens"),
    ]


def _key(settings: Settings) -> Finding:
    if settings.base_url in settings.api_keys:
        return Finding("ok", "key", f"from [api_keys], for {settings.base_url}")
    if not credentials.is_default_server(settings.base_url):
        return Finding("ok", "key", f"none is sent to {settings.base_url}; add one under [api_keys] if it needs one")
    source = credentials.credential_source()
    return (
        Finding("ok", "key", f"from {source} (doctor --live tries it)")
        if source
        else Finding("problem", "key", credentials.NO_KEY)
    )


def _model(name: str, settings: Settings) -> Finding:
    model = models.describe(name, settings.context_window, settings.price_of(name))
    if model.rates is None:
        return Finding("note", "model", f"{name} has no known price, so runs stop at {settings.token_cap:,} tokens")
    price = f"${model.rates.input * 1e6:g} in, ${model.rates.output * 1e6:g} out a million tokens"
    return Finding("ok", "model", f"{name}: {price}; a window of {model.window:,}")
