"""The fields that each protocol adds to the new-run form, and how they start a run."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.widgets import Input, Select, Static

from thales_tui.catalog import launch
from thales_tui.catalog.threads import start_thread
from thales_tui.debate import arguments
from thales_tui.debate.setup import DOMAINS, JUDGE_COUNTS, Setup
from thales_tui.drafts import Draft
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder
from thales_tui.text import one_line
from thales_tui.threads.config.library import load
from thales_tui.ui.content import line, text
from thales_tui.ui.widgets.line_box import LineBox
from thales_tui.ui.widgets.text_box import TextBox
from thales_tui.ui.widgets.tick import Tick

Starter = Callable[[launch.Options], RunFolder]


class Fields(VerticalGroup):
    # A guess at a whole run, for the estimate: what it is, and its uncached input and output in tokens.
    typical: tuple[str, int, int]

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
            yield self.field("chain", "Then chain to", ", ".join(setup.chain), "thales, plan")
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
        return partial(launch.start_debate, self.project, setup=arguments.checked(values))


class ThreadFields(Fields):
    typical = ("3 steps", 150_000, 40_000)

    def compose(self) -> ComposeResult:
        try:
            known = load(self.project)
        except UserError as error:
            yield Static(text(str(error), "$text-error"))
            return
        choices = {name: f"{name} (agent): {agent.description}" for name, agent in known.agents.items()}
        choices = {name: f"{name}: {each.description}" for name, each in known.templates.items()} | {
            name: label for name, label in choices.items() if name not in known.templates
        }
        yield self.choice(
            "template",
            "Template or agent",
            {name: one_line(label, 70) for name, label in choices.items()},
            next(iter(choices)),
        )
        yield Tick("Change the project as the agents go", id="in_place")
        if known.errors:
            yield Static(text(one_line(next(iter(known.errors.values())), 300), "$text-warning"))

    def starter(self, task: str) -> Starter:
        name = next((str(select.value) for select in self.query(Select)), "")
        in_place = any(tick.value for tick in self.query(Tick))
        return partial(start_thread, self.project, name=name, message=task, in_place=in_place)
