"""What a script says when the call fails, before the stream opens or part of the way through it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from thales_tui.scripted.reply import Reply


@dataclass(frozen=True)
class HttpError:
    """An error status in place of a reply."""

    status: int
    type: str
    message: str
    error_code: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class BrokenStream:
    """The reply's blocks arrive, but its stop reason never does."""

    reply: Reply = field(default_factory=Reply)


@dataclass(frozen=True)
class StreamError(BrokenStream):
    """An `error` event ends the stream."""

    type: str = "overloaded_error"


class Dropped(BrokenStream):
    """The connection closes in the middle of the body."""


class Truncated(BrokenStream):
    """The body ends in good order, so the client's HTTP layer notices nothing."""


class Stall(BrokenStream):
    """Silence, until the client leaves or the server stops."""


Fault = HttpError | BrokenStream


class Rejected(Exception):
    """The server's own objection to a request, which no script gets to see."""

    def __init__(self, error: HttpError) -> None:
        super().__init__(error.message)
        self.error = error


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Rejected(invalid(complaint))


def invalid(message: str) -> HttpError:
    return HttpError(400, "invalid_request_error", message)


def not_found(message: str) -> HttpError:
    return HttpError(404, "not_found_error", message)


def throttled(retry_after: float | None = None) -> HttpError:
    headers = {} if retry_after is None else {"retry-after": f"{retry_after:g}"}
    return HttpError(429, "rate_limit_error", "Too many tokens this minute.", headers=headers)


def overloaded() -> HttpError:
    return HttpError(529, "overloaded_error", "Overloaded")


def spend_limit() -> HttpError:
    """The tier's monthly cap. It has the status of throttling, but waiting does not help."""
    message = "This organization has spent its monthly allowance."
    return HttpError(429, "rate_limit_error", message, "enforced_spend_limit_reached")


def own_limit() -> HttpError:
    """A cap that the user set. Only the opening words tell it from any other 400."""
    return invalid("You have reached your specified API usage limits.")


def billing() -> HttpError:
    return HttpError(402, "billing_error", "This account has no credit left.")


def prompt_too_long(tokens: int = 1_000_001, maximum: int = 1_000_000) -> HttpError:
    return invalid(f"prompt is too long: {tokens} tokens > {maximum} maximum")
