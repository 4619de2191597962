"""The server's life: a loopback port, a thread for each connection, and an instant stop."""

import socket
import socketserver
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Self

from thales_tui.scripted.cache import PromptCache
from thales_tui.scripted.handler import Handler
from thales_tui.scripted.models import MODELS, NEWEST
from thales_tui.scripted.request import Request
from thales_tui.scripted.service import Script, Service

HOST = "127.0.0.1"


class ScriptedServer:
    """Serves the Messages API for the length of a `with` block.

    The script runs on the connection's own thread, so it may block without holding up other calls. It sees
    neither pre-warms nor invalid requests. If it raises, the client gets a 400 and the block re-raises.

    `key` is the only key accepted, if given. `models` replaces the served ids; one that is not Anthropic's
    follows the rules of the newest. `context_window` caps every model's. `clock` times the prompt cache.
    """

    def __init__(
        self,
        script: Script,
        key: str | None = None,
        models: Iterable[str] | None = None,
        context_window: int = 1_000_000,
        clock: Callable[[], float] = time.monotonic,
        keep_requests: bool = True,
    ) -> None:
        served = {}
        for model_id in MODELS if models is None else models:
            model = MODELS.get(model_id, NEWEST)
            served[model_id] = replace(model, context_window=min(model.context_window, context_window))
        self._service = Service(script, key, served, PromptCache(clock), keep_requests)

    def __enter__(self) -> Self:
        self._listener = _Listener(self._service)
        self.url = f"http://{HOST}:{self._listener.port}"
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.stop()
        if self._service.script_errors:
            raise self._service.script_errors[0]

    @property
    def requests(self) -> list[Request]:
        """Every POST to /v1/messages so far, in order of arrival."""
        return list(self._service.requests)

    def wait_for(self, predicate: Callable[[list[Request]], object], timeout: float = 30) -> None:
        """Block until `predicate(requests)` holds. It is tried whenever a request arrives or is answered."""
        with self._service.changed:
            if not self._service.changed.wait_for(lambda: predicate(self.requests), timeout):
                raise TimeoutError(f"still waiting after {timeout:g} s and {len(self.requests)} requests")


class _Listener(socketserver.ThreadingTCPServer):
    """Not http.server's class, which looks up the host's name as it starts and can take seconds over it."""

    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, service: Service) -> None:
        self._stopping = threading.Event()
        self._connections: set[socket.socket] = set()
        super().__init__((HOST, 0), partial(Handler, service, self._stopping))
        self.port = self.server_address[1]
        self._thread = threading.Thread(target=self._accept, name="scripted-server", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        # A last connection wakes the accepting thread at once, where serve_forever() would have to poll.
        with socket.create_connection((HOST, self.port)):
            self._thread.join()
        self.server_close()
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().close_request(request)

    def _accept(self) -> None:
        while not self._stopping.is_set():
            self.handle_request()
