"""Money is set aside before each request, for the worst that it could cost."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import astuple
from functools import cache
from typing import Any

from thales_tui.agents import request
from thales_tui.agents.call import Allowance, OutOfBudget
from thales_tui.agents.models import US_ONLY, Model, Rates
from thales_tui.engine.run import Run

LEAST_OUTPUT = 4_000  # tokens: with less, a thinking model cannot finish a reply
AMPLE_OUTPUT = 16_000
FRAMING = 1_000  # tokens that the API adds to a prompt, mostly to explain its tools
_BY_THE_TOKEN = Rates(1, 1, 1, 1, 0)  # a model with no known price draws on the token cap instead


class Budget:
    def __init__(self, run: Run[Any]) -> None:
        self._run = run
        self._held: dict[object, tuple[bool, float]] = {}
        self._released = asyncio.Event()

    def cost_of_last_call(self, model: Model, prompt: int) -> float:
        """What to keep back for a call that must still be possible when the rest is spent."""
        rates = _highest_rates(model)
        share = 0.05 * self._limit(model) / rates.output if rates.output else 0
        return (prompt + FRAMING) * rates.dearest + min(max(share, 2 * LEAST_OUTPUT), model.max_output) * rates.output

    def is_dear(self, model: Model, tokens: int) -> bool:
        """Holding this much for a prompt could keep other requests waiting."""
        return tokens * _highest_rates(model).dearest > self._left(model) / 16

    @asynccontextmanager
    async def hold(self, model: Model, prompt: int, keep_back: float, web: bool = False) -> AsyncIterator[Allowance]:
        """Wait for other requests to release what this one needs. Raises OutOfBudget if none holds any."""
        rates, priced = _highest_rates(model), model.rates is not None
        ample, least = (min(tokens, model.max_output) for tokens in (AMPLE_OUTPUT, LEAST_OUTPUT))
        prompt += FRAMING
        reading = _cost_with_web(rates, prompt) if web else prompt * rates.dearest
        while True:
            held = [amount for in_dollars, amount in self._held.values() if in_dollars == priced]
            free = self._left(model) - sum(held) - keep_back - reading
            affordable = int(free / rates.output) if rates.output else model.max_output * 4 * (free >= 0)
            if affordable >= (ample if held else least):
                break
            if not held:
                raise OutOfBudget
            self._released.clear()
            await self._released.wait()
        # A quarter of what is free, so that the first of several agents does not starve the rest.
        output = min(model.max_output, affordable, max(ample, affordable // 4))
        self._held[ticket := object()] = (priced, reading + output * rates.output)
        try:
            yield Allowance(output, short=output < ample)
        finally:
            del self._held[ticket]
            self._released.set()

    def _limit(self, model: Model) -> float:
        return self._run.settings.budget if model.rates else self._run.settings.token_cap

    def _left(self, model: Model) -> float:
        spent = self._run.calls.spent
        return self._limit(model) - (spent.usd if model.rates else spent.unpriced_tokens)


@cache
def _highest_rates(model: Model) -> Rates:
    """Only a reply says where it was made."""
    if model.rates and model.listed:
        return Rates(*(rate * US_ONLY for rate in astuple(model.rates)))
    return model.rates or _BY_THE_TOKEN


def _cost_with_web(rates: Rates, prompt: int) -> float:
    """After each search or fetch, the server reads all that came before it again, from its cache."""
    again = 2 * request.WEB_USES * (prompt + request.WEB_TOKENS // 2)
    return (prompt + request.WEB_TOKENS) * rates.dearest + again * rates.cached + request.WEB_USES * rates.search
