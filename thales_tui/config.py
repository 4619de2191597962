"""Settings: flags, then THALES_* variables, then the project's file, then the user's."""

import difflib
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsError

from thales_tui import trust
from thales_tui.config_files import PROJECT_FILE, plain_key, read_table, user_file
from thales_tui.errors import UserError


def _server_address(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give a whole address, such as http://localhost:11434")
    if parts.username or parts.password or parts.query:
        raise ValueError("a run stores its address, so put the key under [api_keys], not in the address")
    return parts._replace(netloc=parts.netloc.lower()).geturl().rstrip("/").removesuffix("/v1")


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, OSError):
        raise ValueError("give a zone such as Europe/Paris") from None
    return name


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _role(name: object) -> object:
    return plain_key(name) if isinstance(name, str) else name


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):  # it would pass for 0 or 1
        raise ValueError("give a number")
    return value


Address = Annotated[str, AfterValidator(_server_address)]
Effort = Annotated[Literal["low", "medium", "high", "xhigh", "max"], BeforeValidator(_lower)]
Name = Annotated[str, Field(min_length=1)]
Number = Annotated[float, BeforeValidator(_not_a_switch)]
Count = Annotated[int, BeforeValidator(_not_a_switch)]
Dollars = Annotated[Number, Field(ge=0, allow_inf_nan=False)]

ROLES = (
    *("intake", "prober", "challenger", "bridger", "reviver", "critic", "judge", "synthesizer"),
    *("deliverer", "follow_up", "author_a", "author_b"),
)


class Section(BaseModel, extra="forbid", frozen=True, defer_build=True):
    pass


class RoleSettings(Section):
    model: Name | None = None
    effort: Effort | None = None


class PriceSettings(Section):
    """US dollars a million tokens."""

    input: Dollars
    output: Dollars


class SandboxSettings(Section):
    enabled: bool = True
    network: bool = False
    paths: list[Name] = []  # ignored or outside paths that commands may read
    env: list[Name] = []  # variables that commands get from our own environment
    timeout: Annotated[Number, Field(gt=0)] = 300
    memory: Annotated[Number, Field(gt=0)] | None = None  # gigabytes for one command; else half the machine's

    def grants(self) -> list[str]:
        asked = {
            "run commands outside the sandbox, each with your approval": not self.enabled,
            "let commands use the network": self.network,
            f"let commands read {self.paths!r}": self.paths,
            f"give commands your variables {self.env!r}": self.env,
            f"let a command use {self.memory} GB of memory": self.memory,
        }
        return [words for words, wanted in asked.items() if wanted]


class McpSettings(Section):
    command: Name
    args: list[str] = []
    env: dict[str, SecretStr] = {}
    timeout: Annotated[Number, Field(gt=0)] = 120

    def grant(self) -> str:
        values = repr({name: value.get_secret_value() for name, value in self.env.items()})
        env = f" with {', '.join(self.env)} set (#{hashlib.sha256(values.encode()).hexdigest()[:16]})" * bool(self.env)
        return f"run the MCP server {[self.command, *self.args]!r}{env}"


class RunSettings(Section):
    """What a run remembers. These are journaled, so no secret belongs here."""

    model: Name = "claude-opus-5-6"
    effort: Effort | None = None
    roles: dict[Annotated[str, BeforeValidator(_role)], RoleSettings] = {}
    base_url: Address | None = None
    budget: Annotated[Dollars, Field(gt=0)] = 10
    token_cap: Annotated[Count, Field(gt=0)] = 5_000_000
    web: bool = True
    allow: list[Name] = []

    def model_for(self, role: str) -> str:
        return (own.model if (own := self.roles.get(plain_key(role))) else None) or self.model

    def effort_for(self, role: str) -> Effort | None:
        return (own.effort if (own := self.roles.get(plain_key(role))) else None) or self.effort

    def unknown_roles(self) -> dict[str, str]:
        """Those under [roles] that can only be a thread's agents, each with the role that it resembles, or ""."""
        unknown = (name for name in self.roles if name not in ROLES)
        return {name: "".join(difflib.get_close_matches(name, ROLES, n=1, cutoff=0.75)) for name in unknown}

    def grants(self) -> list[str]:
        """What in these settings needs the user's trust, in words."""
        grants = [f"send requests, with this project's text, to {self.base_url}"] if self.base_url else []
        grants += [f"run commands that begin {prefix!r} without asking" for prefix in self.allow]
        return grants + self.beyond(RunSettings())

    def beyond(self, usual: "RunSettings") -> list[str]:
        """The limits of `usual` that these settings lift, in words."""
        lifted = {
            "budget": self.budget > usual.budget and f"spend up to ${self.budget:g} a run",
            "token_cap": self.token_cap > usual.token_cap and f"use up to {self.token_cap:,} tokens a run",
            "web": self.web > usual.web and "let agents use the web",
        }
        return [words for name, words in lifted.items() if words and name in self.model_fields_set]


class Settings(RunSettings):
    api_keys: dict[Address, SecretStr] = {}
    prices: dict[str, PriceSettings] = {}
    context_window: Annotated[Count, Field(ge=2_000)] | None = None
    max_turns: Annotated[Count, Field(ge=3)] = 30
    retries: Annotated[Count, Field(ge=0)] = 6
    retry_delay: Annotated[Number, Field(ge=0)] = 2
    silence_limit: Annotated[Number, Field(gt=0)] = 300
    sandbox: SandboxSettings = SandboxSettings()
    mcp: dict[str, McpSettings] = {}
    notify: list[str] = []
    timezone: Annotated[str, AfterValidator(_zone)] | None = None
    theme: str = "thales-dark"
    keys: dict[str, str] = {}

    def price_of(self, model: str) -> PriceSettings | None:
        return next((price for name, price in self.prices.items() if name.lower() == model.lower()), None)

    def for_run(self) -> RunSettings:
        return RunSettings(**{name: getattr(self, name) for name in RunSettings.model_fields})

    def grants(self) -> list[str]:
        grants = [*super().grants(), *self.sandbox.grants(), *(server.grant() for server in self.mcp.values())]
        if self.notify:
            grants.append(f"run {self.notify!r} when a run needs you")
        if self.api_keys:
            grants.append(f"use its own key, and so its own account, at {', '.join(self.api_keys)}")
        if self.prices:
            grants.append(f"count spending at these prices: {self.prices!r}")
        return grants


class _Environment(Settings, BaseSettings, env_prefix="THALES_", env_nested_delimiter="__"):
    pass


def load_settings(project: Path | None, flags: Mapping[str, Any] | None = None, *, agreed: bool = False) -> Settings:
    """Merge the four sources. A flag that is None was not given; `agreed` trusts the project's file."""
    own_file, project_file = user_file(), (project or Path()) / PROJECT_FILE
    from_user, from_project = read_table(own_file), read_table(project_file) if project else {}
    asked = _checked(from_project, project_file)
    grants = dict.fromkeys(asked.grants() + asked.beyond(_checked(from_user, own_file)))
    # The same words can mean another program in another project, so trust does not carry over.
    trust.require(str(project_file), [f"{grant} (in {project})" for grant in grants], agreed=agreed)
    given = {name: value for name, value in (flags or {}).items() if value is not None}
    merged: dict[str, Any] = {}
    for source, values in (
        (own_file, from_user),
        (project_file, from_project),
        ("A THALES_* variable", _environment()),
        ("An option", given),
    ):
        _checked(values, source)
        merged = _merged(merged, values)
    return Settings(**merged)


def problems(error: ValidationError) -> list[str]:
    """Pydantic's findings, each as `where: what`, without the values, which may be secret."""
    return [
        f"{'.'.join(map(str, found['loc']))}: {found['msg'].removeprefix('Value error, ')}".removeprefix(": ")
        for found in error.errors()
    ]


def _environment() -> dict[str, Any]:
    try:
        return EnvSettingsSource(_Environment, env_ignore_empty=True)()
    except SettingsError as error:
        raise UserError(f"A THALES_* variable is not valid JSON ({error}). Correct or unset it.") from None


def _checked(values: Mapping[str, Any], source: object) -> Settings:
    for name in sorted(values.keys() - Settings.model_fields.keys()):
        near = difflib.get_close_matches(name, Settings.model_fields, n=1)
        hint = f"Did you mean {near[0]}?" if near else f"There are: {', '.join(Settings.model_fields)}."
        raise UserError(f"{source} has an unknown setting, {name}. {hint}")
    try:
        return Settings(**values)
    except ValidationError as error:
        raise UserError(f"{source} has a bad value. {'; '.join(problems(error))}.") from None


def _merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_tables else value
    return merged
