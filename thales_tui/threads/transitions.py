"""Where a thread goes after a step. The first rule that fires decides."""

from thales_tui.threads.events import Stopped, Transitioned
from thales_tui.threads.pipeline import Rule, endpoint
from thales_tui.threads.state import Step, Thread


def rules_after(state: Thread, step: Step) -> list[Rule]:
    """A rule whose source names no stage is for every stage of its agent."""
    here = ((step.agent.name, ""), (step.agent.name, step.plan.stage))
    return [] if state.ad_hoc else [rule for rule in state.pipeline.rules if endpoint(rule.source) in here]


def after(state: Thread, step: Step, spent: float) -> Transitioned | Stopped:
    by_rule, limits = _by_rule(state, step), state.pipeline
    would_go_on = isinstance(by_rule, Transitioned) or by_rule.cut_short
    line = by_rule.line if isinstance(by_rule, Stopped) else ""
    if not state.ad_hoc and limits.max_steps is not None and len(state.steps) >= limits.max_steps:
        return Stopped(reason="max_iterations", cut_short=would_go_on, line=line)
    if not state.ad_hoc and limits.max_cost is not None and spent >= limits.max_cost:
        return Stopped(reason="cost_limit", cut_short=would_go_on, line=line)
    return by_rule


def _by_rule(state: Thread, step: Step) -> Transitioned | Stopped:
    for rule in rules_after(state, step):
        if rule.kind == "convergence":
            return _convergence(state, step, rule)
        found = rule.kind == "always" or state.found.get(rule.pattern)
        if found is None:  # a test that did not finish is neither a yes nor a no
            return Stopped(reason="slow_pattern", cut_short=True, line=rule.pattern)
        if found != (rule.kind == "output_not_contains"):
            return Transitioned(to=rule.to, edge=rule.edge)
    return Stopped(reason="no_matching_transition")


def _convergence(state: Thread, step: Step, rule: Rule) -> Transitioned | Stopped:
    """A marker counts only where this step wrote it, not where an earlier one quoted it."""
    if rule.marker and rule.marker in "\n".join(step.written):
        line = next((line for line in step.written if rule.marker in line), rule.marker)
        return Stopped(reason="converged", line=line.strip()[:400])
    if state.counts.get(rule.edge, 0) >= (rule.max_iterations or 3):
        return Stopped(reason="max_iterations", cut_short=True)
    return Transitioned(to=rule.to, edge=rule.edge, counted=True)
