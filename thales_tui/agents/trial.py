"""A few cheap requests, laid out as a run's are, to see what a server and a key can really do."""

from collections.abc import AsyncIterator
from dataclasses import replace

from thales_tui.agents import request
from thales_tui.agents.call import AgentCall, Brief
from thales_tui.agents.client import Client
from thales_tui.agents.conversation import Conversation, Opening
from thales_tui.agents.events import Charge, ToolFinished, Turn, TurnFinished
from thales_tui.agents.failures import Failed, NoWeb
from thales_tui.agents.models import Model
from thales_tui.agents.results import Result
from thales_tui.agents.service import finished
from thales_tui.agents.stream import Reply

MAX_TOKENS = 2_000
_SYSTEM = "You are checking a connection. Do just what the last instructions say."
# Longer than any model's least cacheable prompt, 4,096 tokens.
_LEDGER = "".join(f"Entry {number}: nothing was found here.\n" for number in range(520))
_ASK = "Work out the sum of the primes between 50 and 80, and call submit_trial with it. Use no other tool."


class Sum(Result):
    total: int


class Trial:
    def __init__(self, client: Client, model: Model, effort: str | None, web: bool) -> None:
        self._client, self._model, self._effort = client, model, effort
        self._call = AgentCall(
            "trial", "trial", lambda room: Brief("", []), result=Sum, web=tuple(request.WEB_TOOLS) * web
        )
        self.charges: list[Charge] = []

    async def checks(self) -> AsyncIterator[tuple[str, bool, str]]:
        """Each check's topic, whether it passed, and what was seen. Raises as a run's request would."""
        no_web = "turned off" if not self._call.web else "" if self._model.is_claude else "only Claude models search"
        try:
            turn = await self._turn(talk := self._open(_ASK))
        except NoWeb as refusal:
            no_web, self._call = f"refused, so agents will work without them ({refusal})", replace(self._call, web=())
            turn = await self._turn(talk := self._open(_ASK))
        yield "stream", True, f"{self._model.name} replied from {self._client.address}"
        yield "web", not no_web, no_web or "the search and fetch tools are accepted (not used)"
        if not turn.tool_uses:
            raise Failed("the model called no tool. Runs need a model and a server with tool support")
        talk.apply(TurnFinished(key="trial", turn=turn))
        for use in turn.tool_uses:
            talk.apply(ToolFinished(key="trial", use=use["id"], text="Accepted. Now reply with the word Done."))
        await self._turn(talk)
        yield "tools", True, "a call and its result made the round trip"
        thought = any("thinking" in block["type"] for block in turn.content)
        yield "thinking", thought, "sent back and accepted" if thought else "the model did none, so it is not tried"
        cached = (await self._turn(self._open("Reply with the word Done."))).charge.cached
        miss = "no hit was reported, so each agent may pay for the whole ledger"
        yield "cache", cached > 0, f"a second agent read {cached:,} tokens from it" if cached else miss

    def _open(self, instructions: str) -> Conversation:
        return Conversation(
            Opening(_SYSTEM, request.tool_definitions(self._call, self._model), [_LEDGER], [instructions])
        )

    async def _turn(self, talk: Conversation) -> Turn:
        parameters = request.parameters(talk, self._model, self._effort, min(MAX_TOKENS, self._model.max_output))
        reply = Reply("trial", lambda fragment: None, talk.tokens, MAX_TOKENS)
        try:
            await self._client.stream(parameters, reply)
        finally:
            self.charges.append(self._model.charge(reply.usage()))
        return finished(reply, self.charges[-1], 0, short_of_money=False)
