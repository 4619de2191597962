"""The changes that an investigation can undergo, each made to its state and its ledger at once."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from thales_tui.investigation.events import Phase
from thales_tui.investigation.ledger import wording
from thales_tui.investigation.ledger.book import DEAD_ENDS, LOG, QUESTIONS, TASK
from thales_tui.investigation.ledger.files import HISTORY, NOTES
from thales_tui.investigation.results import Level, OpenQuestion
from thales_tui.investigation.state import Branch, Investigation, Ruling
from thales_tui.text import one_line, quoted
from thales_tui.tools.evidence import EVIDENCE_ID


@dataclass(frozen=True)
class Clerk:
    state: Investigation
    time: datetime

    def log(self, text: str) -> None:
        self.state.book.append(LOG, self.state.cycle, text)

    def sections(self, role: str, result: BaseModel) -> str:
        return wording.sections(role, result, 4, self.state.lab)

    def pivot(self, text: str) -> None:
        self.state.pivots.append((self.state.cycle, text))

    def open_branch(self, number: int, name: str, claim: str, creator: str, confidence: Level) -> Branch:
        state = self.state
        start = (state.cycle, confidence, creator.capitalize())
        branch = Branch(number, one_line(name, 80), one_line(claim), creator, self.time, [start])
        state.branches[branch.id] = branch
        state.branches = dict(sorted(state.branches.items(), key=lambda item: item[1].number))
        state.book.tell(branch.file, state.cycle, f"Opened by the {creator}: {branch.name}\n{quoted(claim)}")
        state.book.touch(branch.file)
        state.moved = True
        self.pivot(f"{branch.id} opened ({branch.name})")
        return branch

    def add_evidence(self, branch: Branch, text: str) -> None:
        book, cycle = self.state.book, self.state.cycle
        initial = " (initial)" if cycle == branch.trajectory[0][0] else ""
        heading = f"\n### Cycle {cycle}{initial}\n"
        if heading not in book.pieces.get(branch.file, [])[-8:]:
            book.write(branch.file, heading)
        book.append(branch.file, cycle, f"\n{text}\n")

    def set_confidence(self, branch: Branch, confidence: Level, why: str) -> None:
        self.pivot(f"{branch.id} went from {branch.confidence} to {confidence}")
        branch.trajectory.append((self.state.cycle, confidence, one_line(why)))
        self.state.book.touch(branch.file)
        self.state.moved = True

    def archive(self, branch: Branch, how: Literal["judged", "pruned", "merged"], why: str, sure: Level) -> None:
        state = self.state
        branch.archived, branch.escalated = how, 0
        self.rule_out(DEAD_ENDS, f"{branch.id} ({branch.name})", why, sure, branch.id)
        state.book.touch(branch.file)
        state.moved = True
        self.pivot(f"{branch.id} {branch.record}")
        if state.leader_id == branch.id:
            self.set_phase("explore", f"the leader, {branch.id}, was {branch.record}")
            self.set_leader(None)

    def rule_out(self, file: str, subject: str, reason: str, sure: Level, branch_id: str | None = None) -> None:
        state = self.state
        ruling_id = branch_id or state.issue("R")
        line = self.list_entry(file, subject, reason if branch_id else f"{reason} ({ruling_id})", sure)
        # A verdict that names no evidence is taken to rest on the attacks that landed.
        evidence = EVIDENCE_ID.findall(reason) or (state.branches[branch_id].wounded_by if branch_id else [])
        earlier = state.rulings.pop(ruling_id, None)
        state.rulings[ruling_id] = Ruling(ruling_id, file, line.strip(), one_line(subject), evidence)
        if earlier:
            state.rulings[ruling_id].reaffirmed_in = earlier.reaffirmed_in

    def raise_questions(self, questions: list[OpenQuestion], sure: Level) -> None:
        for question in questions:
            if all(question.question != known.question for known in self.state.questions.values()):
                self.state.questions[number := self.state.issue("Q")] = question
                weight = "blocking" if question.blocking else "non-blocking"
                self.list_entry(QUESTIONS, question.question, f"{weight}: {question.why} ({number})", sure)

    def list_entry(self, file: str, subject: str, reason: str, sure: Level) -> str:
        line = wording.list_line(self.time, self.state.cycle, sure, subject, reason)
        self.state.book.append(file, self.state.cycle, line)
        return line

    def set_leader(self, branch_id: str | None) -> None:
        state = self.state
        if branch_id != state.leader_id:
            for changed in filter(None, (state.leader_id, branch_id)):
                state.book.touch(state.branches[changed].file)
            state.leader_id, state.leader_tested = branch_id, False

    def set_phase(self, phase: Phase, why: str) -> None:
        state = self.state
        if phase != state.phase:
            change = f"{state.phase} to {phase}"
            state.phase, state.leader_tested = phase, False
            state.book.write(HISTORY, f"- {wording.stamp(self.time)} | cycle-{state.cycle} | {change} | {why}\n")
            self.log(wording.remark("Phase change", f"{change}: {why}."))
            self.pivot(change)
            if state.leader:
                state.book.touch(state.leader.file)

    def add_to_task(self, label: str, text: str) -> None:
        entry = f"\n**{label}** ({wording.stamp(self.time)}, cycle-{self.state.cycle}):\n\n{quoted(text)}\n"
        self.state.book.write(NOTES, entry)
        self.state.book.tell(TASK, self.state.cycle, entry)
