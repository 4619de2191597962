"""A template's stages and rules as a graph, with the active step lit."""

from textual.content import Content

from thales_tui.threads.pipeline import Rule, endpoint
from thales_tui.threads.state import Thread
from thales_tui.ui.content import MUTED, line, role_style, text

Node = tuple[str, str]  # agent and stage


def _nodes_of(state: Thread, written: str, as_source: bool) -> list[Node]:
    name, stage = endpoint(written)
    if (agent := state.agent(name)) is None:
        return []
    return [(name, each) for each in agent.stages] if as_source and not stage else [(name, agent.stage_for(stage))]


def _condition(state: Thread, rule: Rule) -> str:
    return {
        "always": "",
        "convergence": f"until {rule.marker} {state.counts.get(rule.edge, 0)}/{rule.max_iterations or 3}",
        "output_contains": f"if {rule.pattern}",
        "output_not_contains": f"unless {rule.pattern}",
    }[rule.kind]


def _in_order(state: Thread) -> list[Node]:
    """From the entry, in the order that rules reach them; then any agents that were added."""
    pipeline = state.pipeline
    nodes = _nodes_of(state, f"{pipeline.entry}:{pipeline.entry_stage}", False)
    for node in nodes:  # which grows as we go
        for rule in pipeline.rules:
            if node in _nodes_of(state, rule.source, True):
                nodes += [target for target in _nodes_of(state, rule.to, False) if target not in nodes]
    return nodes + [node for name in state.added for node in _nodes_of(state, name, False) if node not in nodes]


def graph_lines(state: Thread, is_over: bool) -> list[Content]:
    nodes, lines = _in_order(state), []
    last = state.last_own_step
    active = (last.agent.name, last.plan.stage) if last and not is_over else None
    for node, following in zip(nodes, [*nodes[1:], None], strict=True):
        runs = sum((step.agent.name, step.plan.stage) == node and not step.plan.hook for step in state.steps)
        label = line(
            f"{'◐' if node == active else '●' if runs else '○'} {':'.join(filter(None, node))}", role_style(node[0])
        )
        lines.append(
            (label.stylize("bold reverse") if node == active else label) + text(f" ×{runs}" * (runs > 1), MUTED)
        )
        rules = [rule for rule in state.pipeline.rules if node in _nodes_of(state, rule.source, True)]
        onward = next((rule for rule in rules if following in _nodes_of(state, rule.to, False)), None)
        for rule in rules:
            if rule is not onward:
                is_back = any(target in nodes[: nodes.index(node) + 1] for target in _nodes_of(state, rule.to, False))
                lines.append(line(f"{'├' if onward else '╰'}─{'↺' if is_back else '→'} {rule.to}", MUTED))
                lines += [text("│   " if onward else "    ", MUTED) + line(_condition(state, rule), MUTED)] * (
                    rule.kind != "always"
                )
        if following:
            lines.append(line(f"↓ {_condition(state, onward)}" if onward else "", MUTED))
    return lines
