"""The real engine and SDK against the scripted server, in this process."""

import asyncio
from contextlib import ExitStack

from tests.support.agents import story
from thales_tui import catalog
from thales_tui.catalog import launch
from thales_tui.engine.driver import Engine
from thales_tui.engine.events import Answer
from thales_tui.scripted import ScriptedServer

TASK = "Why does test_checkout fail 1 run in 20?"


class Harness(ExitStack):
    def __init__(self, project):
        super().__init__()
        self.project = project
        self.script = story()
        self.server = self.enter_context(ScriptedServer(lambda request: self.script(request)))
        self.folder = None

    def options(self, **flags):
        return launch.Options({"base_url": self.server.url, **flags})

    def create(self, task=TASK, flags=None, **framing):
        framing = {"criteria": ["Name the cause"], "kind": "coding"} | framing
        self.folder = launch.start_investigation(self.project, self.options(**flags or {}), task, **framing)
        return self.folder

    async def drive_async(self, wait=False, asides_only=False, **flags):
        with launch.ready(self.folder, launch.Options(flags)) as (recorder, settings):
            await Engine(recorder, settings, wait=wait, asides_only=asides_only).drive()
        assert recorder.run == self.run, "folding the journal must give the live state"
        return recorder.run

    def drive(self, **options):
        """Run until it parks or ends, creating the usual investigation if there is no run yet."""
        self.folder = self.folder or self.create()
        return asyncio.run(self.drive_async(**options))

    @property
    def run(self):
        return catalog.load(self.folder)[0]

    def send(self, command):
        return launch.send(self.folder, command)

    def answer(self, choice, **fields):
        return self.send(Answer(question=next(iter(self.run.questions), None), choice=choice, **fields))

    def read(self, name):
        return (self.folder.path / name).read_text()

    def requests(self, role):
        return [request for request in self.server.requests if request.role == role]
