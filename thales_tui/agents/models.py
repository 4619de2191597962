"""What we know of a model without asking it: limits, abilities and price."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from thales_tui.agents.events import Charge
from thales_tui.config import PriceSettings

BYTES_PER_TOKEN = 3  # on the low side, so that sizes are overestimated
SEARCH_FEE = 0.01  # US dollars
US_ONLY = 1.1  # times the listed price, where an account keeps its inference in the United States
_PROBE = 200_000  # tokens: enough to reach a model's dearest tier


@dataclass(frozen=True)
class Rates:
    """US dollars a token. `dearest` is the most that an input token can cost: a one-hour cache write."""

    input: float
    output: float
    dearest: float
    cached: float
    search: float = SEARCH_FEE  # for each, not a token


@dataclass(frozen=True)
class Model:
    name: str
    window: int
    rates: Rates | None
    listed: bool  # priced by genai-prices, not by the user

    @property
    def is_claude(self) -> bool:
        return "claude" in self.name

    @cached_property
    def version(self) -> tuple[int, int]:
        """A Claude model whose name has no version is taken to be a new one."""
        named = re.search(r"claude-(?:[a-z]+-)?(\d{1,2})(?:[-.](\d)(?!\d))?", self.name)
        return (int(named[1]), int(named[2] or 0)) if named else (99, 0)

    @property
    def thinks_adaptively(self) -> bool:
        return self.is_claude and self.version >= (4, 6)

    @property
    def max_output(self) -> int:
        most = 16_000 if not self.is_claude else 64_000 if self.version >= (4, 5) else 8_192
        return min(most, self.window // 4)

    def nearest_effort(self, wanted: str | None) -> str | None:
        """The models before 4.7 lack some levels, and refuse a request that names one."""
        if self.thinks_adaptively:
            return "high" if wanted == "xhigh" and self.version == (4, 6) else wanted
        if self.is_claude and "opus" in self.name and self.version == (4, 5):
            return "high" if wanted in ("xhigh", "max") else wanted
        return None

    def charge(self, usage: dict[str, Any]) -> Charge:
        fresh, written, cached, output = (
            usage.get(f"{name}_tokens") or 0 for name in ("input", "cache_creation_input", "cache_read_input", "output")
        )
        usd = None
        if self.listed:
            # Only a stream's first event splits the writes by lifetime, and a gateway's split may not add up.
            hour = min(written, usage.get("cache_creation", {}).get("ephemeral_1h_input_tokens", 0))
            usd = float(_price(self.name, usage | {"cache_creation": {"ephemeral_1h_input_tokens": hour}}).total_price)
            usd *= US_ONLY if usage.get("inference_geo") == "us" else 1
        elif self.rates:
            usd = (fresh + written + cached) * self.rates.input + output * self.rates.output
            usd += usage.get("server_tool_use", {}).get("web_search_requests", 0) * self.rates.search
        return Charge(fresh=fresh, written=written, cached=cached, output=output, usd=usd)


@cache
def describe(name: str, window: int | None = None, price: PriceSettings | None = None) -> Model:
    """`window` and `price` are the user's own figures, which outrank ours."""
    rates: Rates | None
    try:
        dearest = _price(name, {"cache_creation_input_tokens": _PROBE, "cache_creation": {
            "ephemeral_1h_input_tokens": _PROBE}})  # fmt: skip
        plain = _price(name, {"input_tokens": _PROBE, "output_tokens": _PROBE})
        read = _price(name, {"cache_read_input_tokens": _PROBE})
        costs = (plain.input_price, plain.output_price, dearest.total_price, read.total_price)
        rates, known_window = Rates(*(float(cost) / _PROBE for cost in costs)), plain.model.context_window
    except LookupError:
        rates = known_window = None
    listed = rates is not None and price is None
    if price:
        rates = Rates(price.input / 1e6, price.output / 1e6, price.input / 1e6, price.input / 1e6)
    return Model(name, window or known_window or (200_000 if "claude" in name else 32_000), rates, listed)


def _price(name: str, usage: dict[str, Any]) -> Any:
    import genai_prices  # a fifth of a second, which only a run should pay

    response = {"model": name, "usage": {"input_tokens": 0, "output_tokens": 0} | usage}
    return genai_prices.extract_usage(response, provider_id="anthropic").calc_price()
