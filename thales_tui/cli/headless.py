"""Driving a run with no screen."""

import asyncio
import errno
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from thales_tui import catalog
from thales_tui.catalog.launch import Options, ready
from thales_tui.cli.app import FAILED, PARKED, out, say
from thales_tui.engine.driver import Engine
from thales_tui.engine.events import QuestionOpened
from thales_tui.engine.notify import notify
from thales_tui.engine.run import SCRIPTED, Run
from thales_tui.errors import UserError
from thales_tui.runs.events import Record
from thales_tui.runs.folder import Busy, RunFolder, Unwritable

_ARGUMENTS = {
    "approve": " [REPLY]",
    "redirect": " TEXT",
    "prune": " BRANCH REASON",
    "escalate": " BRANCH",
    "reply": " TEXT",
}
_hung_up = threading.Event()  # it holds for the later runs of a chain too


def drive(folder: RunFolder, options: Options, *, wait: bool, as_json: bool, new: bool = False) -> int:
    """Run until it ends or parks, and return the exit status."""
    try:
        return _follow(folder, options, wait=wait and not _hung_up.is_set(), as_json=as_json, new=new)
    except Unwritable as error:
        say(str(error))
        return PARKED


def _follow(folder: RunFolder, options: Options, *, wait: bool, as_json: bool, new: bool) -> int:
    with ready(folder, options) as (recorder, settings):
        run = recorder.run
        printed, old_result = len(run.progress), run.result

        def report(record: Record) -> None:
            nonlocal printed
            if as_json:
                _print_event(record.line())
            else:
                for line in run.progress[printed:]:
                    say(line)
                printed = len(run.progress)
            if isinstance(record.event, QuestionOpened):
                notify(settings, folder, record.event)
                if wait:
                    say(_asking(folder, record.event))

        say(f"{'Started' if new else 'Resuming'} {folder.id} in {folder.path}")
        if run.link:
            say(run.link.text)
        for notice in [*run.notices * new, *[SCRIPTED] * bool(run.script)]:
            say(f"Note: {notice}")
        for line in folder.journal.read_bytes().splitlines() if as_json and new else ():
            _print_event(line)
        for question in run.questions.values() if wait else ():
            say(_asking(folder, question))
        recorder.listener = report
        try:
            asyncio.run(_drive(Engine(recorder, settings, wait=wait)))
        except OSError as error:
            raise Unwritable(folder, error) from None
    if run.result and not as_json and (run.ended or run.result != old_result):
        _print_result(run.result.rstrip("\n"))
    return _conclude(folder, run)


def serve(folder: RunFolder, options: Options, outcome: Callable[[Run[Any]], str | None]) -> str:
    """Wait for a call on the side. If no engine is up to make it, bring one up for that alone."""
    run, journal = catalog.load(folder)
    while (text := outcome(run)) is None:
        if folder.is_live():
            time.sleep(0.05)
        else:
            with suppress(Busy), ready(folder, options) as (recorder, settings):
                asyncio.run(_drive(Engine(recorder, settings, asides_only=True)))
                if outcome(recorder.run) is None:
                    raise UserError("Stopped before the answer came. It is taken up again on resume.")
        run.follow(journal)
    return text


async def _drive(engine: Engine) -> None:
    def go_on_until_the_user_is_needed() -> None:
        _hung_up.set()
        engine.wait = False

    await until_stopped(engine.drive(), on_hangup=go_on_until_the_user_is_needed)


async def until_stopped(work: Coroutine[Any, Any, None], on_hangup: Callable[[], None]) -> None:
    """Ctrl-C and SIGTERM cancel the work, once, so that it can park."""
    loop, task = asyncio.get_running_loop(), asyncio.create_task(work)
    for stop in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(stop, lambda: task.cancelling() or task.cancel())
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # under nohup, --wait means to stay
        loop.add_signal_handler(signal.SIGHUP, on_hangup)
    with suppress(asyncio.CancelledError):
        await task


def _conclude(folder: RunFolder, run: Run[Any]) -> int:
    spent = run.calls.spent
    cost = f"${spent.usd:.2f}{f' and {spent.unpriced_tokens:,} unpriced tokens' * bool(spent.unpriced_tokens)} spent"
    cost = "nothing spent" if run.script else cost
    if run.ended:
        say(f"{run.status.capitalize()}; {cost}. {run.reason}".rstrip())
        return FAILED if run.status in ("failed", "cancelled") else 0
    for question in run.questions.values():
        say(_asking(folder, question))
    more = next((f" {flag} MORE" for flag in ("--budget", "--token-cap") if run.reason.endswith(f"{flag}.")), "")
    say(f"Parked; {cost}. {run.reason}\nTo go on: thales-tui resume {folder.handle}{more}")
    return PARKED


def _asking(folder: RunFolder, question: QuestionOpened) -> str:
    choices = " | ".join(choice + _ARGUMENTS.get(choice, "") for choice in question.choices)
    return f"\n## {question.title}\n\n{question.body}\n\nTo answer: thales-tui answer {folder.handle} {choices}"


def _print_result(text: str) -> None:
    try:
        out(text)
    except OSError as error:
        if error.errno != errno.EIO:
            raise
        # The terminal has gone. The result is in the run's folder, and a chain is still to go on.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _print_event(line: bytes) -> None:
    with suppress(OSError):
        print(json.dumps(json.loads(line)), flush=True)  # as ASCII, which no terminal acts on
