"""Shells: templates with placeholders, which a short binding fills in."""

import re
from dataclasses import replace

from thales_tui.errors import UserError
from thales_tui.threads.config.agents import Agents
from thales_tui.threads.config.document import Node, near, shown

_PLACEHOLDER = re.compile(r"(?<![${])\{(\w++)(?:\.(\w++))?\}")  # ${HOME} and {{input}} are not ours
_FILLED = ("agents", "transitions", "entryAgent", "entryStage", "hooks")
_SETTABLE = ("name", "description", "maxTotalSteps", "maxTotalCostUsd", "hooks", "disableHooks")
_MAX_VALUE = 200  # characters
MAX_SHELL_VALUES = 500
MAX_SHELL_CHARACTERS = 10_000


def expand(binding: Node, shells: dict[str, Node | UserError], agents: Agents, warnings: list[str]) -> Node:
    """The ordinary template that `binding` stands for."""
    name = binding["shell"].required_text()
    if name not in shells:
        raise binding["shell"].error(f"the shell {shown(name)} is not defined.{near(name, shells)}")
    if isinstance(shell := shells[name], UserError):
        raise binding["shell"].error(f"the shell {shown(name)} has an error. {shell}")
    params = [param.required_text() for param in shell["params"].items()]
    warnings += binding.unknown_keys(("shell", *params, *_SETTABLE))
    for param in params:
        if len(binding[param].required_text()) > _MAX_VALUE:
            raise binding[param].error(f"{shown(param)} is over {_MAX_VALUE} characters long.")

    def value(found: re.Match[str], node: Node) -> str:
        if found[1] not in params or found[2] not in (None, "entryStage"):
            raise node.error(f"the placeholder {shown(found[0])} is not known. Check the shell's params.")
        argument = binding[found[1]]
        if not found[2]:
            return argument.text()
        if stage := agents.referred_to(argument, []).entry_stage:
            return stage
        raise argument.error(f"the shell {shown(name)} needs {shown(argument.text())} to have an entryStage.")

    values = characters = 0

    def filled(node: Node) -> Node:
        nonlocal values, characters
        values += 1
        characters += len(node.value) if isinstance(node.value, str) else 0
        if values > MAX_SHELL_VALUES or characters > MAX_SHELL_CHARACTERS:  # each binding makes a copy
            raise node.error(f"a shell may hold {MAX_SHELL_VALUES} values and {MAX_SHELL_CHARACTERS:,} characters.")
        if isinstance(node.value, dict) and node.key != "condition":
            return node.having({key: filled(member) for key, member in node.members().items()})
        if isinstance(node.value, list):
            return replace(node, value=[filled(item) for item in node.items()])
        if isinstance(node.value, str) and (first := _PLACEHOLDER.search(node.value)):
            text = _PLACEHOLDER.sub(lambda found: value(found, node), node.text())
            argument = binding[first[1]]  # what is wrong with the result is most likely put right there
            return replace(node, value=text, file=argument.file, line=argument.line)
        return node

    members = {key: filled(node) if key in _FILLED else node for key, node in shell.members().items()}
    own = {key: binding[key] for key in _SETTABLE if binding[key].given and key not in params}
    return replace(binding, value={key: node for key, node in members.items() if key != "params"} | own)
