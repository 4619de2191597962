"""An agent at work: ask for a turn, run its tools, and repeat until it hands in a valid result."""

import asyncio
import errno
from dataclasses import dataclass
from itertools import groupby

from pydantic import ValidationError

from thales_tui.agents.call import AgentCall, Host, Rejected
from thales_tui.agents.conversation import Conversation
from thales_tui.agents.events import (
    AgentTold,
    Block,
    CallFinished,
    Noticed,
    SourceSaved,
    ToolFinished,
    ToolStarted,
    Turn,
    TurnFinished,
)
from thales_tui.agents.failures import Failed
from thales_tui.agents.models import Model
from thales_tui.agents.request import WEB_TOOLS
from thales_tui.agents.service import Service, Unusable
from thales_tui.config import problems
from thales_tui.runs.events import Event
from thales_tui.text import encodable, one_line
from thales_tui.tools import web
from thales_tui.tools.base import MAX_SHOWN, Output, ToolError

ATTEMPTS = 3
OUT_OF_ROOM = "You are nearly out of room."
NEARLY_FULL = 0.85  # of the context window


@dataclass
class Agent:
    call: AgentCall
    conversation: Conversation
    model: Model
    max_turns: int
    service: Service
    host: Host
    last_fault: str = "it was sent back each time"

    async def work(self) -> None:
        """Ends with `CallFinished` in the journal, or raises."""
        while True:
            await self._use_tools()
            self._steer()
            try:
                turn = await self.service.turn(self.call, self.model, self.conversation)
            except Unusable as unusable:
                self._strike(str(unusable), unusable.advice)
                continue
            if self._finish(turn):
                return

    def _finish(self, turn: Turn) -> bool:
        """Journal the turn, as the call's last if it brings a valid result."""
        call, uses = self.call, turn.tool_uses
        for text, evidence in web.sources([*self.conversation.open_searches, *turn.content]):
            self._record(SourceSaved(key=call.key, text=text, evidence=self.host.numbered(evidence)))
        if call.result is None and not uses and turn.stop_reason != "pause_turn":
            self._record(CallFinished(key=call.key, turn=turn))
            return True
        if len(uses) == 1 and uses[0]["name"] == call.submit and self._fault_in(uses[0]) is None:
            rest = turn.model_copy(update={"content": [b for b in turn.content if b is not uses[0]]})
            self._record(CallFinished(key=call.key, turn=rest, result=uses[0]["input"]))
            return True
        self._record(TurnFinished(key=call.key, turn=turn))
        return False

    def _fault_in(self, use: Block) -> str | None:
        assert self.call.result
        try:
            result = self.call.result.model_validate(use["input"])
            if faults := self.host.citation_faults(result):
                return "; ".join(faults)
            self.call.check(result)
        except ValidationError as error:
            return "; ".join(problems(error))
        except Rejected as rejection:
            return str(rejection)
        return None

    def _steer(self) -> None:
        """Before each request: remind, warn or give up."""
        talk, call = self.conversation, self.call
        last, paused = talk.last_turn, talk.mid_turn
        if talk.sources and call.result and not paused:
            saved = "\n".join(talk.sources)
            self._record(
                AgentTold(key=call.key, text=f"Saved as evidence that you can cite in {call.submit}:\n{saved}")
            )
        if last and not (last.tool_uses or paused or talk.told):
            fault = f"it never called {call.submit}; the model or its server may not support tools"
            self._strike(fault, f"Nothing is recorded until you call {call.submit}. Call it now.")
        if talk.strikes >= ATTEMPTS:
            raise Failed(f"no valid result in {ATTEMPTS} attempts: {one_line(self.last_fault, 400)}")
        if talk.turns >= self.max_turns:
            raise Failed(f"it used all {self.max_turns} turns without finishing")
        short = talk.turns >= self.max_turns - 2 or talk.measured > NEARLY_FULL * self.model.window
        if short and last and not paused and not any(told.startswith(OUT_OF_ROOM) for told in talk.told):
            finish = f"Call {call.submit}" if call.result else "Finish"
            warning = f"{OUT_OF_ROOM} {finish} now with what you have, and say what is missing."
            self._record(AgentTold(key=call.key, text=warning))

    def _strike(self, fault: str, advice: str) -> None:
        self.last_fault = fault
        self._record(AgentTold(key=self.call.key, text="" if self.conversation.mid_turn else advice, strike=True))

    async def _use_tools(self) -> None:
        """Calls that only read run at once. One that writes waits for those before it, and holds up the rest."""
        writers = {tool.name for tool in self.call.tools if tool.writes}
        for writes, group in groupby(list(self.conversation.unanswered.values()), lambda use: use["name"] in writers):
            for together in [[use] for use in group] if writes else [list(group)]:
                try:
                    async with asyncio.TaskGroup() as tasks:
                        for use in together:
                            tasks.create_task(self._use(use))
                except ExceptionGroup as errors:
                    raise errors.exceptions[0] from None

    async def _use(self, use: Block) -> None:
        call, strike = self.call, False
        try:
            if call.result and use["name"] == call.submit:
                if fault := self._fault_in(use):
                    self.last_fault, strike = fault, True
                    raise ToolError(f"Not accepted: {fault}\nCorrect that, and submit the whole result again.")
                raise ToolError(f"Not accepted yet. Read the other results, then call {call.submit} alone.")
            output, is_error = await self._run(use), False
        except ToolError as error:
            output, is_error = Output(str(error)), True
        self._record(
            ToolFinished(
                key=call.key,
                use=use["id"],
                text=encodable(output.text),
                limit=len(output.text) if output.whole else min(MAX_SHOWN, self.model.window // 2),
                is_error=is_error,
                strike=strike,
                evidence=self.host.numbered(output.evidence),
                tree=output.tree,
                pdf=output.pdf,
                effect=output.effect,
            )
        )

    async def _run(self, use: Block) -> Output:
        """The dispatcher: an agent gets the tools of its call, whatever else it asks for."""
        tool = next((tool for tool in self.call.tools if tool.name == use["name"]), None)
        if tool is None:
            if self.call.web and use["name"] in WEB_TOOLS:
                self.host.record(Noticed(text="This server cannot search the web, so agents work without it."))
            yours = [tool.name for tool in self.call.tools] + [self.call.submit] * bool(self.call.result)
            raise ToolError(f"You have no tool named {use['name']}. Yours are: {', '.join(yours) or 'none'}.")
        try:
            arguments = tool.arguments.model_validate(use["input"])
        except ValidationError as error:
            raise ToolError("; ".join(problems(error))) from None
        context = await self.host.context(self.call, use["id"], self.conversation.starts[use["id"]])
        if tool.permit:
            await tool.permit(arguments, context)
        self._record(ToolStarted(key=self.call.key, use=use["id"]))
        try:
            return await tool.run(arguments, context)
        except (OSError, ValueError) as error:  # a path that the system cannot take, say
            if getattr(error, "errno", None) == errno.ENOSPC:
                raise
            raise ToolError(f"{tool.name} failed: {error}") from None

    def _record(self, event: Event) -> None:
        self.host.record(event)
        self.conversation.apply(event)
