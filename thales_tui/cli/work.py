"""Commands that start a run, or take one up again."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from thales_tui import catalog
from thales_tui.cli import app as shared
from thales_tui.cli.app import WORK, app
from thales_tui.runs.folder import RunFolder

if TYPE_CHECKING:
    from thales_tui.catalog.launch import Options


class Kind(StrEnum):
    research = "research"
    coding = "coding"


@app.callback(invoke_without_command=True)
def start_screen(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    if version:
        from importlib import metadata

        shared.out(f"thales-tui {metadata.version('thales-tui')}")
        raise typer.Exit
    if context.invoked_subcommand:
        return
    shared.show()


@app.command(rich_help_panel=WORK)
def run(
    task: Annotated[str, typer.Argument(help="The problem, in your words; - reads standard input.")],
    criterion: Annotated[
        list[str] | None, typer.Option(help="What an answer must show. Without any, some are proposed.")
    ] = None,
    kind: Annotated[Kind | None, typer.Option(case_sensitive=False, help="Decides who starts.")] = None,
    option: Annotated[list[str] | None, typer.Option(help="A choice to compare. Each starts as a branch.")] = None,
    source: shared.Source = None,
    attach: shared.Attach = None,
    check: Annotated[str, typer.Option(metavar="COMMAND", help="Your test, which the fix must pass.")] = "",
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
    """Start an investigation."""
    from thales_tui.catalog.launch import start_investigation

    on_screen = shared.has_terminal() and not (headless or as_json)
    options = shared.options(
        trust,
        attach,
        allow=allow or None,
        model=model,
        base_url=base_url,
        budget=budget,
        token_cap=token_cap,
        web=False if no_web else None,
    )
    options.settings(Path.cwd())  # a bad file is found before the user types into standard input
    with shared.typed(task, "task") as text:
        if source:
            from thales_tui.catalog.chain import task_and_answer, with_answer

            text = with_answer(text, task_and_answer(catalog.load(shared.find(source))[0])[1])
        folder = start_investigation(
            Path.cwd(),
            options,
            text,
            criteria=criterion or [],
            kind=kind and kind.value,
            options=option or [],
            check=check.strip(),
            confirm=on_screen,
        )
    go_on(folder, options, on_screen=on_screen, wait=wait, as_json=as_json, new=True)


@app.command(rich_help_panel=WORK)
def resume(
    name: shared.RunName,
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
    """Go on with a parked run. No finished call is paid for again. The skill's ledger is copied first."""
    options = shared.options(
        trust, model=model, base_url=base_url, budget=budget, token_cap=token_cap, allow=allow or None
    )
    on_screen = shared.has_terminal() and not (headless or as_json)
    if (folder := shared.find(name)).foreign_protocol:
        from thales_tui.catalog.fork import fork_run

        folder = fork_run(Path.cwd(), folder, options)
    go_on(folder, options, on_screen=on_screen, wait=wait, as_json=as_json)


@app.command(rich_help_panel=WORK)
def fork(
    name: shared.RunName,
    cycle: Annotated[
        int | None, typer.Option(min=0, help="The last cycle, round or step to share. By default, all.")
    ] = None,
    headless: shared.Headless = False,
    model: shared.Model = None,
    base_url: shared.BaseUrl = None,
    budget: shared.Budget = None,
    trust: shared.Trust = False,
) -> None:
    """Copy a run up to a cycle, to go another way from there. Prints the new run's id, and calls no model."""
    from thales_tui.catalog.fork import fork_run

    options = shared.options(trust, model=model, base_url=base_url, budget=budget)
    folder = fork_run(Path.cwd(), shared.find(name), options, cycle=cycle)
    if shared.has_terminal() and not headless:
        shared.show(folder)
    shared.out(folder.id)
    shared.say(f"To go on: thales-tui resume {folder.handle}")


@app.command(rich_help_panel=WORK)
def demo(
    folder: Annotated[Path | None, typer.Argument(help="Where to put its project. By default, ./thales-demo.")] = None,
    headless: shared.Headless = False,
    wait: shared.Wait = False,
    as_json: shared.Json = False,
) -> None:
    """Watch scripted agents hunt a flaky test, with real commands. No key, no network, about two minutes."""
    from thales_tui.catalog.demo import start_demo

    started = start_demo(Path.cwd(), folder)
    shared.say(f"The demo's project is {started.project}.")
    on_screen = shared.has_terminal() and not (headless or as_json)
    go_on(started, shared.options(), on_screen=on_screen, wait=wait, as_json=as_json, new=True)


def go_on(
    folder: RunFolder, options: "Options", *, on_screen: bool, wait: bool, as_json: bool, new: bool = False
) -> None:
    if on_screen:
        shared.show(folder, drive=options)
    from thales_tui.cli.headless import drive

    status = drive(folder, options, wait=wait, as_json=as_json, new=new)
    while status == 0:
        from thales_tui.catalog.chain import next_in_chain

        if not (chained := next_in_chain(folder, options)):
            break
        status = drive(chained, options, wait=wait, as_json=as_json, new=True)
    raise typer.Exit(status)
