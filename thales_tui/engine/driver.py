"""The engine's loop: take commands, decide, perform, until the run parks or ends."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from thales_tui.agents.call import AgentCall, Halt, OutOfBudget
from thales_tui.agents.events import CallFailed, CallStopped, Fragment
from thales_tui.agents.failures import Failed
from thales_tui.config import Settings
from thales_tui.engine import events
from thales_tui.engine.caller import HANDED_OVER, Caller
from thales_tui.engine.recorder import Recorder
from thales_tui.engine.steps import Emit, Perform, Work
from thales_tui.errors import UserError
from thales_tui.tools.base import ToolError

POLL_SECONDS = 0.1
SLOW_POLL_SECONDS, QUICK_POLLS = 0.25, 10  # an answer that has not come at once may take hours
POLLS_PER_FILE_CHECK = 50


class Engine:
    """Drives one run. Cancel its task to park the run at once.

    With `wait`, it stays up for answers to questions. With `asides_only`, it serves calls on the side,
    such as a follow-up question, and leaves the run itself as it is.
    """

    def __init__(
        self,
        recorder: Recorder[Any],
        settings: Settings,
        *,
        wait: bool = False,
        asides_only: bool = False,
        stream: Callable[[Fragment], None] = lambda fragment: None,
    ) -> None:
        self.wait = wait
        self.run = recorder.run
        self._recorder, self._asides_only = recorder, asides_only
        self._caller = Caller(recorder, settings, stream)
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._changed = self._caller.changed
        self._unaffordable: AgentCall | None = None

    async def drive(self) -> None:
        self._recorder.take_commands()
        self._asides_only |= self.run.ended
        if not self._asides_only:
            self._recorder.record(events.Resumed(attended=self.wait))
        parked = events.Parked(reason="You stopped it.", fault=False)
        try:
            while await self._advance():
                await self._idle()
        except Exception as error:
            parked = events.Parked(reason=f"It stopped on an error: {error}")
            raise
        finally:
            await self._stop(*self._tasks)
            await self._caller.close()
            if self.run.status == "running":
                self._recorder.record(parked)

    def wind_down(self) -> None:
        """Park as soon as nothing would be lost: turns, tools and calls on the side finish, and no more."""
        self.wait, self._caller.winding_down = False, True

    async def _advance(self) -> bool:
        """Bring what is under way into line with what the protocol wants. False once there is no more."""
        run = self.run
        while True:
            for key in [key for key, task in self._tasks.items() if task.done()]:
                self._tasks.pop(key).result()
            steps = run.protocol.decide(run)
            calls = {step.key: step for step in steps if isinstance(step, Work) and self._in_scope(step)}
            if run.pause and run.pause.now:
                calls = {}
            if unwanted := self._tasks.keys() - calls.keys():
                await self._stop(*unwanted)
                if not run.pause:
                    self._caller.asker.withdraw(unwanted)
                continue
            emit = next((step for step in steps if isinstance(step, Emit)), None)
            if emit is None or not self._may_emit(emit):
                break
            if emit.after_files:
                self._recorder.write_files()
            self._recorder.record(emit.event, sync=False)
        starting = [call for key, call in calls.items() if key not in self._tasks and self._may_start(call)]
        for call in starting:
            self._tasks[call.key] = asyncio.create_task(self._perform(call))
            self._tasks[call.key].add_done_callback(lambda task: self._changed.set())
        if not any(isinstance(call, AgentCall) for call in starting):  # or the call does it, before it sends
            self._recorder.write_files()
        if self._is_only_asking():
            await self._stop(*self._tasks)
        if self._tasks:
            return True
        if run.status == "running" and (reason := self._reason_to_park()):
            self._recorder.record(events.Parked(reason=reason, fault=bool(self._caller.halt or run.out_of_budget)))
        return run.status == "running"

    def _is_only_asking(self) -> bool:
        """Every step waits on the user, and we are not to wait with them."""
        held_up = not self.wait or self.run.pause is not None
        return held_up and bool(self._tasks) and self._tasks.keys() <= self._caller.asker.held_up()

    def _in_scope(self, work: Work) -> bool:
        if self._caller.winding_down and isinstance(work, Perform) and work.only_waits:
            return False
        return self.run.status == "running" or (isinstance(work, AgentCall) and work.aside)

    def _may_emit(self, emit: Emit) -> bool:
        stops = isinstance(emit.event, events.Parked | events.Ended)
        return self.run.status == "running" and not (stops and self._tasks)

    def _may_start(self, call: Work) -> bool:
        if self.run.pause or self._caller.halt:
            return False
        if self._caller.winding_down:
            return isinstance(call, AgentCall) and call.aside
        return isinstance(call, Perform) or call.aside or call.uses_reserve or not self.run.out_of_budget

    def _reason_to_park(self) -> str | None:
        """Why nothing is under way, or None if we are to wait for an answer."""
        run = self.run
        if self._caller.halt:
            return self._caller.halt
        if run.pause:
            return "You paused it."
        if self._caller.winding_down:
            return HANDED_OVER
        if run.questions:
            return None if self.wait else "It is waiting for your answer."
        assert self._unaffordable, "the protocol has nothing to do, and did not end the run"
        return self._caller.shortfall(self._unaffordable)

    async def _idle(self) -> None:
        """Wait until a step ends or a command arrives."""
        self._changed.clear()
        polls = 0
        while not self._recorder.take_commands() and not self._changed.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS if self._tasks or polls < QUICK_POLLS else SLOW_POLL_SECONDS):
                    await self._changed.wait()
                    return
            self._recorder.write_summary()
            if (polls := polls + 1) % POLLS_PER_FILE_CHECK == 0:
                self._recorder.restore_edited_files()
            if not (self.wait or self._tasks) or self._is_only_asking() or self._caller.winding_down:
                return

    async def _perform(self, call: Work) -> None:
        record = self._recorder.record
        try:
            await self._caller.perform(call)
        except Failed as failure:
            record(CallFailed(key=call.key, reason=str(failure), resumable=failure.resumable))
        except (OutOfBudget, Halt, UserError, ToolError) as error:
            if isinstance(call, Perform):
                self._caller.halt = str(error)
                return
            reason = self._caller.shortfall(call) if isinstance(error, OutOfBudget) else str(error)
            if call.aside:
                record(CallFailed(key=call.key, reason=reason.rstrip("."), resumable=True))
            elif isinstance(error, OutOfBudget) and not call.uses_reserve:
                self._unaffordable = call
                record(events.BudgetSpent())
            elif reason != HANDED_OVER:
                self._caller.halt = reason
        finally:
            if call.key in self.run.calls.running:
                record(CallStopped(key=call.key))

    async def _stop(self, *keys: str) -> None:
        tasks = [self._tasks.pop(key) for key in keys]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
