"""The protocol with no engine and no HTTP: a test says what each agent returns, and when."""

from datetime import UTC, datetime, timedelta

from tests.support.agents import RESULTS
from tests.support.harness import TASK
from thales_tui.agents.call import AgentCall
from thales_tui.agents.events import CallFailed, CallFinished, CallStarted, CallStopped, Charge, Turn
from thales_tui.engine.events import Answer, Ended, Parked, Resumed
from thales_tui.engine.run import Run
from thales_tui.engine.steps import Emit
from thales_tui.investigation.events import CycleClosed
from thales_tui.investigation.protocol import PROTOCOL, opening
from thales_tui.runs.events import Record

START = datetime(2026, 3, 4, 9, 30, tzinfo=UTC)
TURN = Turn(content=[], stop_reason="tool_use", seconds=1, charge=Charge())
ROOM = 1_000_000
FAILS = "fails"


def ask(role, target=None, question="What does it show?", **more):
    """One of a Judge's `next_spawns`."""
    return {"role": role, "target": target, "sub_question": question, **more}


def archive(branch):
    return {"branch": branch, "confidence": "low", "archive": True, "reason": "Refuted."}


def question(text, blocking=False):
    return {"question": text, "blocking": blocking, "why": "It matters."}


def flaw(repeats=None):
    return {"where": "cycle 1", "quotation": "always", "kind": "overclaim", "reason": "One run.", "repeats": repeats}


class Offline:
    def __init__(self, task=TASK, **framing):
        self.run = Run.new(PROTOCOL)
        self.state = self.run.state
        self.lines, self.files, self.calls, self.briefs = [], {}, {}, {}
        self.record(opening(task, **{"criteria": ["Name the cause"], "kind": "coding"} | framing))
        self.record(Resumed())

    def record(self, event):
        since = self.run.seq
        self.lines.append(Record(since + 1, START + timedelta(milliseconds=since), event).line())
        self.run.apply(PROTOCOL.vocabulary.parse(self.lines[-1]))
        self.files = written(self.files, PROTOCOL.files(self.run, since))
        self.calls = {key: call for key, call in self.calls.items() if key in self.run.calls.running}

    def advance(self, until=()):
        """As the engine does: stop what is unwanted, journal what is decided, start what is new."""
        run = self.run
        for _ in range(50):
            steps, running = PROTOCOL.decide(run), run.status == "running"
            wanted = {step.key: step for step in steps if isinstance(step, AgentCall) and (step.aside or running)}
            if unwanted := sorted(self.calls.keys() - wanted.keys()):
                for key in unwanted:
                    self.record(CallStopped(key=key))
                continue
            event = next((step.event for step in steps if isinstance(step, Emit)), None)
            if event is None or not running or (isinstance(event, Parked | Ended) and self.calls):
                for call in wanted.values():
                    affordable = call.aside or call.uses_reserve or not run.out_of_budget
                    if call.key not in self.calls and affordable and not run.pause:
                        self.start(call)
                return
            self.record(event)
            if isinstance(event, until):
                return
        raise AssertionError("the protocol decides without end")

    def start(self, call):
        brief = call.brief(ROOM)
        self.briefs[call.key] = "\n\n".join([*brief.shared, *brief.own])
        fields = {name: getattr(call, name) for name in ("key", "role", "subject", "aside")}
        self.record(CallStarted(**fields, system="", tools="", own=[]))
        self.calls[call.key] = call

    def finish(self, key, changes=()):
        if changes == FAILS:
            return self.record(CallFailed(key=key, reason="it broke"))
        call = self.calls[key]
        result = RESULTS[call.role] | dict(changes)
        call.check(call.result.model_validate(result))
        return self.record(CallFinished(key=key, turn=TURN, result=result))

    def cycle(self, **by_role):
        """Play to the end of one cycle, or of whatever is under way. Returns the latest cycle's spawns."""
        self.advance()
        cycle = self.state.open_cycle
        while self.calls:
            key, call = next(iter(self.calls.items()))
            self.finish(key, by_role.get(call.role, {}))
            self.advance(until=CycleClosed)
            if cycle and cycle.closed:
                break
        return [(spawn.role, spawn.target) for cycle in self.state.cycles[-1:] for spawn in cycle.spawns]

    def through(self, number, **by_role):
        """Play until that cycle has closed."""
        for _ in range(number - self.state.cycle + bool(self.state.open_cycle)):
            self.cycle(**by_role)
        assert self.state.cycle == number and not self.state.open_cycle
        return self

    def send(self, command):
        self.run.admit(command)
        self.record(command)

    def steer(self, choice, **fields):
        self.send(Answer(choice=choice, **fields))

    def answer(self, choice, **fields):
        self.send(Answer(question=self.waiting().id, choice=choice, **fields))

    def waiting(self):
        """The question that the run stops on, if it does."""
        self.advance()
        return next(iter(self.run.questions.values()), None)

    @property
    def closed(self):
        return self.state.cycles[-1].closed


def written(files, changes):
    return {name: "".join(text) for name, text in (files | dict(changes)).items() if text is not None}
