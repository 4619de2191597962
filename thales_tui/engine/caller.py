"""Performing a step: the engine's side of an agent's work, and of any other."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from thales_tui.agents import models, request
from thales_tui.agents.call import AgentCall, Allowance, Halt, UnknownModel
from thales_tui.agents.conversation import Conversation, size
from thales_tui.agents.events import CallFinished, CallResumed, Fragment, Noticed, WindowLearned
from thales_tui.agents.failures import Failed, NoWeb, TooLong
from thales_tui.agents.loop import Agent
from thales_tui.agents.models import BYTES_PER_TOKEN, Model
from thales_tui.agents.service import Service
from thales_tui.config import Settings
from thales_tui.engine.asker import Asker
from thales_tui.engine.briefs import BriefWriter, read_conversation
from thales_tui.engine.budget import Budget
from thales_tui.engine.recorder import Recorder
from thales_tui.engine.steps import Work
from thales_tui.runs.events import Event
from thales_tui.tools.base import Context
from thales_tui.tools.bench import Bench
from thales_tui.tools.events import Evidence
from thales_tui.tools.evidence import citation_faults
from thales_tui.tools.mcp import McpServers

BRIEF_SHARE = 0.7  # of the model's window
HANDED_OVER = "You left the screen."


class Caller:
    def __init__(self, recorder: Recorder[Any], settings: Settings, stream: Callable[[Fragment], None]) -> None:
        self.halt: str | None = None
        self.winding_down = False
        self.changed = asyncio.Event()
        self._recorder, self._run, self._settings, self._stream = recorder, recorder.run, settings, stream
        self._briefs = BriefWriter(recorder)
        self._budget = Budget(self._run)
        self.asker = Asker(recorder)
        self._bench = Bench(recorder.folder, self._run.lab, recorder.journal, settings.sandbox, self.record)
        self._mcp = McpServers(settings.mcp, recorder.folder.project, self._notice)
        self._service = Service(self, settings, self._run.settings)
        self._misspelt = {meant: name for name, meant in self._run.settings.unknown_roles().items()}
        self._no_web: set[str] = set()  # the models for which the server has refused it

    async def perform(self, work: Work) -> None:
        if work.workspace is not None and (warning := await self._bench.ensure_base()):
            self._notice(warning)
        if isinstance(work, AgentCall):
            return await self._call(work)
        tree = (
            await self._bench.restore(self._run.lab.kept.get(work.workspace, "")) if work.workspace is not None else ""
        )
        return self.record(await work.action(Context(self._bench, tree, self.asker.asking(work.key, work.key))))

    async def close(self) -> None:
        await self._service.close()
        await self._mcp.close()
        self._bench.close()

    async def _call(self, call: AgentCall) -> None:
        if call.afresh and self._has_outgrown(call):
            self._notice(f"The conversation of {call.role} grew too long for its model, so it starts afresh.")
            call = call.afresh
        if call.mcp and (theirs := await self._mcp.tools()):
            call = replace(call, tools=[*call.tools, *theirs])
        web = self._run.settings.web and (call.model or self._run.settings.model_for(call.role)) not in self._no_web
        if call.web and not web:
            call = replace(call, web=())
        afresh = False
        while True:
            model = self._model(call.role, call.model)
            self._notice_limits(call, model)
            talk = self._open(call, model, afresh)
            briefed = self._run.seq
            await asyncio.sleep(0)  # lets the agents that start with this one share its sync
            if self._recorder.on_disk < briefed:  # no agent starts before its plan is there
                self._recorder.write_files()
            try:
                await Agent(call, talk, model, self._settings.max_turns * call.turns, self._service, self).work()
                return self._briefs.keep(call, talk)
            except UnknownModel:
                if not call.has_fallback:
                    raise
                raise Failed(f"the server has no model named {model.name}", resumable=True) from None
            except NoWeb as refusal:
                if not call.web or talk.later:
                    raise
                self._notice(f"{model.name} cannot search the web here, so agents work without it: {refusal}.")
                self._no_web.add(model.name)
                call, afresh = replace(call, web=()), True
            except TooLong as error:
                # Our estimate of the window or of the brief was off. Brief again, for a smaller one.
                smaller = min(error.window or model.window, model.window - 1, talk.tokens)
                if talk.turns or call.continues or (afresh and smaller < model.window // 8):
                    raise Failed(str(error)) from None
                self.record(WindowLearned(model=model.name, tokens=smaller))
                afresh = True

    def _has_outgrown(self, call: AgentCall) -> bool:
        earlier = self._run.calls.by_key[call.continues or ""]
        return earlier.tokens > BRIEF_SHARE * self._model(call.role, call.model).window

    def _open(self, call: AgentCall, model: Model, afresh: bool) -> Conversation:
        """Pick up a conversation that has paid-for turns, else begin one with the brief as it is now."""
        earlier = self._run.calls.by_key.get(call.key)
        if earlier and not afresh and (earlier.failure is None or earlier.failure.resumable):
            conversation = read_conversation(self._recorder.journal, self._run.calls, call.key)
            if conversation.turns:
                self.record(CallResumed(key=call.key))
                return conversation
        tools = request.tool_definitions(call, model)
        room = int(model.window * BRIEF_SHARE * BYTES_PER_TOKEN) - size(tools)
        brief = call.brief(room)
        if (needed := brief.size) > room:
            raise Halt(
                f"What the {call.role} must read in full is about {(needed + size(tools)) // BYTES_PER_TOKEN:,} "
                f"tokens, too much for {model.name}'s window of {model.window:,}. "
                "Use a model with a larger one (--model), or correct the context_window setting."
            )
        return self._briefs.start(call, brief, tools)

    def shortfall(self, call: AgentCall) -> str:
        """Which limit stands in the way of a call, and how to raise it."""
        spent, settings = self._run.calls.spent, self._run.settings
        if self._model(call.role, call.model).rates is None:
            used = f"{spent.unpriced_tokens:,} of {settings.token_cap:,} tokens used"
            return f"The token cap cannot cover another call ({used}). Raise it with --token-cap."
        used = f"${spent.usd:.2f} of ${settings.budget:.2f} spent"
        return f"The budget cannot cover another call ({used}). Raise it with --budget."

    def _model(self, role: str, named: str = "") -> Model:
        name = named or self._run.settings.model_for(role)
        window = self._run.windows.get(name, self._settings.context_window)
        return models.describe(name, window, self._settings.price_of(name))

    def _notice_limits(self, call: AgentCall, model: Model) -> None:
        if name := self._misspelt.get(call.role):
            self._notice(f"[roles.{name}] does not apply to the {call.role}. Did you mean [roles.{call.role}]?")
        if model.rates is None:
            cap = self._run.settings.token_cap
            self._notice(f"The price of {model.name} is unknown, so the run is capped at {cap:,} tokens.")
        if call.web and not model.is_claude:
            self._notice(f"{model.name} has no web search, so agents work without it.")

    def _notice(self, text: str) -> None:
        self.record(Noticed(text=text))

    def record(self, *events: Event) -> None:
        news = [event for event in events if not (isinstance(event, Noticed) and event.text in self._run.notices)]
        if news:
            # The driver, which a finished call wakes, syncs once for all that finished together.
            self._recorder.record(*news, sync=not isinstance(news[-1], CallFinished))
        if any(isinstance(event, self._run.protocol.own_kinds) for event in news):
            self.changed.set()  # the protocol may want something else now

    def stream(self, fragment: Fragment) -> None:
        self._stream(fragment)

    async def context(self, call: AgentCall, use: str, starts: int) -> Context:
        known = self._run.calls.by_key[call.key]
        tree = await self._bench.restore(known.tree or known.start.tree) if call.workspace is not None else ""
        # A server may use a tool call's id again, so an approval is tied to the turn as well.
        place = f"{call.key}:{known.turn_seq}:{use}"
        ask = self.asker.asking(call.key, place)
        takes_pdf = self._model(call.role, call.model).is_claude
        who = f"The {call.role}" + f" ({call.subject})" * bool(call.subject)
        return Context(self._bench, tree, ask, starts, takes_pdf, place, who)

    def numbered(self, evidence: Evidence | None) -> Evidence | None:
        return evidence and self._run.lab.numbered(evidence)

    def citation_faults(self, result: BaseModel) -> list[str]:
        return list(citation_faults(result, self._run.lab, self._recorder.journal))

    def is_dear(self, model: Model, tokens: int) -> bool:
        return self._budget.is_dear(model, tokens)

    @asynccontextmanager
    async def reserve(self, call: AgentCall, model: Model, prompt: int) -> AsyncIterator[Allowance]:
        if call.stop_at and self._run.calls.spent.usd >= call.stop_at[0]:
            raise Failed(call.stop_at[1])
        keep_back = 0.0
        if not call.uses_reserve and (last := self._run.protocol.reserve(self._run)):
            closer = self._model(last[0])
            if (closer.rates is None) == (model.rates is None):
                # Where the server cannot count, that call too will need a token's cost for each byte.
                brief = min(last[1] // BYTES_PER_TOKEN, closer.window)
                brief *= 1 if self._service.counts_tokens else BYTES_PER_TOKEN
                keep_back = self._budget.cost_of_last_call(closer, brief)
        async with self._budget.hold(model, prompt, keep_back, web=bool(call.web) and model.is_claude) as allowance:
            if self.halt:
                raise Halt(self.halt)
            if self.winding_down and not call.aside:
                raise Halt(HANDED_OVER)
            yield allowance
