"""The fields that each protocol adds to the new-run form, and how they start a run."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from textual import events, on, work
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.widgets import Button, Input, Select, Static

from thales_tui.catalog import launch
from thales_tui.catalog.dispatch import AT_ONCE, Dispatcher
from thales_tui.catalog.threads import start_thread
from thales_tui.debate import arguments
from thales_tui.debate.setup import DOMAINS, JUDGE_COUNTS, Setup
from thales_tui.drafts import Draft
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder
from thales_tui.text import one_line
from thales_tui.threads.config.library import load
from thales_tui.threads.tasks.file import TaskFile, find
from thales_tui.ui.content import MUTED, line, text
from thales_tui.ui.modals.findings import ThreadCheck
from thales_tui.ui.widgets.line_box import LineBox
from thales_tui.ui.widgets.problem import Problem
from thales_tui.ui.widgets.text_box import TextBox
from thales_tui.ui.widgets.tick import Tick

Starter = Callable[[launch.Options], RunFolder | Dispatcher]


def path_in(project: Path, typed: str) -> Path:
    """A terminal quotes a path that is dropped on it."""
    return project / os.path.expanduser(typed.strip("'\""))  # noqa: PTH111 - pathlib's raises for an unknown user


class Fields(VerticalGroup):
    # A guess at a whole run, for the estimate: what it is, and its uncached input and output in tokens.
    typical: tuple[str, int, int]
    title: str

    def __init__(self, project: Path, id: str) -> None:
        super().__init__(id=id)
        self.project = project

    def starter(self, task: str) -> Starter:
        """Read the fields now; the result is called in a thread."""
        raise NotImplementedError

    def box(self, name: str, title: str, placeholder: str) -> TextBox:
        return TextBox(title, draft=Draft(self.project, name), placeholder=placeholder, id=name)

    def field(self, name: str, title: str, value: object, placeholder: str = "") -> Input:
        return LineBox(title, str(value), placeholder=placeholder, id=name, classes="pane")

    def choice(self, name: str, title: str, options: dict[str, str], value: str) -> Select[str]:
        labelled = [(line(label), key) for key, label in options.items()]
        select = Select(labelled, value=value, allow_blank=False, id=name, compact=True, classes="pane")
        select.border_title = title
        return select


class InvestigationFields(Fields):
    title = "New investigation"
    typical = ("6 cycles", 270_000, 84_000)

    def compose(self) -> ComposeResult:
        with HorizontalGroup():
            yield self.box("criteria", "Criteria, one a line", "What an answer must show.")
            yield self.box("options", "Options, one a line", "Only to compare named choices.")
        with HorizontalGroup():
            yield self.box("check", "Your check", "A command that a fix must pass.")
            yield Tick("Coding task", id="coding", tooltip="Start by attacking your own diagnosis")

    def starter(self, task: str) -> Starter:
        criteria, options, check = self.query(TextBox)
        framing = {
            "criteria": criteria.items,
            "options": options.items,
            "check": check.text.strip(),
            "kind": "coding" if self.query_one(Tick).value else None,
        }
        return lambda given: launch.start_investigation(self.project, given, task, confirm=True, **framing)


class DebateFields(Fields):
    title = "New debate"
    typical = ("4 rounds of 3 judges", 100_000, 60_000)

    def __init__(self, project: Path, id: str, setup: Setup) -> None:
        super().__init__(project, id)
        self._setup = setup

    def compose(self) -> ComposeResult:
        setup = self._setup
        modes = {"convergent": "convergent", "creative": "creative", "debate": "debate"}
        with HorizontalGroup():
            yield self.choice(
                "domain", "Domain", {"": "infer it"} | {name: name for name in DOMAINS}, setup.domain or ""
            )
            yield self.choice("mode", "Mode", modes, setup.mode)
            yield self.choice("judges", "Judges", {str(n): str(n) for n in JUDGE_COUNTS}, str(setup.judges))
            yield self.field("iterations", "Rounds", setup.iterations or "unlimited")
            yield self.field("convergence", "Streak", setup.convergence)
        with HorizontalGroup():
            yield self.field("personas", "Judge personas", ", ".join(setup.personas), "operator, auditor")
            yield self.field("temperature", "Temperature", setup.temperature, "low, high")
            yield self.field("chain", "Chain to", ", ".join(setup.chain), "thales, plan")
            yield self.field("evals_interval", "Evals every", setup.evals_interval or "", "N rounds")
        with HorizontalGroup():
            yield Tick("Synthesis", setup.synthesis, id="synthesis")
            yield Tick("Final check", setup.final_check, id="final_check")
            yield Tick("Evals", setup.evals, id="evals")

    def starter(self, task: str) -> Starter:
        values = self._setup.model_dump() | {"task": task}
        values |= {each.id or "": each.value or None for each in self.query(Select)}
        values |= {each.id or "": each.value for each in self.query(Tick)}
        values |= {each.id or "": each.value for each in self.query(Input)}
        values |= {name: arguments.listed(values[name]) for name in ("personas", "chain")}
        values["evals_interval"] = values["evals_interval"].strip() or None
        return partial(launch.start_debate, self.project, setup=arguments.checked(values))


class _Configured(Fields):
    """What a thread and a task file share: a configuration, which can be checked."""

    def configuration(self) -> ComposeResult:
        with HorizontalGroup():
            yield self.field("config", "Configuration", "", "The usual one; or a file or folder")
            yield Button("Check", compact=True, tooltip="Find mistakes, and run nothing")
        yield Tick("Change the project as the agents go", id="in_place")

    def path(self, name: str) -> Path | None:
        typed = next((field.value.strip() for field in self.query(f"#{name}").results(Input)), "")
        return path_in(self.project, typed) if typed else None

    @on(Button.Pressed)
    def check(self) -> None:
        self.app.push_screen(ThreadCheck(self.project, self.path("config"), self.path("tasks")))


class ThreadFields(_Configured):
    title = "New thread"
    typical = ("3 steps", 150_000, 40_000)

    def compose(self) -> ComposeResult:
        yield self.choice("template", "Template or agent", {"": "…"}, "")
        yield from self.configuration()
        yield Problem()

    @on(events.Show)
    @on(Input.Changed)
    @work(group="templates", exclusive=True)
    async def list_templates(self) -> None:
        select, problem = self.query_one(Select), self.query_one(Problem)
        try:
            known = await asyncio.to_thread(load, self.project, self.path("config"))
        except (UserError, OSError) as error:
            return problem.tell(error)
        labels = {name: f"{name}: {each.description}" for name, each in known.templates.items()}
        labels |= {name: f"{name} (agent): {a.description}" for name, a in known.agents.items() if name not in labels}
        chosen = select.value
        select.set_options((line(one_line(label, 120)), name) for name, label in labels.items())
        if chosen in labels:
            select.value = chosen
        return problem.tell(one_line(next(iter(known.errors.values()), ""), 300))

    def starter(self, task: str) -> Starter:
        name, in_place = str(self.query_one(Select).value), self.query_one(Tick).value
        return partial(
            start_thread, self.project, name=name, message=task, config=self.path("config"), in_place=in_place
        )


class DispatchFields(_Configured):
    title = "Dispatch tasks"
    typical = ("each task's thread", *ThreadFields.typical[1:])

    def compose(self) -> ComposeResult:
        about = (
            "Each task that is ready gets a thread, with the budget below. They appear in the library, where you "
            "answer their questions."
        )
        yield Static(text(about, MUTED), classes="about")
        with HorizontalGroup():
            yield self.field("tasks", "Task file", "", "TASKS.md or TASKS.yaml")
            yield self.field("at_once", "At once", AT_ONCE)
        yield from self.configuration()

    def starter(self, task: str) -> Starter:
        tasks, config, at_once = (
            self.path("tasks"),
            self.path("config"),
            self.query_one("#at_once", Input).value.strip(),
        )
        in_place = self.query_one(Tick).value
        if not (at_once.isdecimal() and len(at_once) < 5 and int(at_once)):
            raise UserError("At once: give how many tasks may run at a time, 1 or more.")

        def dispatcher(options: launch.Options) -> Dispatcher:
            path = tasks or find(self.project)
            # A mistake in any of these belongs in the form.
            _ = options.settings(self.project), load(self.project, config), TaskFile(path).read()
            return Dispatcher(
                self.project, path, options, lambda line: None, config, int(at_once), wait=True, in_place=in_place
            )

        return dispatcher
