"""Which key goes where. The environment's key goes only where the environment would send it."""

import os
from pathlib import Path

ANTHROPIC = "https://api.anthropic.com"

NO_KEY = (
    "No API key is set. Create one at https://platform.claude.com (it is billed apart from any Claude "
    "subscription) and export it as ANTHROPIC_API_KEY, or name a local server with --base-url."
)


def is_default_server(base_url: str | None) -> bool:
    return base_url in (None, ANTHROPIC, os.environ.get("ANTHROPIC_BASE_URL", "").rstrip("/"))


def credential_source() -> str | None:
    """Where the SDK will probably find a credential, worked out without the cost of importing it."""
    for suffix in ("API_KEY", "AUTH_TOKEN", "PROFILE", "IDENTITY_TOKEN", "IDENTITY_TOKEN_FILE"):
        if os.environ.get(name := f"ANTHROPIC_{suffix}"):
            return name
    profiles = Path(os.environ.get("ANTHROPIC_CONFIG_DIR") or Path.home() / ".config/anthropic") / "configs"
    return f"a profile in {profiles}" if any(profiles.glob("*.json")) else None
