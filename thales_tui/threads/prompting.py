"""Putting a step's prompt together."""

import re
from collections.abc import Mapping
from functools import partial

from thales_tui.agents import prompts
from thales_tui.threads.pipeline import Agent, Stage
from thales_tui.threads.state import Thread

MAX_QUEUED = 10
NOW = "{{currentDateTime}}"
_SECTION = re.compile(r"\{\{#if (\w+)\}\}(.*?)\{\{/if\}\}", re.DOTALL)
_VARIABLE = re.compile(r"\{\{(\w+)\}\}")

render = partial(prompts.render, "thales_tui.threads")


def fill(template: str, values: Mapping[str, str]) -> str:
    """Sections first, then variables in one pass, so that inserted text is never expanded again."""
    chosen = _SECTION.sub(lambda found: found[2] if values.get(found[1]) else "", template)
    return _VARIABLE.sub(lambda found: values.get(found[1], ""), chosen)


def step_prompt(state: Thread, agent: Agent, stage: Stage, values: Mapping[str, str]) -> str:
    """All but the introduction, which an agent that keeps its conversation is given only once."""
    in_session = agent.persists and agent.name in state.sessions
    parts = []
    handed_over = "{{previousOutput}}" in stage.prompt or (stage.continues_session and in_session)
    if state.ad_hoc and state.last_output and not handed_over:
        parts += ["Previous agent output:", state.last_output, "---"]
    parts.append(fill(stage.prompt, values))
    if queued := state.queue[-MAX_QUEUED:]:
        parts += ["---", f"User replies ({len(queued)} buffered):", *queued]
    return "\n\n".join(parts).strip()


def introduction(state: Thread, agent: Agent, artifact: str, now: str) -> str:
    markers = dict.fromkeys(rule.marker for rule in state.pipeline.rules if rule.marker)
    preamble = render("preamble", artifact=artifact, markers=list(markers), has_task=bool(state.task))
    return "\n\n".join(filter(None, [agent.directive.replace(NOW, now).strip(), preamble]))


def system(state: Thread, agent: Agent, now: str) -> str:
    skills = agent.skills if "Skill" in agent.tools else []
    return render("system", own=agent.system.replace(NOW, now).strip(), skills=skills, in_place=state.in_place)
