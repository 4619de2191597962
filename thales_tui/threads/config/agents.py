"""From an agent's definition, and a template's overrides of it, to an `Agent`."""

import re

from thales_tui.errors import UserError
from thales_tui.threads.config.document import Node, near, shown
from thales_tui.threads.config.files import TooLarge
from thales_tui.threads.config.profiles import Profiles
from thales_tui.threads.config.prompts import Prompts, setting
from thales_tui.threads.pipeline import ACTIVE, TOOLS, VARIABLES, Agent, Stage

MAX_STAGES = 50
MAX_AGENTS = 2_000  # an override makes one more
MAX_PROMPT_CHARACTERS = 50_000_000
_OVERRIDABLE = (
    "promptTemplate", "directive", "systemPrompt", "persistSession", "claudeAgent", "outputStyle",
    "tools", "pluginDirs",
)  # fmt: skip
_KEYS = ("name", "description", "profile", "stages", "entryStage", *_OVERRIDABLE)
_TOOL_NAMES = {tool.lower(): tool for tool in TOOLS} | {"task": "Agent", "multiedit": "Edit"}
_VARIABLE = re.compile(r"\{\{(?:#if )?( ?\w{1,40} ?)\}\}")
_ALWAYS_OFFERED = ("thread_abort", "thread_split", "thread_wait")


def slot(written: str) -> str:
    return "main" if written == ACTIVE else written


class Agents:
    def __init__(self, definitions: dict[str, Node | UserError], prompts: Prompts, profiles: Profiles) -> None:
        self.profiles = profiles
        self._definitions, self._prompts = definitions, prompts
        self._built: dict[str, tuple[Agent, list[str]] | UserError] = {}
        self._count = self._characters = 0

    def named(self, name: str, warnings: list[str]) -> Agent:
        if name not in self._built:
            notes: list[str] = []
            try:
                self._built[name] = self._build(name, self._definition(name), notes), notes
            except UserError as error:
                self._built[name] = error
        if isinstance(built := self._built[name], UserError):
            raise UserError(str(built))
        warnings += built[1]
        return built[0]

    def referred_to(self, reference: Node, warnings: list[str]) -> Agent:
        """`reference` is a name, or an object with `ref` and overrides."""
        overrides: dict[str, Node] = {}
        if isinstance(reference.value, dict):
            warnings += reference.unknown_keys(("ref", *_OVERRIDABLE))
            overrides = {key: reference[key] for key in _OVERRIDABLE if reference[key].given}
            reference = reference["ref"]
        name = slot(reference.required_text())
        if name not in self._definitions:
            raise reference.error(f"the agent {shown(name)} is not defined.{near(name, self._definitions)}")
        try:
            if overrides:
                return self._build(name, self._definition(name).having(overrides), warnings)
            return self.named(name, warnings)
        except UserError as error:
            raise reference.error(f"the agent {shown(name)} has an error. {error}") from None

    def _definition(self, name: str) -> Node:
        if isinstance(definition := self._definitions[name], UserError):
            raise UserError(str(definition))
        return definition

    def _build(self, name: str, node: Node, warnings: list[str]) -> Agent:
        self._count += 1
        if self._count > MAX_AGENTS or self._characters > MAX_PROMPT_CHARACTERS:
            raise TooLarge(f"it makes over {MAX_AGENTS:,} agents or {MAX_PROMPT_CHARACTERS:,} characters of prompts")
        warnings += node.unknown_keys(_KEYS)
        if ":" in name:
            raise node.error(f"the name {shown(name)} has a colon, which in a transition starts the stage. Rename it.")
        prompts = self._prompts
        head, persona = prompts.claude_file(node["claudeAgent"], "agents", warnings)
        _, style = prompts.claude_file(node["outputStyle"], "output-styles", warnings)
        parts = (prompts.text(node["systemPrompt"]), persona, style)
        system = "\n\n".join(part.strip() for part in parts if part.strip())
        self._characters += len(system)
        stages = self._stages(node, warnings)
        if (entry := node["entryStage"].text()) and entry not in stages:
            warnings.append(node["entryStage"].says(f"there is no stage {shown(entry)}, so the first is used."))
        return Agent(
            name=name,
            description=node["description"].text(),
            profile=node["profile"].text(),
            models=self.profiles.models_for(node["profile"].text(), warnings),
            persists=node["persistSession"].flag(),
            directive=prompts.text(node["directive"]),
            system=system,
            stages=stages,
            entry_stage=entry if entry in stages else "",
            tools=_tools(node["tools"], setting(head, "tools"), warnings),
            skills=prompts.skills(node["pluginDirs"], warnings),
        )

    def _stages(self, agent: Node, warnings: list[str]) -> dict[str, Stage]:
        stages = agent["stages"].members()
        if not stages:
            return {"": self._stage(agent, warnings)}
        if len(stages) > MAX_STAGES:
            raise agent["stages"].error(f"an agent may have at most {MAX_STAGES} stages.")
        if agent["promptTemplate"].given:
            warnings.append(agent["promptTemplate"].says("promptTemplate has no effect on an agent with stages."))
        for stage in stages.values():
            warnings += stage.unknown_keys(("promptTemplate", "continuesSession", "description"))
        return {name: self._stage(stage, warnings) for name, stage in stages.items()}

    def _stage(self, node: Node, warnings: list[str]) -> Stage:
        prompt = self._prompts.text(node["promptTemplate"])
        for written in list(dict.fromkeys(_VARIABLE.findall(prompt)))[:20]:
            if written not in VARIABLES:
                effect = "is not filled in" if " " in written else "is always empty"
                cause = f"{{{{{written}}}}} {effect}.{near(written, VARIABLES)}"
                warnings.append(node["promptTemplate"].says(cause))
        return Stage(prompt=prompt or Stage().prompt, continues_session=node["continuesSession"].flag())


def _tools(field: Node, of_agent_file: str, warnings: list[str]) -> list[str]:
    if isinstance(field.value, list):
        written = ",".join(item.text() for item in field.items())
    else:
        written = field.text(of_agent_file or "default")
    # Bash(git log:*) stays whole, and so unmapped: plain Bash would allow more than was meant.
    names = dict.fromkeys(re.findall(r"\w[\w*.:-]*+(?:\([^)]*+\)?)?", written))
    if "default" in names:
        return list(TOOLS)
    unmapped = [name for name in names if name.lower() not in _TOOL_NAMES and not name.endswith(_ALWAYS_OFFERED)]
    warnings += [f"The tool {shown(name)} has no counterpart here, and is left out." for name in unmapped[:50]]
    return list(dict.fromkeys(_TOOL_NAMES[name.lower()] for name in names if name.lower() in _TOOL_NAMES))
