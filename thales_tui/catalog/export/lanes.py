"""An investigation's branches laid out over its cycles: the geometry of both charts."""

from dataclasses import dataclass

from thales_tui.investigation.state import LEVELS, Branch, Investigation

LEFT, RIGHT = 250, 730
MAX_TICKS = 16
LEVEL_HEIGHT = 15


@dataclass(frozen=True)
class Lane:
    branch: Branch
    status: str
    spans: list[tuple[int, int]]  # the cycles from and to which it was active
    merged_into: int | None  # a lane's index

    @property
    def opened(self) -> int:
        return self.spans[0][0]

    def level_in(self, cycle: int) -> int:
        known = [level for since, level, _ in self.branch.trajectory if since <= cycle]
        return LEVELS.index(known[-1] if known else self.branch.trajectory[0][1])


@dataclass(frozen=True)
class Chart:
    lanes: list[Lane]
    cycles: int

    @property
    def ticks(self) -> range:
        return range(0, self.cycles + 1, self.cycles // MAX_TICKS + 1)

    def x(self, cycle: int) -> int:
        return LEFT + (RIGHT - LEFT) * cycle // max(self.cycles, 1)

    def steps(self, lane: Lane, start: int, end: int) -> str:
        """An SVG path of a branch's confidence, upwards from `low` at zero."""
        changes = sorted({cycle for cycle, _, _ in lane.branch.trajectory if start < cycle <= end})
        moves = "".join(f"H{self.x(cycle)}V{-LEVEL_HEIGHT * lane.level_in(cycle)}" for cycle in changes)
        return f"M{self.x(start)} {-LEVEL_HEIGHT * lane.level_in(start)}{moves}H{self.x(end)}"


def chart_of(state: Investigation) -> Chart:
    index = {branch.number: row for row, branch in enumerate(state.branches.values())}
    merges = {
        parent: index[spawn.opens]
        for cycle in state.cycles
        for spawn in cycle.spawns
        if spawn.role == "synthesizer" and spawn.opens in index
        for parent in (spawn.target, *spawn.merge_with)
    }
    lanes = [
        Lane(
            branch,
            branch.record if branch.archived else state.status_of(branch),
            _spans(state, branch),
            merges.get(name),
        )
        for name, branch in state.branches.items()
    ]
    return Chart(lanes, max([state.cycle, *(lane.opened for lane in lanes)]))


def _spans(state: Investigation, branch: Branch) -> list[tuple[int, int]]:
    edges = [branch.trajectory[0][0]]  # openings and closings, by turns
    for cycle, pivot in state.pivots:
        name, _, what = pivot.partition(" ")
        if name == branch.id and what in (("archived", "pruned", "merged") if len(edges) % 2 else ("reopened",)):
            edges.append(cycle)
    return list(zip(edges[::2], [*edges[1::2], max(state.cycle, edges[-1])], strict=False))
