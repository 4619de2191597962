"""From a template's definition to a `Pipeline`."""

import shlex
from pathlib import PurePath

from thales_tui.threads import patterns
from thales_tui.threads.config.agents import Agents, slot
from thales_tui.threads.config.document import Node, near, shown
from thales_tui.threads.pipeline import Agent, Hook, HookPhase, Pipeline, Rule, endpoint

_KEYS = (
    "name", "description", "agents", "transitions", "entryAgent", "entryStage",
    "maxTotalSteps", "maxTotalCostUsd", "hooks", "disableHooks",
)  # fmt: skip
_PHASES: dict[str, HookPhase] = {"onStart": "start", "onTransition": "transition", "onEnd": "end"}
_CONDITION_KEYS = {
    "always": (),
    "convergence": ("marker", "maxIterations"),
    "output_contains": ("pattern",),
    "output_not_contains": ("pattern",),
}
_INTERPRETERS = {".js": "node", ".mjs": "node", ".cjs": "node", ".py": "python3", ".sh": "sh", ".bash": "bash"}


def build(name: str, node: Node, agents: Agents, warnings: list[str], *, from_shell: bool) -> Pipeline:
    warnings += node.unknown_keys(_KEYS)
    slots: dict[str, Agent] = {}
    for reference in node["agents"].items():
        agent = agents.referred_to(reference, warnings)
        if slots.setdefault(agent.name, agent) != agent:
            raise reference.error(f"{shown(agent.name)} is listed twice. Define a second agent for the other role.")
    if not slots:
        raise node["agents"].error('"agents" is missing or empty. List at least one.')

    def checked(field: Node, written: str) -> str:
        agent, stage = endpoint(written)
        if slot(agent) not in slots:
            raise field.error(f"{shown(agent)} is not among this template's agents.{near(agent, slots)}")
        if stage and stage not in (stages := slots[slot(agent)].stages):
            cause = f"{shown(agent)} has no stage {shown(stage)}"
            if from_shell:
                raise field.error(f"{cause}, which the shell needs.")
            effect = "this rule never applies" if field.key == "from" else "its entry stage is used"
            warnings.append(field.says(f"{cause}, so {effect}.{near(stage, stages)}"))
        return slot(agent) + written[len(agent) :]

    rules = []
    for rule in node["transitions"].items():
        warnings += rule.unknown_keys(("from", "to", "condition", "description"))
        source, to = (checked(rule[key], rule[key].required_text()) for key in ("from", "to"))
        rules.append(_rule(source, to, rule["condition"], warnings))
    entry, stage = endpoint(checked(node["entryAgent"], node["entryAgent"].text(next(iter(slots)))))
    if node["entryStage"].text():
        _, stage = endpoint(checked(node["entryStage"], f"{entry}:{node['entryStage'].text()}"))
    max_steps = node["maxTotalSteps"].count()
    if max_steps == 0:
        raise node["maxTotalSteps"].error('"maxTotalSteps" must be at least 1.')
    if rules and max_steps is None:
        warnings.append(node.says('"maxTotalSteps" is missing, so nothing caps the number of steps.'))
    if (max_cost := node["maxTotalCostUsd"].amount()) == 0:
        warnings.append(node["maxTotalCostUsd"].says('a "maxTotalCostUsd" of 0 sets no cap.'))
    return Pipeline(
        name=name,
        description=node["description"].text(),
        agents=slots,
        entry=entry,
        entry_stage=stage,
        rules=rules,
        max_steps=max_steps,
        max_cost=max_cost or None,
        hooks={} if node["disableHooks"].flag() else _hooks(node["hooks"], warnings),
        profiles=agents.profiles.models,
    )


def _rule(source: str, to: str, condition: Node, warnings: list[str]) -> Rule:
    if not condition.given:
        raise condition.error('this transition has no "condition". The simplest is {"type": "always"}.')
    kind = condition["type"].required_text()
    if kind not in _CONDITION_KEYS:
        raise condition["type"].error(f"{shown(kind)} is not a condition. Use one of: {', '.join(_CONDITION_KEYS)}.")
    keys = _CONDITION_KEYS[kind]
    warnings += condition.unknown_keys(("type", *keys))
    if keys and not condition[keys[0]].text():
        effect = "is never found" if kind == "convergence" else "matches everything"
        warnings.append(condition.says(f'"{keys[0]}" is missing or empty, so it {effect}.'))
    pattern = condition["pattern"].text() if "pattern" in keys else ""
    if cause := patterns.problem(pattern):
        raise condition["pattern"].error(f"{shown(pattern)} is not a JavaScript regular expression: {cause}.")
    if pattern.startswith("[") and pattern.endswith("]") and pattern[1:-1].isalpha() and len(pattern) > 5:
        advice = f'For the word in brackets, write "\\\\{pattern[:-1]}\\\\]".'
        warnings.append(condition["pattern"].says(f"{shown(pattern)} matches any one of those letters. {advice}"))
    return Rule.model_validate(
        {
            "source": source,
            "to": to,
            "kind": kind,
            "marker": condition["marker"].text(),
            "max_iterations": condition["maxIterations"].count() or 3,
            "pattern": pattern,
        }
    )


def _hooks(node: Node, warnings: list[str]) -> dict[HookPhase, Hook]:
    warnings += node.unknown_keys(_PHASES)
    return {phase: _hook(node[key], warnings) for key, phase in _PHASES.items() if node[key].given}


def _hook(node: Node, warnings: list[str]) -> Hook:
    warnings += node.unknown_keys(("command", "script", "args", "timeout"))
    command, script = node["command"].text().strip(), node["script"].text()
    if not command and not script:
        raise node.error(f'{node.key} needs a "command" or a "script".')
    if command and script:
        warnings.append(node["script"].says('"script" is ignored, because there is a "command".'))
    timeout = node["timeout"].count() or 30_000
    if timeout < 100:
        warnings.append(node["timeout"].says(f'"timeout" is in milliseconds, so this hook gets only {timeout} ms.'))
    arguments = [str(item.value) if type(item.value) is int else item.text() for item in node["args"].items()]
    return Hook(command=command or _command_for(script), args=arguments, timeout_ms=timeout)


def _command_for(script: str) -> str:
    if script.startswith("~/"):
        path = "~/" + shlex.quote(script[2:])
    else:  # with ./ it is neither taken for an option nor looked for on the PATH
        path = shlex.quote(script if script.startswith(("/", "./")) else f"./{script}")
    return f"{_INTERPRETERS.get(PurePath(script).suffix.lower(), '')} {path}".lstrip()
