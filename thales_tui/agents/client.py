"""The only module that imports the SDK, which takes nearly two seconds to load."""

import os
import re
from collections.abc import Mapping
from typing import Any

import anthropic
from pydantic import SecretStr

from thales_tui.agents.call import Halt, QuotaSpent, UnknownModel
from thales_tui.agents.credentials import NO_KEY, is_default_server
from thales_tui.agents.failures import Failed, NoWeb, StaleThinking, TooLong, Transient
from thales_tui.agents.stream import Reply
from thales_tui.text import one_line

_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}
_WINDOW = re.compile(r"(?:> |context size \(|context length is )(\d+) (?:maximum|tokens)")
_TOO_LONG = re.compile("prompt is too long|context (size|length|limit|window)")
_SPENT = re.compile("^You have reached your|credit balance is too low")
_NO_WEB = re.compile("web[ _](search|fetch)|server(-side)? tool", re.IGNORECASE)


class Client:
    def __init__(self, base_url: str | None, keys: Mapping[str, SecretStr], silence_limit: float) -> None:
        key = keys[base_url].get_secret_value() if base_url and base_url in keys else None
        self._headers: dict[str, Any] = {}
        self._own_key = key is not None or not is_default_server(base_url)
        if not is_default_server(base_url):
            key = key or "none"
            # The SDK adds these whatever the address, and they may hold a gateway's secret.
            custom = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines()
            self._headers = {line.partition(":")[0].strip(): anthropic.omit for line in custom}
            # llama.cpp drops a kept-alive connection after a stream.
            self._headers |= {"Authorization": f"Bearer {key}", "Connection": "close"}
        try:
            self._sdk = anthropic.AsyncAnthropic(
                base_url=base_url,
                api_key=key,
                max_retries=0,
                timeout=anthropic.Timeout(silence_limit, connect=10),
            )
        except anthropic.AnthropicError as error:
            raise Halt(f"The Anthropic credentials cannot be used: {error}") from None
        except Exception as error:  # the HTTP library's own, which share no base class
            raise Halt(
                f"The server's address cannot be used ({type(error).__name__}). "
                "Correct --base-url, ANTHROPIC_BASE_URL or your proxy variables."
            ) from None
        if not (self._sdk.api_key or self._sdk.auth_token or self._sdk.credentials):
            raise Halt(NO_KEY)
        if not re.fullmatch("[!-~]*", self._sdk.api_key or self._sdk.auth_token or ""):
            raise Halt("The API key has a space, a line break or a stray character in it. Set it again.")
        # Messages name the address and are journaled, and ANTHROPIC_BASE_URL may hold a password.
        self.address = str(self._sdk.base_url.copy_with(userinfo=b"", query=None)).rstrip("/")

    async def stream(self, parameters: dict[str, Any], reply: Reply) -> None:
        """Fill `reply` from one request, or raise one of `failures`, or `Halt`."""
        try:
            events = await self._sdk.messages.create(**parameters, stream=True, extra_headers=self._headers)
            async with events:
                async for event in events:
                    reply.take(event)
        except anthropic.APIStatusError as error:
            raise self._sorted(error, parameters["model"]) from None
        except anthropic.APITimeoutError:
            raise Transient(f"{self.address} went silent") from None
        except anthropic.APIConnectionError:
            raise Transient(f"the connection to {self.address} failed") from None
        except anthropic.AnthropicError as error:
            raise Halt(f"The Anthropic credentials cannot be used: {error}") from None
        except (ValueError, KeyError, AttributeError, TypeError, RecursionError):
            raise Transient(f"{self.address} sent a reply that is not a Messages API stream") from None
        if not reply.complete:
            raise Transient("the reply ended before it was complete")

    async def count(self, model: str, content: list[Any]) -> int | None:
        """The tokens of one message, which costs nothing. None if the server has no such service."""
        try:
            counted = await self._sdk.messages.count_tokens(
                model=model, messages=[{"role": "user", "content": content}], extra_headers=self._headers
            )
            return int(counted.input_tokens) or None
        except anthropic.APIStatusError as error:
            if error.status_code in (429, 502, 503, 504, 529):
                raise self._sorted(error, model) from None
        except anthropic.APIConnectionError:
            raise Transient(f"the connection to {self.address} failed") from None
        except (anthropic.AnthropicError, ValueError, AttributeError, TypeError):
            pass
        return None

    async def close(self) -> None:
        await self._sdk.close()

    def _sorted(self, error: anthropic.APIStatusError, model: str) -> Exception:
        # An error inside a stream comes with the status 200.
        status = error.status_code if error.status_code != 200 else _STATUS_OF_TYPE.get(error.type or "", 500)
        said = str(error.api_message or error.message)
        for secret in filter(None, (self._sdk.api_key, self._sdk.auth_token)):
            said = said.replace(secret, "…") if len(secret) > 4 else said
        said = one_line(said, 300)
        if status == 402 or "spend_limit" in (error.error_code or "") or _SPENT.search(said):
            return QuotaSpent(f"The account's spending limit or credit is used up ({said}). Raise it, then resume.")
        if status in (400, 403, 422) and _NO_WEB.search(said):
            return NoWeb(f"the server refused the request ({said})")
        if status in (401, 403):
            where = "under [api_keys] in your settings" if self._own_key else "in ANTHROPIC_API_KEY"
            return Halt(f"{self.address} refused the key ({said}). Put a valid one {where}.")
        if status == 404:
            return UnknownModel(f"{self.address} has no model named {model} ({said}). Choose another with --model.")
        advised = error.response.headers.get("x-should-retry") if error.status_code != 200 else None
        if advised == "true" or status in (408, 409, 429) or status >= 500:
            cause = {429: "rate limited", 529: "the service is overloaded"}.get(status, f"error {status}: {said}")
            if advised == "false":
                return Failed(cause, resumable=True)
            return Transient(cause, _retry_after(error.response.headers))
        if status == 413 or _TOO_LONG.search(said):
            named = _WINDOW.search(said)
            return TooLong(int(named[1]) if named else None)
        if "bound to a different conversation" in said or re.search("signature.*thinking", said):
            return StaleThinking(said)
        return Failed(f"the server refused the request ({said})")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) / per_second
    return None
