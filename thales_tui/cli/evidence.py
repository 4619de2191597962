"""Commands on a run's evidence and patches."""

import sys
from collections import Counter
from typing import Annotated

import typer

from thales_tui import catalog
from thales_tui.cli import app as shared
from thales_tui.cli.app import FAILED, LOOK, STEER, app, out, say
from thales_tui.cli.steer import investigation, send
from thales_tui.errors import UserError
from thales_tui.text import one_line

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


@app.command(rich_help_panel=LOOK)
def verify(name: shared.RunName, yes: Yes = False, trust: shared.Trust = False) -> None:
    """Check the delivery's claims again, with no model. The exit status is 0 only if all hold."""
    import asyncio

    from thales_tui.catalog.evidence import Verification

    folder = investigation(name)
    verification = Verification(folder, *catalog.load(folder), shared.options(trust).settings(folder.project), trust)
    if not yes and (commands := verification.unsandboxed_commands()):
        say("There is no sandbox here, so these would run with your own rights:\n  " + "\n  ".join(commands))
        if not (shared.has_terminal() and typer.confirm("Run them?", err=True)):
            raise UserError("Nothing was run. To allow it, add --yes.")
    counts: Counter[str] = Counter()

    async def report() -> None:
        async for claim, finding in verification.findings():
            counts[finding.standing] += 1
            out(f"{finding.standing:<11} {one_line(claim.claim)}\n{'':<11} {finding.why}")

    asyncio.run(report())
    out(f"\n{counts['holds']} of {counts.total()} claims hold." if counts else "The delivery cites nothing to check.")
    raise typer.Exit(0 if counts.keys() == {"holds"} else FAILED)


@app.command(rich_help_panel=STEER)
def strike(
    name: shared.RunName,
    evidence: Annotated[str, typer.Argument(help="Such as E7.")],
    reason: Annotated[list[str], typer.Argument(help="Why it cannot be trusted.")],
) -> None:
    """Withdraw a piece of evidence. What rests on it is marked stale, and looked at again."""
    from thales_tui.engine.events import Strike

    send(
        investigation(name),
        Strike(evidence=evidence.upper(), reason=" ".join(reason)),
        f"{evidence.upper()} is struck.",
    )


@app.command(rich_help_panel=STEER)
def apply(
    name: shared.RunName,
    branch: Annotated[str | None, typer.Option(help="Whose patch, if not the leader's.")] = None,
    yes: Yes = False,
) -> None:
    """Show a run's patch, and apply it to the project: whole, or not at all."""
    from thales_tui.catalog import launch
    from thales_tui.catalog.evidence import chosen_patch
    from thales_tui.threads.events import PatchTaken
    from thales_tui.tools.patches import apply_patch

    folder = shared.find(name)
    run = catalog.load(folder)[0]
    owner, patch = chosen_patch(run, branch)
    out(patch.rstrip("\n"))
    # A person who pipes the patch to a pager is still asked.
    if not yes and sys.stdin and sys.stdin.isatty() and not typer.confirm(f"Apply it to {folder.project}?", err=True):
        raise typer.Exit(FAILED)
    changed = apply_patch(folder.project, patch)
    if run.protocol.name == "thread" and run.ended and not folder.is_sample:
        launch.send(folder, PatchTaken())
    say(f"Applied the patch of {owner} to {folder.project}." if changed else "The project already has this patch.")
