"""One client connection: routes, JSON bodies and server-sent events."""

import json
import threading
from collections.abc import Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import unquote, urlsplit

from thales_tui.scripted.faults import (
    BrokenStream,
    Dropped,
    HttpError,
    Rejected,
    Stall,
    StreamError,
    not_found,
    require,
)
from thales_tui.scripted.message import new_id
from thales_tui.scripted.models import describe
from thales_tui.scripted.request import Json, Request
from thales_tui.scripted.service import Answer, Service


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, service: Service, stopping: threading.Event, *connection: Any) -> None:
        self._service = service
        self._stopping = stopping
        super().__init__(*connection)

    def handle(self) -> None:
        with suppress(OSError):  # Clients hang up whenever a call is cancelled.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Stay silent: the demo shares its terminal with the screen."""

    def do_GET(self) -> None:
        try:
            self._service.authenticate(self._headers())
            self._send_json(200, self._models(unquote(urlsplit(self.path).path)))
        except Rejected as rejection:
            self._send_error(rejection.error)

    def do_POST(self) -> None:
        length = int(self.headers.get("content-length", 0))
        raw = self.rfile.read(length)
        if len(raw) < length:
            raise ConnectionAbortedError
        path = urlsplit(self.path).path
        body, flaw = _parse(raw)
        request = Request(body, self._headers())
        if path == "/v1/messages":
            self._service.note_arrival(request)
        try:
            self._service.authenticate(request.headers)
            require(not flaw, f"The request body is not valid JSON: {flaw}")
            if path == "/v1/messages":
                self._play(request, self._service.answer(request))
            elif path == "/v1/messages/count_tokens":
                self._send_json(200, {"input_tokens": self._service.count_tokens(body)})
            else:
                raise Rejected(not_found(path))
        except Rejected as rejection:
            self._service.note_answer(request, rejection.error.status, {})
            self._send_error(rejection.error)

    def _headers(self) -> dict[str, str]:
        return {name.lower(): value for name, value in self.headers.items()}

    def _models(self, path: str) -> Json:
        if path == "/v1/models":
            ids = list(self._service.models)
            data = [describe(*entry) for entry in self._service.models.items()]
            first, last = (ids[0], ids[-1]) if ids else (None, None)
            return {"data": data, "has_more": False, "first_id": first, "last_id": last}
        model_id = path.removeprefix("/v1/models/")
        return describe(model_id, self._service.model(model_id))

    def _play(self, request: Request, answer: Answer) -> None:
        if request.body.get("stream"):
            self._stream(request, answer)
            return
        self._pause(answer.message.reply.delay)
        if isinstance(answer.fault, StreamError):
            raise Rejected(_as_http_error(answer.fault))
        if answer.fault:
            self._abandon(answer.fault)
            return
        self._service.cache.store(answer.lookup)
        self._service.note_answer(request, 200, answer.message.usage)
        self._send_json(200, answer.message.whole())

    def _stream(self, request: Request, answer: Answer) -> None:
        # The record changes before the bytes leave, so it is never behind what a client has seen.
        message = answer.message
        self._service.cache.store(answer.lookup)
        self._service.note_answer(request, 200, message.opening_usage)
        self._send_head(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        self._send_event(message.opening_event())
        self._pause(message.reply.delay)
        for event in message.content_events():
            self._send_event(event)
            if event["type"] == "content_block_delta":
                self._pause(message.reply.pace)
        match answer.fault:
            case None:
                self._service.note_answer(request, 200, message.usage)
                for event in message.closing_events():
                    self._send_event(event)
            case StreamError():
                self._send_event(_error_body(_as_http_error(answer.fault)))
            case Dropped() | Stall():
                self._abandon(answer.fault)
                return
        self._send_chunk(b"")

    def _abandon(self, fault: BrokenStream) -> None:
        self.close_connection = True
        if isinstance(fault, Stall):
            self.rfile.read()  # Returns when either side closes the connection.

    def _pause(self, seconds: float) -> None:
        if seconds and self._stopping.wait(seconds):
            raise ConnectionAbortedError

    def _send_head(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response_only(status)
        for name, value in {"request-id": new_id("req"), **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def _send_json(self, status: int, body: Json, headers: Mapping[str, str] | None = None) -> None:
        data = json.dumps(body).encode()
        framing = {"content-type": "application/json", "content-length": str(len(data))}
        self._send_head(status, {**framing, **(headers or {})})
        self.wfile.write(data)

    def _send_error(self, error: HttpError) -> None:
        body = _error_body(error)
        self._send_json(error.status, body, {"request-id": body["request_id"], **error.headers})

    def _send_event(self, event: Json) -> None:
        self._send_chunk(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def _send_chunk(self, data: bytes) -> None:
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))


def _parse(raw: bytes) -> tuple[Json, str | None]:
    """The body, or an empty one and what is wrong."""
    try:
        body = json.loads(raw.decode())
        json.dumps(body, ensure_ascii=False).encode()  # Python reads a lone surrogate; the API does not.
    except ValueError as error:
        return {}, str(error)
    return (body, None) if isinstance(body, dict) else ({}, "expected an object")


def _as_http_error(fault: StreamError) -> HttpError:
    status = 529 if fault.type == "overloaded_error" else 500
    return HttpError(status, fault.type, fault.type.removesuffix("_error").replace("_", " ").capitalize())


def _error_body(error: HttpError) -> Json:
    details = {"details": {"error_code": error.error_code}} if error.error_code else {}
    described = {"type": error.type, "message": error.message, **details}
    return {"type": "error", "error": described, "request_id": new_id("req")}
