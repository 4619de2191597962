"""Getting one turn out of the model's service, with waits that the user can see."""

import asyncio
import gc
import random
import time
from typing import TYPE_CHECKING

from thales_tui.agents import request
from thales_tui.agents.call import AgentCall, Halt, Host, OutOfBudget
from thales_tui.agents.conversation import Conversation
from thales_tui.agents.events import Charge, RequestFailed, ThinkingDropped, Turn
from thales_tui.agents.failures import Failed, StaleThinking, Transient
from thales_tui.agents.models import BYTES_PER_TOKEN, Model
from thales_tui.agents.stream import Reply
from thales_tui.config import RunSettings, Settings

if TYPE_CHECKING:
    from thales_tui.agents.client import Client

LONGEST_BACKOFF = 60
LONGEST_WAIT = 900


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

    async def _attempt(self, call: AgentCall, model: Model, conversation: Conversation, failures: int) -> Turn:
        client = self._connect()
        prompt = conversation.measured + conversation.unmeasured // BYTES_PER_TOKEN
        async with self._host.reserve(call, model, prompt) as allowance:
            effort = self._run_settings.effort_for(call.role)
            reply, began = Reply(call.key, self._host.stream), time.monotonic()
            try:
                await client.stream(request.parameters(conversation, model, effort, allowance.max_tokens), reply)
                turn = _finished(reply, model.charge(reply.usage()), time.monotonic() - began, allowance.short)
                _notice_truncation(model, prompt, turn.charge, client.address)
                return turn
            except BaseException as error:
                # Even a cancelled request is billed for what it produced.
                wait = None
                if isinstance(error, Transient):
                    wait = error.wait = self._wait(error.wait, failures)
                charge = model.charge(reply.usage()) if reply.usage() else Charge()
                if charge.prompt or wait is not None:
                    cause = str(error) or "stopped"
                    self._host.record(RequestFailed(key=call.key, cause=cause, charge=charge, wait=wait))
                raise

    def _wait(self, named: float | None, failures: int) -> float | None:
        """Seconds until the next try, or None to give up."""
        if failures >= self._settings.retries or (named or 0) > LONGEST_WAIT:
            return None
        backoff = min(LONGEST_BACKOFF, self._settings.retry_delay * 2.0**failures) * random.uniform(0.75, 1)
        return round(backoff if named is None else named, 3)

    def _connect(self) -> "Client":
        if self._client is None:
            # Collections during this import would stall the screen's thread as well.
            gc.disable()
            try:
                from thales_tui.agents.client import Client
            finally:
                gc.enable()
            settings = self._settings
            self._client = Client(settings.base_url, settings.api_keys, settings.silence_limit)
        return self._client


def _finished(reply: Reply, charge: Charge, seconds: float, short_of_money: bool) -> Turn:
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
    if reply.stop_reason != "tool_use":
        content = [block for block in content if block["type"] != "tool_use"]
    return Turn(content=content, stop_reason=reply.stop_reason, seconds=round(seconds, 3), charge=charge)


def _notice_truncation(model: Model, estimate: int, charge: Charge, address: str) -> None:
    """Some local servers cut a long prompt without a word. Only their token count gives it away."""
    if not model.listed and 256 <= charge.prompt < estimate / 3:
        raise Halt(
            f"{address} read only {charge.prompt:,} tokens of a prompt of about {estimate:,}, so it is cutting "
            "prompts short or dropping the tools. Raise its context length, and use a model with tool support."
        )
