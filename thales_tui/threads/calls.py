"""A step, or a helper that a step delegates to, as an agent call."""

from dataclasses import replace

from thales_tui.agents.call import AgentCall, Brief
from thales_tui.engine.run import Run
from thales_tui.threads import prompting, toolset
from thales_tui.threads.chores import clock
from thales_tui.threads.control import control_tools
from thales_tui.threads.state import COST_CAP, WORKSPACE, Delegation, Step, Thread

TURNS = 5  # times an investigator's, since a step may be a whole piece of programming
_WEB = {"WebSearch": "web_search", "WebFetch": "web_fetch"}


def _call(run: Run[Thread], step: Step, key: str, prompt: str) -> AgentCall:
    state, agent = run.state, step.agent
    cap = None if state.ad_hoc or step.plan.hook == "end" else state.pipeline.max_cost
    return AgentCall(
        key,
        agent.name,
        lambda room: Brief(prompting.system(state, agent, clock(state, step.began)), [prompt]),
        subject=step.plan.stage,
        tools=toolset.working_tools(run, agent),
        web=[tool for name, tool in _WEB.items() if name in agent.tools],
        mcp=True,
        workspace=WORKSPACE,
        model=agent.models[step.fallbacks] if agent.models else "",
        has_fallback=step.fallbacks + 1 < len(agent.models),
        turns=TURNS,
        stop_at=None if cap is None else (cap, COST_CAP),
    )


def step_call(run: Run[Thread], step: Step) -> AgentCall:
    state, plan = run.state, step.plan
    introduction = (
        "" if plan.hook else prompting.introduction(state, step.agent, plan.artifact, clock(state, step.began))
    )
    # A conversation keeps the tools that it began with, even if a hook began it.
    tools = [*toolset.conversing_tools(run, step.agent), *([] if plan.inserted else control_tools(state))]
    fresh = _call(run, step, step.key, "\n\n".join(filter(None, [introduction, plan.prompt])) or "Go on.")
    fresh = replace(fresh, tools=[*fresh.tools, *tools])
    if step.session is None:
        return fresh
    return replace(
        fresh, brief=_call(run, step, step.key, plan.prompt or "Go on.").brief, continues=step.session, afresh=fresh
    )


def helper_call(run: Run[Thread], step: Step, delegation: Delegation) -> AgentCall:
    return replace(_call(run, step, delegation.key, delegation.prompt), subject="helper")
