"""Getting one turn out of the model's service, with waits that the user can see."""

import asyncio
import gc
import json
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from thales_tui.agents import audit, request
from thales_tui.agents.call import AgentCall, Halt, Host, OutOfBudget, QuotaSpent
from thales_tui.agents.conversation import Conversation
from thales_tui.agents.credentials import ANTHROPIC
from thales_tui.agents.events import Charge, RequestFailed, ThinkingDropped, Turn
from thales_tui.agents.failures import Failed, StaleThinking, TooLong, Transient
from thales_tui.agents.models import BYTES_PER_TOKEN, Model
from thales_tui.agents.stream import Reply
from thales_tui.config import RunSettings, Settings

if TYPE_CHECKING:
    from thales_tui.agents.client import Client

LONGEST_BACKOFF = 60
LONGEST_WAIT = 900
_AUDIT = "checking that the server reads the whole prompt"


class Unusable(Exception):
    """The model's own reply cannot be used. `advice` tells it how to do better."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(cause)
        self.advice = advice


class Service:
    """Shared by a run's agents, so that when one is throttled all of them hold back."""

    def __init__(self, host: Host, settings: Settings, run_settings: RunSettings) -> None:
        self._host, self._settings, self._run_settings = host, settings, run_settings
        self._client: Client | None = None
        self._calm_at = 0.0
        self._quota_spent = ""
        self.counts_tokens = True  # as far as we know
        self._counting_is_down = False
        self._audited: dict[str, int] = {}  # by model, the estimated size of a prompt that it read whole

    async def turn(self, call: AgentCall, model: Model, conversation: Conversation) -> Turn:
        failures, dropped_thinking = 0, False
        while True:
            while (cooldown := self._calm_at - time.monotonic()) > 0:
                await asyncio.sleep(cooldown)
            try:
                return await self._attempt(call, model, conversation, failures)
            except StaleThinking as error:
                if dropped_thinking:
                    raise Failed(f"the server refused the request ({error})") from None
                dropped_thinking = True
                self._host.record(dropped := ThinkingDropped(key=call.key))
                conversation.apply(dropped)
            except Transient as error:
                failures += 1
                if error.wait is None:
                    raise Failed(f"{error} (tried {failures} times)", resumable=True) from None
                self._calm_at = max(self._calm_at, time.monotonic() + error.wait)

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def _attempt(self, call: AgentCall, model: Model, talk: Conversation, failures: int) -> Turn:
        client, effort = self._connect(), self._run_settings.effort_for(call.role)
        prompt = talk.most_tokens(await self._counted(call, model, talk, failures))
        async with self._host.reserve(call, model, prompt) as allowance:
            if self._quota_spent:
                raise QuotaSpent(self._quota_spent)
            reply, began = Reply(call.key, self._host.stream, talk.tokens, allowance.max_tokens), time.monotonic()
            with self._accounted(call, failures, lambda: model.charge(usage) if (usage := reply.usage()) else Charge()):
                await client.stream(request.parameters(talk, model, effort, allowance.max_tokens), reply)
                turn = finished(reply, model.charge(reply.usage()), time.monotonic() - began, allowance.short)
        return turn if client.address == ANTHROPIC else await self._audit(call, model, talk, turn, reply.counted)

    @contextmanager
    def _accounted(self, call: AgentCall, failures: int, cost: Callable[[], Charge]) -> Iterator[None]:
        """Journal a request that fails. Even a cancelled one is billed for what it produced."""
        try:
            yield
        except BaseException as error:
            wait = None
            if isinstance(error, QuotaSpent):
                self._quota_spent = str(error)
            if isinstance(error, Transient):
                wait = error.wait = self._wait(error.wait, failures)
            if (charge := cost()).prompt or wait is not None:
                self._host.record(RequestFailed(key=call.key, cause=str(error) or "stopped", charge=charge, wait=wait))
            raise

    async def _counted(self, call: AgentCall, model: Model, talk: Conversation, failures: int) -> int | None:
        """A token for each byte is safe, but about four times the truth. Where that would hurt, we ask."""
        if self._counting_is_down or not self._host.is_dear(model, talk.unmeasured):
            return None
        try:
            with self._accounted(call, failures, Charge):
                counted = await self._connect().count(model.name, talk.new_blocks())
        except Transient as error:
            if error.wait is not None:
                raise
            counted, self._counting_is_down = None, True  # the retries are used up, and messages may work all the same
        self.counts_tokens = counted is not None
        return counted

    async def _audit(self, call: AgentCall, model: Model, talk: Conversation, turn: Turn, counted: int) -> Turn:
        """The turn, unless its server proves not to have read all of the prompt."""
        estimate, tools = talk.sent // BYTES_PER_TOKEN, talk.opening.tools
        cleared = estimate < 1.5 * self._audited.get(model.name, 0)
        at_limit = not model.is_claude and audit.looks_like_a_limit(counted)
        if not at_limit and (cleared or not audit.looks_short(counted, estimate, len(tools) // BYTES_PER_TOKEN)):
            return turn
        # The turn is paid for now, since it may never be used.
        self._host.record(RequestFailed(key=call.key, cause=_AUDIT, charge=turn.charge))
        least = max(estimate // 2, counted + audit.LEAST_COUNT if at_limit else 0)
        if fault := await audit.fault_of(partial(self._count, call, model), least, json.loads(tools)):
            raise Halt(f"{self._connect().address} {fault}")
        self._audited[model.name] = estimate
        return turn.model_copy(update={"charge": Charge()})

    async def _count(self, call: AgentCall, model: Model, probe: dict[str, Any]) -> int:
        estimate = len(json.dumps(probe)) // BYTES_PER_TOKEN
        reply = Reply(call.key, lambda fragment: None, estimate, 1)
        # On the side, since a run that is winding down would otherwise drop the turn that this checks.
        async with self._host.reserve(replace(call, web=(), aside=True), model, estimate):
            try:
                with suppress(Transient, TooLong, Failed):
                    await self._connect().stream(probe | {"model": model.name, "max_tokens": 1}, reply)
            finally:
                self._host.record(RequestFailed(key=call.key, cause=_AUDIT, charge=model.charge(reply.usage())))
        return reply.counted

    def _wait(self, named: float | None, failures: int) -> float | None:
        """Seconds until the next try, or None to give up."""
        if failures >= self._settings.retries or (named or 0) > LONGEST_WAIT:
            return None
        backoff = min(LONGEST_BACKOFF, self._settings.retry_delay * 2.0 ** min(failures, 30)) * random.uniform(0.75, 1)
        return round(backoff if named is None else named, 3)

    def _connect(self) -> "Client":
        if self._client is None:
            # Collections during this import would stall the screen's thread as well.
            gc.disable()
            try:
                from thales_tui.agents.client import Client

                if not gc.get_freeze_count():
                    gc.freeze()  # the SDK's types live for good, and are most of what a collection would walk
            finally:
                gc.enable()
            settings = self._settings
            self._client = Client(settings.base_url, settings.api_keys, settings.silence_limit)
        return self._client


def finished(reply: Reply, charge: Charge, seconds: float, short_of_money: bool) -> Turn:
    match reply.stop_reason:
        case "end_turn" | "stop_sequence" | "tool_use" | "pause_turn":
            pass
        case "max_tokens" if short_of_money:
            raise OutOfBudget("cut off by the budget")
        case "max_tokens":
            raise Unusable(
                "the reply was cut off at the output limit",
                "Your last reply hit the output limit and was discarded. Do that step again, more briefly.",
            )
        case "refusal":
            raise Failed(f"the model declined to answer ({reply.refusal_category or 'no category given'})")
        case "model_context_window_exceeded":
            raise Failed("the model's context window filled up")
        case other:
            raise Transient(f"the reply stopped for an unusable reason ({other})")
    try:
        content = reply.content()
    except (ValueError, RecursionError):
        raise Unusable(
            "a tool call was not valid JSON",
            "Your last reply was discarded: a tool call's arguments were not valid JSON. Make the call again.",
        ) from None
    if (reply.stop_reason == "tool_use") != any(block["type"] == "tool_use" for block in content):
        raise Unusable(
            "a tool call was left unfinished",
            "Your last reply was discarded: a tool call in it was left unfinished. Make the call again.",
        )
    return Turn(content=content, stop_reason=reply.stop_reason, seconds=round(seconds, 3), charge=charge)
