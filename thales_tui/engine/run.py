"""A run's state, as the fold of its journal, and the shape of a protocol."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from types import ModuleType
from typing import Any, Generic, Literal, TypeVar

from thales_tui.agents import events as agent
from thales_tui.agents.call import AgentCall
from thales_tui.config import RunSettings
from thales_tui.engine import events
from thales_tui.engine.calls import Calls, Spending
from thales_tui.engine.steps import Emit, Step
from thales_tui.errors import UserError
from thales_tui.runs.events import Record, Vocabulary
from thales_tui.runs.folder import RunFolder
from thales_tui.runs.journal import Damaged, Journal
from thales_tui.runs.mirror import Files
from thales_tui.tools import events as tool_events
from thales_tui.tools.lab import Lab

S = TypeVar("S")
SCRIPTED = "The agents' words are scripted, and model-written. Any command shown really ran, and nothing was billed."


@dataclass(frozen=True)
class Protocol(Generic[S]):
    """The rules of one kind of run. Every function here is pure: no I/O, no clock, no randomness."""

    name: str
    own_events: ModuleType
    initial: Callable[[], S]
    apply: Callable[["Run[S]", Record], None]
    # Everything that should be under way. The engine starts what is new, and stops what is missing.
    decide: Callable[["Run[S]"], Sequence[Step]]
    admit: Callable[["Run[S]", events.Command], None]  # raises UserError to refuse
    files: Callable[["Run[S]", int], Files]  # those that changed after a given seq
    describe: Callable[["Run[S]"], dict[str, Any]]  # its part of the summary
    # The role of a last call that the budget must always cover, and the bytes of its brief.
    reserve: Callable[["Run[S]"], tuple[str, int] | None] = lambda run: None
    risks: Callable[["Run[S]"], list[str]] = lambda run: []  # the programs that it would run, in words

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary([tool_events, agent, events, self.own_events])

    @cached_property
    def own_kinds(self) -> tuple[type, ...]:
        kinds = vars(self.own_events).values()
        return tuple(kind for kind in kinds if isinstance(kind, type) and kind.__module__ == self.own_events.__name__)

    def load(self, folder: RunFolder) -> tuple["Run[S]", Journal]:
        run, journal = Run.new(self, folder.id), Journal(folder.journal, self.vocabulary)
        run.follow(journal)
        return run, journal


@dataclass(frozen=True, slots=True)
class Mark:
    """A moment worth going back to. A `cycle` is a protocol's unit of work: a round or a step too."""

    seq: int
    kind: Literal["cycle", "end", "verdict", "question"]
    cycle: int


@dataclass
class Run(Generic[S]):
    protocol: Protocol[S]
    state: S
    name: str = field(default="", compare=False)  # its folder's, which no journal holds
    title: str = ""
    attended: bool = False
    script: str = ""
    settings: RunSettings = field(default_factory=RunSettings)
    status: Literal["running", "parked"] | events.Ending = "parked"
    reason: str = "Not started yet."
    seq: int = 0
    began: datetime = datetime.min
    time: datetime = datetime.min
    seconds: float = 0  # spent with agents at work
    calls: Calls = field(default_factory=Calls)
    lab: Lab = field(default_factory=Lab)
    failures: dict[str, str] = field(default_factory=dict)  # since the last resume, which tries them again
    questions: dict[str, events.QuestionOpened] = field(default_factory=dict)
    answers: dict[str, events.Answer] = field(default_factory=dict)  # by question
    commands: dict[str, str | None] = field(default_factory=dict)  # id to why it was refused
    pause: events.Pause | None = None
    out_of_budget: bool = False
    halted: bool = False  # parked by a fault that would stop any other run too
    marks: list[Mark] = field(default_factory=list)
    forked: events.Forked | None = None
    link: events.Linked | None = None  # a fork of a link is no link
    fresh_answer: events.Answer | None = None  # until an agent starts after it
    windows: dict[str, int] = field(default_factory=dict)
    edits: list[events.FileEdited] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    progress: list[str] = field(default_factory=list)  # what a headless run prints as it goes
    result: str = ""  # and at the end

    @classmethod
    def new(cls, protocol: Protocol[S], name: str = "") -> "Run[S]":
        return cls(protocol, protocol.initial(), name)

    @property
    def ended(self) -> bool:
        return self.status not in ("running", "parked")

    @property
    def in_flight(self) -> list[str]:
        """The calls under way, apart from those on the side."""
        return [key for key in self.calls.running if not self.calls.by_key[key].start.aside]

    def mark(self, kind: Literal["cycle", "end", "verdict", "question"], cycle: int) -> None:
        self.marks.append(Mark(self.seq, kind, cycle))

    def or_park(self, call: AgentCall) -> Step:
        """A call that the run cannot do without: if it has failed, the run parks."""
        if call.key not in self.failures:
            return call
        return Emit(events.Parked(reason=f"The {call.role} failed: {self.failures[call.key]}."))

    def follow(self, journal: Journal) -> None:
        """Fold in what the journal has gained since it was last read."""
        deque(self.following(journal), maxlen=0)

    def following(self, journal: Journal) -> Iterator[Record]:
        """Each new record, once it is folded in."""
        for record in journal.read_on():
            try:
                self.apply(record)
            except Exception as error:  # a forged line can break the fold in any way
                raise Damaged(journal.path, record.seq, f"it does not follow from those before: {error!r}") from None
            yield record

    def apply(self, record: Record) -> None:
        event = record.event
        if self.calls.running and not isinstance(event, events.Parked):
            self.seconds += (record.time - self.time).total_seconds()
        self.seq, self.time = record.seq, record.time
        if isinstance(event, agent.TextStored):
            self.calls.texts[event.hash] = record.offset
            return
        self.lab.apply(record)
        if isinstance(event, agent.CallEvent):
            self.calls.apply(record, event)
            self._apply_call(event)
        elif isinstance(event, events.Command):
            self.commands[event.id] = None
            self._apply_command(event)
        else:
            self._apply_own(record)
        self.protocol.apply(self, record)

    def _apply_call(self, event: agent.CallEvent) -> None:
        role = call.start.role if (call := self.calls.by_key.get(event.key)) else event.key
        if isinstance(event, agent.CallStarted):
            self.fresh_answer = None
        elif call and isinstance(event, agent.CallFinished) and (name := call.start.keep_as):
            self.lab.kept[name], self.lab.kept_at[name] = call.tree or call.start.tree, self.seq
        elif isinstance(event, agent.CallFailed):
            self.failures[event.key] = event.reason
            self.progress.append(f"  {role} failed: {event.reason}")
        elif isinstance(event, agent.RequestFailed) and event.wait is not None:
            self.progress.append(f"  {role}: {event.cause}; trying again in {event.wait:.0f} s")

    def _apply_command(self, command: events.Command) -> None:
        match command:
            case events.Answer():
                self.fresh_answer = command
                if command.question is not None:
                    about = self.questions.pop(command.question).about
                    self.answers[command.question] = command
                    self.lab.allowed += [about] * (command.choice == "always")
                if self.status != "running" and not self.questions:
                    self.status, self.reason = "parked", "Your answer is recorded."
            case events.Pause() if self.status == "running":
                self.pause = command
            case events.Strike():
                self.lab.struck[command.evidence] = command.reason
            case events.Cancel():
                self._stop("cancelled", "You cancelled it.")

    def _apply_own(self, record: Record) -> None:
        match event := record.event:
            case events.RunStarted():
                self.title, self.settings, self.began = event.title, event.settings, record.time
                self.script, self.lab.allowed = event.script, list(event.settings.allow)
            case events.SettingsChanged():
                self.settings, self.out_of_budget = event.settings, False
                self.lab.allowed += event.settings.allow
            case events.Resumed():
                self.status, self.reason, self.pause, self.out_of_budget = "running", "", None, False
                self.attended, self.halted = event.attended, False
                self.failures.clear()
                self.windows.clear()
            case events.Parked():
                self._stop("parked", event.reason)
                self.halted = event.fault and not self.out_of_budget
            case events.Ended():
                self._stop(event.state, event.reason)
            case events.BudgetSpent():
                self.out_of_budget = True
            case events.QuestionOpened():
                self.questions[event.id] = event
                self.mark("question", self.marks[-1].cycle if self.marks else 0)
            case events.Forked():
                # The shared history was paid for by the parent.
                self.forked, self.began, self.calls.spent = event, record.time, Spending()
                self.script, self.link = self.script if event.scripted else "", None
            case events.Linked():
                self.link = event
                self.progress.append(event.text)
            case events.QuestionWithdrawn():
                del self.questions[event.id]
            case events.CommandRefused():
                self.commands[event.id] = event.reason
            case events.FileEdited():
                self.edits.append(event)
                self.notice(
                    f"{event.name} was edited by hand. It is restored, and your version is {event.kept_as}. "
                    "Agents see your text only if you send it as a note."
                )
            case agent.WindowLearned():
                self.windows[event.model] = event.tokens
            case agent.Noticed() if event.text not in self.notices:
                self.notice(event.text)

    def notice(self, text: str) -> None:
        self.notices.append(text)
        self.progress.append(f"Note: {text}")

    def _stop(self, status: Literal["parked"] | events.Ending, reason: str) -> None:
        self.status, self.reason, self.pause = status, reason, None
        self.calls.stop_all()
        if self.ended:
            self.questions.clear()

    def admit(self, command: events.Command) -> None:
        """Raise UserError, saying why, if the command cannot be taken as things stand."""
        if isinstance(command, events.Answer):
            events.check_lines("A criterion", command.items or ())
            if command.text.strip():
                events.check_text(command.text, "The answer")
        if isinstance(command, events.Answer) and command.question is not None:
            question = self.questions.get(command.question)
            if question is None:
                raise UserError("That question is no longer open, so this answer was not recorded.")
            if command.choice not in question.choices:
                raise UserError(f"The open question takes one of: {', '.join(question.choices)}.")
        if isinstance(command, events.Strike):
            if command.evidence in self.lab.struck:
                raise UserError(f"{command.evidence} is struck already.")
            if command.evidence not in self.lab.evidence:
                has = f"Its ids go from E1 to E{len(self.lab.evidence)}" if self.lab.evidence else "It has none yet"
                raise UserError(f"This run has no evidence {command.evidence}. {has}.")
            if not command.reason.strip():
                raise UserError("Say why it is struck: the agents are told.")
            events.check_lines("The reason", [command.reason])
        elif isinstance(command, events.Pause | events.Cancel):
            if self.ended:
                raise UserError(f"The run has already ended ({self.status}).")
        else:
            self.protocol.admit(self, command)

    @contextmanager
    def consistent(self) -> Iterator[None]:
        """Around a reading of the state. Forged events can each fold, and still make no sense together."""
        try:
            yield
        except (LookupError, ValueError, TypeError, AttributeError, AssertionError, ArithmeticError) as error:
            raise UserError(
                f"The journal of {self.name or 'this run'} is damaged: its events do not fit together "
                f"({repr(error)[:160]}). Restore it from a copy."
            ) from error

    def files(self, since: int) -> Files:
        changed = [name for name, seq in self.lab.kept_at.items() if seq > since]
        patches = {f"patches/{name}.patch": [patch] if (patch := self.lab.patch_of(name)) else None for name in changed}
        with self.consistent():
            return {**self.protocol.files(self, since), **patches}

    def risks(self) -> list[str]:
        """What going on would run on the word of the journal alone. It matters if a stranger wrote that."""
        unfinished = any(call.status != "finished" and len(call.offsets) > 1 for call in self.calls.by_key.values())
        approved = self.lab.allowed or any(":" in question for question in (*self.answers, *self.questions))
        risks = ["finish tool calls that its agents had begun"] * unfinished
        risks += ["run commands that were approved elsewhere"] * bool(approved)
        risks += [f"play the script {self.script!r}, which runs commands"] * bool(self.script)
        return risks + self.protocol.risks(self)

    def summary(self) -> dict[str, Any]:
        waiting = next(iter(self.questions.values()), None)
        with self.consistent():
            described = self.protocol.describe(self)
        return {
            "protocol": self.protocol.name,
            "title": self.title,
            "state": self.status,
            "reason": self.reason,
            "question": waiting and waiting.title,
            "cost_usd": round(self.calls.spent.usd, 6),
            "budget_usd": self.settings.budget,
            "unpriced_tokens": self.calls.spent.unpriced_tokens,
            "model": self.settings.model,
            "scripted": bool(self.script),
            "parent": None,
            "created": self.began.isoformat(timespec="milliseconds"),
            "updated": self.time.isoformat(timespec="milliseconds"),
            **self._descent(),
            **described,
        }

    def _descent(self) -> dict[str, Any]:
        if self.forked:
            return {"parent": self.forked.parent, "forked_at": self.forked.cycle}
        return {"parent": self.link.debate, "link": self.link.place, "target": self.link.target} if self.link else {}
