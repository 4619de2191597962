"""`thales-tui thread`: the user's own pipelines. Its first word is a template, an agent or one of a few verbs."""

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from thales_tui import catalog
from thales_tui.catalog import library
from thales_tui.cli import app as shared
from thales_tui.cli.app import FAILED, PARKED, WORK, app, out, say
from thales_tui.cli.work import go_on
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder
from thales_tui.text import one_line, plural

if TYPE_CHECKING:
    from thales_tui.catalog.dispatch import Dispatcher
    from thales_tui.threads.config.library import Library


@app.command(rich_help_panel=WORK)
def thread(
    name: Annotated[str | None, typer.Argument(help="A template or an agent; or one of the verbs above.")] = None,
    words: Annotated[list[str] | None, typer.Argument(metavar="MESSAGE", help="- reads standard input.")] = None,
    config: Annotated[Path | None, typer.Option(help="A configuration file, or a Cortex home folder.")] = None,
    in_place: Annotated[bool, typer.Option("--in-place", help="Change the project as the agents go.")] = False,
    target: Annotated[str | None, typer.Option("--run", metavar="RUN", help="For add: by default the newest.")] = None,
    running: Annotated[bool, typer.Option("--running", help="For list: only those that are.")] = False,
    at_once: Annotated[int | None, typer.Option(min=1, help="For dispatch: how many tasks at a time.")] = None,
    attach: shared.Attach = None,
    no_web: shared.NoWeb = False,
    headless: shared.Headless = False,
    wait: shared.Wait = False,
    as_json: shared.Json = False,
    model: shared.Model = None,
    base_url: shared.BaseUrl = None,
    budget: shared.Budget = None,
    token_cap: shared.TokenCap = None,
    allow: shared.Allow = None,
    trust: shared.Trust = False,
) -> None:
    """Run a pipeline of your own agents: thread NAME MESSAGE.

    Or: list | agents | templates | add AGENT [MESSAGE] | cancel [RUN] | check [FILE] | dispatch [FILE]
    """
    words, project = words or [], Path.cwd()
    first = words[0] if words else None
    match name:
        case None | "list":
            return _list(running, as_json, newest_only=name is None)
        case "agents" | "templates":
            return _describe(_library(config), name)
        case "cancel":
            return _cancel(first or target)
        case "check":
            return _check(config, first)
    flags = {"model": model, "base_url": base_url, "budget": budget, "token_cap": token_cap, "allow": allow or None}
    options = shared.options(trust, attach, web=False if no_web else None, **flags)
    options.settings(project)
    if name == "dispatch":
        from thales_tui.catalog.dispatch import AT_ONCE, Dispatcher
        from thales_tui.threads.tasks.file import find

        path = find(project, first)
        return _dispatch(Dispatcher(project, path, options, say, config, at_once or AT_ONCE, wait, in_place), as_json)
    if name == "add":
        if attach or in_place:
            raise UserError("--attach and --in-place are set when a thread starts. Leave them out, or start a new one.")
        folder = _add(config, target, words, trust)
    else:
        from thales_tui.catalog.threads import start_thread

        with shared.typed(" ".join(words), "message") as message:
            folder = start_thread(project, options, name, message, config=config, in_place=in_place)
    on_screen = shared.has_terminal() and not (headless or as_json)
    return go_on(folder, options, on_screen=on_screen, wait=wait, as_json=as_json, new=name != "add")


def _library(config: Path | None) -> "Library":
    from thales_tui.threads.config.library import load

    return load(Path.cwd(), config)


def _threads() -> list[library.Summary]:
    own = [told for told in library.summaries(Path.cwd()) if told["protocol"] == "thread" and not told["sample"]]
    return sorted(own, key=lambda told: told["created"], reverse=True)


def _show(threads: list[library.Summary], as_json: bool) -> None:
    if as_json:
        return out(json.dumps(threads, indent=2))
    for told in threads:
        state = "waiting" if told.get("lifecycle") == "waiting" else told["state"]
        state = "cut short" if told.get("cut_short") else state
        totals = f"{plural(told.get('cycle', 0), 'step'):>9}  ${told['cost_usd']:.4f}"
        out(f"{told['id']}  {state:<9}  {totals}  {one_line(told['title'], 60)}")
    return None


def _list(running: bool, as_json: bool, newest_only: bool) -> None:
    threads = [told for told in _threads() if not running or told["state"] == "running"]
    _show(threads[: 1 if newest_only else None if running else 10], as_json)
    if as_json:
        return
    if running and not threads:
        out("No thread is running. See the others with: thales-tui thread list")
    elif not threads:
        out("No thread here. See what you can start with: thales-tui thread templates")
    elif newest_only:
        told = catalog.load(RunFolder(Path(threads[0]["path"])))[0].summary()
        out(f"agents: {', '.join(told['agents'])}; active: {told['active_agent']}")


def _describe(known: "Library", kind: str) -> None:
    if kind == "agents":
        rows = [(name, agent.profile, agent.description) for name, agent in known.agents.items()]
    else:
        rows = [(name, " → ".join(each.agents), each.description) for name, each in known.templates.items()]
    for name, detail, description in sorted(rows):
        out(f"{name}{f'  ({detail})' * bool(detail)}\n    {one_line(description, 200)}".rstrip())
    for error in dict.fromkeys(known.errors.values()):
        say(f"error: {error}")


def _thread_named(name: str | None, states: tuple[str, ...], missing: str) -> RunFolder:
    if name is None:
        found = next((told for told in _threads() if {told["state"], told.get("lifecycle")} & set(states)), None)
        if found is None:
            raise UserError(f"{missing} See them all with: thales-tui thread list")
        name = found["path"]
    if (folder := shared.find(name)).protocol() != "thread":
        raise UserError(f"{folder.id} is not a thread.")
    return folder


def _cancel(name: str | None) -> None:
    from thales_tui.cli.steer import send
    from thales_tui.engine.events import Cancel

    folder = _thread_named(name, ("running", "parked"), "No thread is under way.")
    send(folder, Cancel(), f"Cancelled {folder.id}.")


def _add(config: Path | None, target: str | None, words: list[str], trust: bool) -> RunFolder:
    from thales_tui.catalog.threads import add_agent

    if not words:
        raise UserError("Name the agent to add. See them with: thales-tui thread agents")
    folder = _thread_named(target, ("completed", "waiting"), "No thread has completed or is waiting.")
    with shared.typed(" ".join(words[1:]), "message") as message:
        add_agent(folder, catalog.load(folder)[0], words[0], message, config, trust)
    return folder


def _check(config: Path | None, named: str | None) -> None:
    from thales_tui.catalog.threads import check

    found = check(Path.cwd(), config, named)
    counts = Counter(level for level, _ in found)
    totals = f"{plural(counts['error'], 'error')}, {plural(counts['warning'], 'warning')}."
    out("\n".join([*(f"{level}: {text}" for level, text in found), totals]))
    raise typer.Exit(FAILED if counts["error"] else 0)


def _dispatch(dispatcher: "Dispatcher", as_json: bool) -> None:
    import asyncio

    from thales_tui.cli.headless import until_stopped

    asyncio.run(until_stopped(dispatcher.dispatch(), dispatcher.leave_unattended))
    _show([{"id": name} | run.summary() for name, run in dispatcher.runs.items()], as_json)
    states = {run.state.task and run.state.task.id: run.status for run in dispatcher.runs.values()}.values()
    if not states:
        say(f"No task of {dispatcher.path.name} is eligible. To see why: thales-tui thread check")
    elif "parked" in states:
        say("Some threads are parked. Answer any question, and dispatch again to go on.")
    raise typer.Exit(PARKED if "parked" in states else FAILED if {"failed", "cancelled"} & {*states} else 0)
