"""Questions that come up in the middle of a step, such as a command's approval."""

import asyncio
from collections.abc import Collection, Sequence
from typing import Any

from thales_tui.engine.events import QuestionOpened, QuestionWithdrawn
from thales_tui.engine.recorder import Recorder
from thales_tui.tools.base import Ask

POLL_SECONDS = 0.05


class Asker:
    """A question's id comes from where it arose, so a resumed step finds the answer that it was given."""

    def __init__(self, recorder: Recorder[Any]) -> None:
        self._recorder, self._run = recorder, recorder.run
        self._asked_by: dict[str, str] = {}  # question to step

    def asking(self, step: str, place: str) -> Ask:
        async def ask(name: str, title: str, body: str, choices: Sequence[str], about: str = "") -> tuple[str, str]:
            question = f"{place}:{name}"
            if question not in self._run.answers and question not in self._run.questions:
                opened = QuestionOpened(
                    id=question, kind="step", title=title, body=body, choices=list(choices), about=about
                )
                self._recorder.record(opened)
            self._asked_by[question] = step
            while question not in self._run.answers:
                await asyncio.sleep(POLL_SECONDS)
            return self._run.answers[question].choice, self._run.answers[question].text

        return ask

    def held_up(self) -> set[str]:
        """The steps that wait for an answer."""
        return {self._asked_by[question] for question in self._run.questions if question in self._asked_by}

    def withdraw(self, steps: Collection[str]) -> None:
        for question in [question for question in self._run.questions if self._asked_by.get(question) in steps]:
            self._recorder.record(QuestionWithdrawn(id=question))
