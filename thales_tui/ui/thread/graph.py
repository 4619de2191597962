"""A template's stages and rules as a graph, with the active step lit."""

from itertools import pairwise

from textual.content import Content
from textual.geometry import Region

from thales_tui.threads.pipeline import Rule, endpoint
from thales_tui.threads.state import Step, Thread
from thales_tui.ui.content import MUTED, line, role_style, spread, text
from thales_tui.ui.feed import Feed
from thales_tui.ui.widgets.document.paint import MARGIN
from thales_tui.ui.widgets.page import Page

Node = tuple[str, str]  # agent and stage
MAX_LANES = 3  # rules beyond these are named in their box, with no line
WIDEST = 40


def _nodes_of(state: Thread, written: str, as_source: bool) -> list[Node]:
    name, stage = endpoint(written)
    if (agent := state.agent(name)) is None:
        return []
    return [(name, each) for each in agent.stages] if as_source and not stage else [(name, agent.stage_for(stage))]


def _rules_from(state: Thread, node: Node) -> list[tuple[Rule, Node]]:
    """With their targets. A rule after one that always decides can never fire."""
    found: list[tuple[Rule, Node]] = []
    for rule in state.pipeline.rules:
        if node in _nodes_of(state, rule.source, True):
            found += [(rule, target) for target in _nodes_of(state, rule.to, False)]
            if rule.kind in ("always", "convergence"):
                break
    return found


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
        for _, target in _rules_from(state, node):
            nodes += [target] * (target not in nodes)
    return nodes + [node for name in state.added for node in _nodes_of(state, name, False) if node not in nodes]


def mark_of(step: Step, feed: Feed[Thread]) -> str:
    if step.ended or feed.run.ended:
        return "✗" if step.output is None else "✓"
    return "‖" if feed.status == "parked" else "◐"


def _label(node: Node) -> str:
    return ":".join(filter(None, node))


def _box(rows: list[Content], width: int, style: str, entered: bool, left: bool) -> list[Content]:
    side, rule = text("│", style), "─" * (width - 4)
    return [
        text(f"╭─{'▼' if entered else '─'}{rule}╮", style),
        *(side + row.truncate(width - 2, ellipsis=True, pad=True) + side for row in rows),
        text(f"╰─{'┬' if left else '─'}{rule}╯", style),
    ]


def _gutter(row: int, jumps: list[tuple[int, int]]) -> str:
    """One row of the lanes at the left. Each joins the rows of two boxes that are not neighbours in order."""
    cells = ""
    for ends in jumps:
        turned = bool(cells.strip(" │"))
        if row in ends:
            cells += ("┬┴" if turned else "╭╰")[row == max(ends)]
        else:
            cells += "│" if min(ends) < row < max(ends) else "─" if turned else " "
    return cells + ("▶" if any(row == to for _, to in jumps) else "─" if cells.strip(" │") else " ") if jumps else ""


class Graph(Page):
    HELP = "The template's stages and rules. The running one is lit; 1/3 counts the times that a loop has gone round."

    def __init__(self, feed: Feed[Thread]) -> None:
        super().__init__(classes="pane graph")
        self.border_title = "Pipeline"
        self._feed = feed
        self._active: Node | None = None

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        state = self._feed.run.state
        last = state.last_own_step
        active = (last.agent.name, last.plan.stage) if last and not self._feed.run.ended else None
        lines, rows = self._draw(state, active)
        # A new subject for each active node, since a page does not notice a change of style alone.
        self.sync(("graph", active), [*lines, *(line(f"· {todo}", MUTED) for todo in state.todos)])
        if active != self._active and active in rows:
            self.call_after_refresh(self.scroll_to_region, Region(0, rows[active] - 1, 1, 3), animate=False)
        self._active = active

    def _draw(self, state: Thread, active: Node | None) -> tuple[list[Content], dict[Node, int]]:
        """The lines, and the row of each node's name."""
        nodes = _in_order(state)
        following = dict(pairwise(nodes))
        edges = [(node, to) for node in nodes for _, to in _rules_from(state, node)]
        jumps = [(node, to) for node, to in dict.fromkeys(edges) if to not in (node, following.get(node))][:MAX_LANES]
        width = max(12, min(WIDEST, self.scrollable_content_region.width - 2 * MARGIN - len(jumps) - bool(jumps)))
        lines: list[Content] = []
        rows: dict[Node, int] = {}
        onward = None
        for node in nodes:
            rules, entered = _rules_from(state, node), onward is not None
            onward = next((rule for rule, to in rules if to == following.get(node)), None)
            inside = [self._heading(node, node == active, width - 4)]
            for rule, to in rules:
                if rule is not onward and (rule.kind != "always" or (node, to) not in jumps):
                    said = [f"→ {_label(to)}", _condition(state, rule)]
                    inside += [line(words, MUTED).pad_left(3) for words in said if words]
            rows[node] = len(lines) + 1
            lines += _box(inside, width, role_style(node[0]) if node == active else MUTED, entered, onward is not None)
            if onward and (condition := _condition(state, onward)):
                lines.append(line(f"│ {condition}", MUTED).pad_left(2).truncate(width, ellipsis=True))
        lanes = [(rows[node], rows[to]) for node, to in jumps]
        return [text(_gutter(row, lanes), MUTED) + each for row, each in enumerate(lines)], rows

    def _heading(self, node: Node, is_active: bool, width: int) -> Content:
        steps = self._feed.run.state.steps
        runs = [step for step in steps if (step.agent.name, step.plan.stage) == node and not step.plan.hook]
        name = line(f"{mark_of(runs[-1], self._feed) if runs else '○'} {_label(node)}")
        heading = spread(name, text(f"×{len(runs)}" * (len(runs) > 1)), width).pad(1, 1)
        return heading.stylize(f"{'bold reverse ' * is_active}{role_style(node[0])}" if runs else MUTED)
