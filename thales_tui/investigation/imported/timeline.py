"""Deals what the files say today out to the cycles in which it came to be known."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from thales_tui.investigation.events import ImportedBranch, ImportedItem, ImportedText, Spawn
from thales_tui.investigation.imported import values
from thales_tui.investigation.imported.branches import BranchFile, was_probed
from thales_tui.investigation.imported.lists import Item
from thales_tui.investigation.imported.log import Entry
from thales_tui.investigation.imported.markdown import closed, joined
from thales_tui.investigation.results import Level
from thales_tui.text import one_line

_MOVE = re.compile(r"confidence\W{1,4}(?:from )?(low|med|medium|high)\W{0,3}(?:to|->|→)\W{0,3}(low|med|high)")
_PRUNED = re.compile(r"\bprune[d:]?\W{1,6}branch\W?(\d{1,6})|\bbranch\W?(\d{1,6})\W{1,6}(?:was )?pruned", re.IGNORECASE)


@dataclass
class Moment:
    """What one cycle added."""

    texts: list[ImportedText] = field(default_factory=list)
    items: list[ImportedItem] = field(default_factory=list)
    changes: dict[int, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))  # by branch

    @property
    def branches(self) -> list[ImportedBranch]:
        return [ImportedBranch(number=number, **change) for number, change in self.changes.items()]


class Timeline:
    def __init__(self, entries: dict[int, Entry], last: int, warnings: list[str]) -> None:
        self.last, self.warnings = last, warnings
        self.moments = [Moment() for _ in range(last + 1)]
        self.opened: dict[int, int] = {}  # branch to cycle
        self._said: dict[int, list[tuple[int, str]]] = defaultdict(list)  # by branch: the cycle, and an output
        self._dead_ends: dict[str, list[Item]] = defaultdict(list)
        self._pruned: dict[int, int] = {}
        for entry in entries.values():
            for output in entry.outputs:
                for number in values.branches(output[:40])[:1]:
                    self._said[number].append((entry.number, one_line(output, 300).lower()))
            self._pruned |= {int(one or other): entry.number for one, other in _PRUNED.findall(entry.text)}

    def at(self, cycle: int | None) -> int:
        """What is undated, or dated after the last cycle, is known only at the end."""
        return self.last if cycle is None else min(cycle, self.last)

    def add_text(self, cycle: int | None, file: str, text: str, gap: str = "\n") -> None:
        if text.strip():
            self.moments[self.at(cycle)].texts.append(ImportedText(file=file, text=f"{gap}{closed(text)}\n"))

    def add_item(self, item: Item) -> None:
        below = joined(item.below)
        self.add_text(item.cycle, item.file, f"{item.line}\n{below}".rstrip(), gap="")
        self._dead_ends[item.id].append(item)
        fields = {name: getattr(item, name) for name in ("file", "id", "subject", "reason", "undoes", "blocking")}
        self.moments[self.at(item.cycle)].items.append(ImportedItem(**fields))

    def add_branch(self, branch: BranchFile, began: datetime) -> None:
        """After the list items, which say when a branch fell."""
        number, file = branch.number, f"branches/branch-{branch.number}.md"
        seen = [*branch.evidence, *(move[0] for move in branch.moves), *(at for at, _ in self._said[number])]
        opened = self.opened[number] = self.at(min(seen, default=None) if branch.opened is None else branch.opened)

        def change(cycle: int | None) -> dict[str, Any]:
            return self.moments[max(opened, self.at(cycle))].changes[number]

        name = one_line(branch.name) or f"Branch {number}"
        created = (branch.created or began).isoformat()
        change(opened).update(name=name, claim=branch.claim or name, creator=branch.creator, created=created)
        for cycle, level, why in self._moves(branch, opened):
            change(cycle).setdefault("moves", []).append((level, why))
        self.add_text(opened, file, joined(branch.early))
        for cycle, evidence in branch.evidence.items():
            self.add_text(max(opened, cycle), file, joined(evidence))
            change(cycle)["probed"] = was_probed(evidence)
        self.add_text(None, file, joined(branch.late))
        for cycle, attack in branch.attacks:
            change(cycle)["attack"] = attack
        change(max(branch.evidence, default=None))["sub_questions"] = branch.sub_questions
        for when, archived in self._fates(branch):
            change(when)["archived"] = archived

    def _moves(self, branch: BranchFile, opened: int) -> list[tuple[int, Level, str]]:
        """Its trajectory, or failing that the ledger's, ending at what its header says."""
        moves = list(branch.moves)
        for cycle, said in [] if moves else self._said[branch.number]:
            if (move := _MOVE.search(said)) and (old := values.level(move[1])) and (new := values.level(move[2])):
                moves += [(opened, old, "ledger.md")] * (not moves) + [(cycle, new, "ledger.md")]
        if branch.confidence and (not moves or moves[-1][1] != branch.confidence):
            moves.append((self.last, branch.confidence, "its file's header"))
        if not moves:
            self.warnings.append(f"branch-{branch.number} gives no confidence. It is shown as low.")
            return [(opened, "low", "not given")]
        return [(opened, moves[0][1], moves[0][2]), *moves[1:]]

    def _fates(self, branch: BranchFile) -> list[tuple[int | None, str]]:
        """When it was archived, and how, and when it was reopened. Its file has the last word."""
        number = branch.number
        fates = [(item.cycle, _fate(item)) for item in self._dead_ends[f"branch-{number}"]]
        listed = fates[-1][1] if fates else ""
        if branch.standing is None:
            self.warnings.append(
                f"branch-{number} gives no status. It is shown as {'archived' if listed else 'active'}."
            )
        elif branch.standing in ("active", "leading"):
            if listed:
                self.warnings.append(f"branch-{number} is in dead_ends.md, but its file says {branch.standing}.")
                fates.append((None, ""))
        else:
            how = "pruned" if number in self._pruned else branch.standing
            said = [at for at, text in self._said[number] if "archived" in text]
            if not listed:
                fates.append((None if fates else max(said, default=self._pruned.get(number)), how))
            elif listed == "judged":
                fates[-1] = (fates[-1][0], how)
        return fates

    def outcomes(self, entry: Entry) -> tuple[list[Spawn], dict[str, str]]:
        """A finished cycle's spawns, and what came of each. The skill names a branch to be opened as a target."""
        spawns, outcomes = [], {}
        for spawn in entry.spawns:
            target = next(iter(values.branches(spawn.target or "")), -1)
            if self.opened.get(target) == entry.number and spawn.role != "synthesizer":
                spawn = spawn.model_copy(update={"target": None, "opens": target})
                outcomes[spawn.key] = f"opened branch-{target}"
            elif spawn.role == "challenger" and target in self.moments[entry.number].changes:
                outcomes[spawn.key] = self.moments[entry.number].changes[target].get("attack", "").partition("-")[0]
            elif spawn.role == "judge":
                said = (values.status(text) for text in entry.outputs if values.role(text[:20]) == "judge")
                outcomes[spawn.key] = next(filter(None, said), "")
            spawns.append(spawn)
        return spawns, {spawn.key: outcomes.get(spawn.key, "") for spawn in spawns}


def _fate(item: Item) -> str:
    if item.undoes:
        return ""
    reason = item.reason.lower()
    return "pruned" if re.search(r"\bpruned?\b", reason) else "merged" if "merged into" in reason else "judged"
