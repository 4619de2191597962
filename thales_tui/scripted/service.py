"""The API without its HTTP: admit a request, consult the cache and the script, and keep the record."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from thales_tui.scripted import rules
from thales_tui.scripted.cache import Lookup, PromptCache
from thales_tui.scripted.faults import (
    BrokenStream,
    Fault,
    HttpError,
    Rejected,
    invalid,
    not_found,
    prompt_too_long,
)
from thales_tui.scripted.message import Message
from thales_tui.scripted.models import Model, thinking_mode
from thales_tui.scripted.reply import Reply
from thales_tui.scripted.request import Json, Request

Script = Callable[[Request], Reply | Fault]


@dataclass(frozen=True)
class Answer:
    message: Message
    lookup: Lookup
    fault: BrokenStream | None


class Service:
    def __init__(
        self,
        script: Script,
        key: str | None,
        models: dict[str, Model],
        cache: PromptCache,
        keep_requests: bool,
    ) -> None:
        self.models = models
        self.cache = cache
        self.requests: list[Request] = []
        self.script_errors: list[BaseException] = []
        self.changed = threading.Condition()
        self._script = script
        self._key = key
        self._keep_requests = keep_requests

    def authenticate(self, headers: dict[str, str]) -> None:
        if self._key is not None and headers.get("authorization") != f"Bearer {self._key}":
            raise Rejected(HttpError(401, "authentication_error", "invalid API key"))

    def model(self, model_id: str) -> Model:
        if model_id not in self.models:
            raise Rejected(not_found(f"model: {model_id}"))
        return self.models[model_id]

    def count_tokens(self, body: Json) -> int:
        with _rejecting_malformed():
            return rules.check_prompt(body, self.model(body["model"]), rules.COUNT_FIELDS)[-1].tokens

    def answer(self, request: Request) -> Answer:
        """Raises Rejected for any error status, whether it is the rules' or the script's."""
        body = request.body
        with _rejecting_malformed():
            model = self.model(body["model"])
            parts = rules.check_prompt(body, model, rules.MESSAGE_FIELDS)
            rules.check_max_tokens(body, model)
            if parts[-1].tokens > model.context_window:
                raise Rejected(prompt_too_long(parts[-1].tokens, model.context_window))
            lookup = self.cache.look_up(body, parts, model)
        with self._reporting_script_errors():
            outcome = Reply(stop_reason="max_tokens") if request.prewarm else self._script(request)
            if isinstance(outcome, HttpError):
                raise Rejected(outcome)
            if not isinstance(outcome, Reply | BrokenStream):
                raise TypeError(f"a script must return a Reply or a Fault, not {outcome!r}")
            reply, fault = (outcome, None) if isinstance(outcome, Reply) else (outcome.reply, outcome)
            thinks = thinking_mode(body, model) != "disabled"
            return Answer(Message(reply, body, parts[-1].after, lookup.usage, thinks), lookup, fault)

    def note_arrival(self, request: Request) -> None:
        with self.changed:
            if self._keep_requests:
                self.requests.append(request)
            self.changed.notify_all()

    def note_answer(self, request: Request, status: int, usage: Json) -> None:
        with self.changed:
            request.status, request.usage = status, usage
            self.changed.notify_all()

    @contextmanager
    def _reporting_script_errors(self) -> Iterator[None]:
        try:
            yield
        except Rejected:
            raise
        except BaseException as error:  # pytest.fail() raises no ordinary Exception
            self.script_errors.append(error)
            raise Rejected(invalid(f"the script failed: {error!r}")) from error


@contextmanager
def _rejecting_malformed() -> Iterator[None]:
    """Lets the rules read a body as if it were well formed, with no type check at each step."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise Rejected(invalid(f"a field is missing or has the wrong type: {error!r}")) from error
