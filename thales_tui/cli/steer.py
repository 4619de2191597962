"""Commands to a run that is live in another terminal, or parked."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from thales_tui import catalog
from thales_tui.cli import app as shared
from thales_tui.cli.app import FAILED, STEER, app, out, say
from thales_tui.errors import UserError
from thales_tui.runs.folder import Busy, RunFolder

if TYPE_CHECKING:
    from thales_tui.catalog.launch import Options
    from thales_tui.engine.events import Command
    from thales_tui.engine.run import Run
    from thales_tui.investigation.state import Investigation

Now = Annotated[bool, typer.Option("--now", help="Stop the agents in flight instead of waiting for them.")]
Words = Annotated[list[str], typer.Argument(metavar="TEXT", help="Your words; - reads standard input.")]


def send(folder: RunFolder, command: "Command", done: str) -> None:
    from thales_tui.catalog import launch

    waits = launch.send(folder, command).status == "parked"
    say(done + (f" To go on: thales-tui resume {folder.handle}" if waits else ""))


def investigation(name: str) -> RunFolder:
    if (folder := shared.find(name)).protocol() != "investigation":
        raise UserError(f"{folder.id} is a {folder.protocol()}, and only an investigation can do that.")
    return folder


@app.command(rich_help_panel=STEER)
def answer(
    name: shared.RunName,
    choice: Annotated[
        str,
        typer.Argument(
            help="approve \\[REPLY] | redirect TEXT | prune BRANCH REASON | escalate BRANCH | abort | reply TEXT"
        ),
    ],
    words: Annotated[list[str] | None, typer.Argument(metavar="...", help="What that choice takes.")] = None,
    criterion: Annotated[list[str] | None, typer.Option(help="With redirect: replace the criteria.")] = None,
    now: Now = False,
) -> None:
    """Answer a run's question. Redirect, prune, escalate and abort work at any time.

    A command that waits for approval takes approve, always or refuse.
    """
    from thales_tui.engine.events import Answer

    folder, choice, words = shared.find(name), choice.lower(), words or []
    questions = list(catalog.load(folder)[0].questions.values())
    if choice == "reply" and questions and "reply" not in questions[0].choices:
        choice = "approve"  # which is how a checkpoint takes a reply
    question = next((question.id for question in questions if choice in question.choices), None)
    if questions and not question and choice not in ("redirect", "prune", "escalate", "abort"):
        question = questions[0].id  # so that the refusal lists its choices
    target = words.pop(0) if words and choice in ("prune", "escalate") else ""
    with shared.typed(" ".join(words), "answer") as text:
        command = Answer(question=question, choice=choice, target=target, text=text, items=criterion or None, now=now)
        send(folder, command, f"{choice.upper()} is recorded.")


@app.command(rich_help_panel=STEER)
def note(name: shared.RunName, words: Words) -> None:
    """Add a note to the next briefs."""
    from thales_tui.engine.events import Note

    folder = shared.find(name)
    with shared.typed(" ".join(words), "note") as text:
        send(folder, Note(text=text), "The note is recorded.")


@app.command(rich_help_panel=STEER)
def checkpoint(name: shared.RunName) -> None:
    """Ask for a checkpoint."""
    from thales_tui.investigation.events import CheckpointRequested

    send(investigation(name), CheckpointRequested(), "A checkpoint opens when no agent is in flight.")


@app.command(rich_help_panel=STEER)
def pause(name: shared.RunName, now: Now = False) -> None:
    """Park a live run."""
    from thales_tui.engine.events import Pause

    if (folder := shared.find(name)).is_live():
        send(folder, Pause(now=now), "Pausing." if now else "It parks when the agents in flight have returned.")
    else:
        say(f"{folder.id} is not running.")


@app.command(rich_help_panel=STEER)
def cancel(name: shared.RunName) -> None:
    """End a run with no further call."""
    from thales_tui.engine.events import Cancel

    send(shared.find(name), Cancel(), "Cancelled.")


@app.command(rich_help_panel=STEER)
def deliver(
    name: shared.RunName,
    headless: Annotated[bool, typer.Option("--headless", hidden=True)] = False,
    model: shared.Model = None,
    base_url: shared.BaseUrl = None,
    budget: shared.Budget = None,
    token_cap: shared.TokenCap = None,
    trust: shared.Trust = False,
) -> None:
    """Print the best answer so far. The run can go on afterwards."""
    from thales_tui.investigation.events import DeliveryRequested

    def outcome(run: "Run[Investigation]") -> str | None:
        if run.state.delivery_requested:
            return None
        return _failed(run.state.delivery_failure) if run.state.delivery_failure else run.result

    folder = investigation(name)
    run = catalog.load(folder)[0]
    if run.result and not run.state.undelivered_results:
        return out(run.result.rstrip("\n"))
    options = shared.options(trust, model=model, base_url=base_url, budget=budget, token_cap=token_cap)
    _aside(folder, DeliveryRequested(), outcome, options)
    return None


@app.command(rich_help_panel=STEER)
def ask(
    name: shared.RunName,
    words: Words,
    headless: Annotated[bool, typer.Option("--headless", hidden=True)] = False,
    model: shared.Model = None,
    base_url: shared.BaseUrl = None,
    budget: shared.Budget = None,
    token_cap: shared.TokenCap = None,
    trust: shared.Trust = False,
) -> None:
    """Put a question to the ledger of a live or finished run. It changes nothing."""
    from thales_tui.investigation.events import FollowUpAsked

    def outcome(run: "Run[Investigation]") -> str | None:
        asked = run.state.follow_ups[f"ask-{command.id}"]
        return _failed(asked.failure) if asked.failure else asked.answer

    folder = investigation(name)
    options = shared.options(trust, model=model, base_url=base_url, budget=budget, token_cap=token_cap)
    with shared.typed(" ".join(words), "question") as text:
        command = FollowUpAsked(text=text)
        _aside(folder, command, outcome, options)


def _aside(
    folder: RunFolder, command: "Command", outcome: Callable[["Run[Any]"], str | None], options: "Options"
) -> None:
    from thales_tui.catalog import launch
    from thales_tui.cli.headless import serve

    # A request that bad settings then left unserved would be paid for, unseen, on the next resume.
    try:
        with launch.ready(folder, options, patience=0):
            pass
    except Busy:
        current = catalog.load(folder)[0].settings
        if options.over(current, options.settings(folder.project)) != current:
            advice = f"Leave those options out, or first: thales-tui pause {folder.handle}"
            raise UserError(f"{folder.id} is running, so its model and limits cannot change. {advice}") from None
    launch.send(folder, command)
    out(serve(folder, options, outcome).rstrip("\n"))


def _failed(reason: str) -> str:
    say(f"No answer: {reason}.")
    raise typer.Exit(FAILED)
