"""The command that starts a debate."""

from pathlib import Path
from typing import Annotated

import typer

from thales_tui import catalog
from thales_tui.cli import app as shared
from thales_tui.cli.app import WORK, app
from thales_tui.cli.work import go_on
from thales_tui.errors import UserError

_DEBATE = "The debate"


def _option(help: str, metavar: str) -> object:
    return typer.Option(help=help, metavar=metavar, rich_help_panel=_DEBATE, show_default=False)


def _switch(name: str, help: str) -> object:
    return typer.Option(name, help=help, rich_help_panel=_DEBATE)


def _is_target(name: str) -> bool:
    from thales_tui.catalog.chain import check_targets

    try:
        check_targets(Path.cwd(), [name])
    except UserError:
        return False
    return True


@app.command(rich_help_panel=WORK, context_settings={"ignore_unknown_options": True})
def reason(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="TEXT", help="The task, with any of Task: Domain: Mode: Judges: Convergence: Iterations:"
        ),
    ] = None,
    domain: Annotated[
        str | None, _option("software, product, business, security, research or content.", "NAME")
    ] = None,
    mode: Annotated[str | None, _option("convergent (the default), creative or debate.", "NAME")] = None,
    judges: Annotated[str | None, _option("3 (the default), 5 or 7.", "N")] = None,
    convergence: Annotated[str | None, _option("Rounds that one text must win running. Default 3.", "N")] = None,
    iterations: Annotated[str | None, _option("The round limit, or unlimited. Default 8.", "N")] = None,
    judge_personas: Annotated[str | None, _option("Dealt to the judges in turn.", "A,B")] = None,
    no_synthesis: Annotated[bool, _switch("--no-synthesis", "Two candidates a round, not three.")] = False,
    temperature: Annotated[str | None, _option("A hint to the authors, such as low or high.", "HINT")] = None,
    evals: Annotated[bool, _switch("--evals", "Report progress at intervals.")] = False,
    evals_interval: Annotated[str | None, _option("Rounds between those reports.", "N")] = None,
    chain: Annotated[
        list[str] | None, _option("Hand the winner to thales, debug, reason or a thread template.", "A,B")
    ] = None,
    no_final_check: Annotated[bool, _switch("--no-final-check", "Do not compare the winner with round 1.")] = False,
    source: shared.Source = None,
    attach: shared.Attach = None,
    no_web: shared.NoWeb = False,
    headless: shared.Headless = False,
    wait: shared.Wait = False,
    as_json: shared.Json = False,
    model: shared.Model = None,
    base_url: shared.BaseUrl = None,
    budget: shared.Budget = None,
    token_cap: shared.TokenCap = None,
    trust: shared.Trust = False,
) -> None:
    """Start a debate: refine one text until blind judges keep it. --TARGET is short for --chain TARGET."""
    from thales_tui.catalog.chain import check_targets, task_and_answer
    from thales_tui.catalog.launch import start_debate
    from thales_tui.debate.arguments import parse

    flags = {"model": model, "base_url": base_url, "budget": budget, "token_cap": token_cap}
    options = shared.options(trust, attach, web=False if no_web else None, **flags)
    options.settings(Path.cwd())
    on_screen, words = shared.has_terminal() and not (headless or as_json), words or []
    with shared.typed("-" if "-" in words else "", "task") as piped:
        setup = parse(
            [piped if word == "-" else word for word in words],
            _is_target,
            domain=domain,
            mode=mode,
            judges=judges,
            convergence=convergence,
            iterations=iterations,
            personas=judge_personas,
            synthesis=False if no_synthesis else None,
            temperature=temperature,
            evals=evals or None,
            evals_interval=evals_interval,
            chain=",".join(chain) if chain else None,
            final_check=False if no_final_check else None,
        )
        if source:
            task, answer = task_and_answer(catalog.load(shared.find(source))[0])
            setup = setup.model_copy(update={"task": setup.task or task, "draft": answer})
        if on_screen and not (setup.task and setup.domain):
            check_targets(Path.cwd(), setup.chain)
            shared.show(drive=options, form=setup)
        folder = start_debate(Path.cwd(), options, setup)
    go_on(folder, options, on_screen=on_screen, wait=wait, as_json=as_json, new=True)
