"""profiles.json: which models a profile's name stands for."""

import re
from dataclasses import dataclass, field

from thales_tui.threads.config.document import Node, near, shown
from thales_tui.threads.pipeline import ACTIVE

_NO_EFFECT = ("extraEnv", "extraOption")
_KEYS = ("model", "backend", "mode", "provider", "claudeBackend", "fallback", *_NO_EFFECT)
_FULL_ID = re.compile(r"[\w./:-]*claude-[a-z-]*\d[\w.:@-]*", re.ASCII)


@dataclass
class Profiles:
    models: dict[str, list[str]] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)  # the warnings of each; "" has the file's

    def models_for(self, name: str, warnings: list[str]) -> list[str]:
        if name and name != ACTIVE and name not in self.models:
            hint = near(name, self.models)
            warnings.append(f"The profile {shown(name)} is not defined, so the default model is used.{hint}")
        elif name:
            warnings += self.notes.get(name, [])
        return self.models.get(name, [])


def read_profiles(root: Node) -> Profiles:
    profiles = Profiles(notes={"": root.unknown_keys(("defaultProfile", "profiles"))})
    for name, profile in root["profiles"].members().items():
        notes = profiles.notes.setdefault(name, [])
        first = _model(profile, f"the profile {shown(name)} uses the default model", notes)
        rest = [_model(entry, "this fallback is left out", notes) for entry in profile["fallback"].items()]
        profiles.models[name] = [model for model in dict.fromkeys([first, *rest]) if model] if first else []
    if default := root["defaultProfile"].text():
        notes = profiles.notes[ACTIVE] = []
        profiles.models[ACTIVE] = profiles.models_for(default, notes)
    return profiles


def _model(entry: Node, otherwise: str, notes: list[str]) -> str:
    notes += entry.unknown_keys(_KEYS)
    notes += [
        entry[key].says(f"{key} is for Cortex's own backends, and is ignored.")
        for key in _NO_EFFECT
        if entry[key].value
    ]
    model = entry["model"].required_text().removesuffix("[1m]")  # Claude Code's mark for a long context
    if (backend := entry["backend"].text("claude")) != "claude":
        notes.append(entry["backend"].says(f"the backend {shown(backend)} is not supported, so {otherwise}."))
    elif len(model) > 200 or not _FULL_ID.fullmatch(model):
        notes.append(entry["model"].says(f"{shown(model)} is not the full id of a Claude model, so {otherwise}."))
    else:
        return model
    return ""
