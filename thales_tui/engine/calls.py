"""What a run remembers of its agent calls. Their words stay in the journal, and are read on demand."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from thales_tui.agents import events as agent
from thales_tui.runs.events import Record


@dataclass
class Spending:
    usd: float = 0
    unpriced_tokens: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = 0

    def add(self, charge: agent.Charge) -> None:
        self.prompt_tokens += charge.prompt
        self.cached_tokens += charge.cached
        if charge.usd is None:
            self.unpriced_tokens += charge.prompt + charge.output
        else:
            self.usd += charge.usd


@dataclass
class Call:
    start: agent.CallStarted
    chain: int  # which of `Calls.chains` holds its shared blocks
    began: datetime
    latest: datetime
    offsets: list[int] = field(default_factory=list)
    status: Literal["running", "finished", "failed", "stopped"] = "running"
    failure: agent.CallFailed | None = None
    retry: agent.RequestFailed | None = None  # the wait that began at `latest`
    tree: str = ""  # its copy of the project, once it has changed it
    turn_seq: int = 0  # of its latest turn
    tokens: int = 0  # the size of its conversation when it finished
    tools_used: int = 0
    usd: float = 0

    @property
    def settled(self) -> bool:
        return self.status == "finished"


@dataclass
class Calls:
    by_key: dict[str, Call] = field(default_factory=dict)
    running: dict[str, None] = field(default_factory=dict)  # an ordered set
    spent: Spending = field(default_factory=Spending)
    texts: dict[str, int] = field(default_factory=dict)  # hash to offset
    chains: list[list[str]] = field(default_factory=list)
    newest_chain: dict[str, int] = field(default_factory=dict)

    def chain(self, name: str) -> Sequence[str]:
        return self.chains[self.newest_chain[name]] if name in self.newest_chain else []

    def shared(self, call: Call) -> Sequence[str]:
        return self.chains[call.chain][: call.start.kept + len(call.start.added)]

    def stop_all(self) -> None:
        for key in self.running:
            self.by_key[key].status = "stopped"
        self.running.clear()

    def apply(self, record: Record, event: agent.CallEvent) -> None:
        if isinstance(event, agent.CallStarted):
            self._start(event, record.time)
        elif isinstance(event, agent.CallFailed) and event.key not in self.by_key:
            return  # it could not even be briefed
        call = self.by_key[event.key]
        call.offsets.append(record.offset)
        call.latest, call.retry = record.time, None
        match event:
            case agent.TurnFinished():
                call.turn_seq = record.seq
                self._charge(call, event.turn.charge)
            case agent.CallFinished():
                self._charge(call, event.turn.charge)
                call.status, call.tokens = "finished", event.turn.charge.prompt + event.turn.charge.output
            case agent.RequestFailed():
                self._charge(call, event.charge)
                call.retry = event if event.wait is not None else None
            case agent.ToolStarted():
                call.tools_used += 1
            case agent.ToolFinished():
                call.tree = event.tree or call.tree
            case agent.CallResumed():
                call.status, call.failure = "running", None
            case agent.CallFailed():
                call.status, call.failure = "failed", event
            case agent.CallStopped():
                call.status = "stopped"
        if call.status == "running":
            self.running[event.key] = None
        else:
            self.running.pop(event.key, None)

    def _start(self, start: agent.CallStarted, time: datetime) -> None:
        chain = self.chain(start.chain)
        if start.chain not in self.newest_chain or start.kept < len(chain):
            self.newest_chain[start.chain] = len(self.chains)
            self.chains.append(list(chain[: start.kept]))
        self.chains[self.newest_chain[start.chain]] += start.added
        earlier = self.by_key.get(start.key)
        call = self.by_key[start.key] = Call(start, self.newest_chain[start.chain], time, time)
        call.usd = earlier.usd if earlier else 0

    def _charge(self, call: Call, charge: agent.Charge) -> None:
        self.spent.add(charge)
        call.usd += charge.usd or 0
