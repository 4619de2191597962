"""Commands that only read."""

import json
from pathlib import Path
from typing import Annotated

import typer

from thales_tui.catalog import library
from thales_tui.cli import app as shared
from thales_tui.cli.app import FAILED, LOOK, app, out
from thales_tui.text import one_line, printable


def _cells(text: str) -> int:
    if text.isascii():  # spares the import
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _cost(told: library.Summary) -> str:
    return "scripted" if told.get("scripted") else f"${told['cost_usd']:.2f}"


@app.command("list", rich_help_panel=LOOK)
def list_runs(as_json: shared.Json = False) -> None:
    """List this project's runs, and the samples."""
    runs = library.summaries(Path.cwd())
    if as_json:
        return print(json.dumps([{k: v for k, v in told.items() if k != "depth"} for told in runs], indent=2))
    names = [printable(one_line(told["id"])) for told in runs]
    width = max(map(_cells, names), default=0)
    rows = [
        f"{name}{' ' * (width - _cells(name))}  {'waiting' if told.get('question') else told['state']:<9}  "
        f"{_cost(told):>8}  {'↳ ' * bool(told['depth'])}{one_line(told['title'], 60)}"
        for name, told in zip(names, runs, strict=True)
    ]
    return out("\n".join(rows) or 'No runs yet. Start one with: thales-tui run "your question"')


@app.command(rich_help_panel=LOOK)
def status(name: shared.RunName, as_json: shared.Json = False) -> None:
    """Say where a run stands."""
    told = library.summary(shared.find(name))
    if as_json:
        return print(json.dumps(told, indent=2))
    facts = {
        "run": f"{told['id']} ({told['protocol']})",
        "task": told["title"],
        "state": f"{told['state']}. {told['reason']}".strip(),
        "question": told["question"],
        "cycle": "cycle" in told and f"{told['cycle']}" + (f", in {told['phase']}" if "phase" in told else ""),
        "verdict": told.get("verdict"),
        "next": told.get("next"),
        **{b["id"]: f"{b['name']} ({b['status']}, {b['confidence']})" for b in told.get("branches", [])},
        "cost": _cost(told) + f" of ${told['budget_usd']:.2f}" * (not told.get("scripted")),
        "unpriced": told["unpriced_tokens"] and f"{told['unpriced_tokens']:,} tokens",
        "folder": told["path"],
    }
    return out(
        "\n".join(f"{one_line(label):<10} {one_line(str(value), 2000)}" for label, value in facts.items() if value)
    )


@app.command("open", rich_help_panel=LOOK)
def open_run(name: shared.RunName) -> None:
    """Show a run, wherever it lies. A live one is followed, and can be answered."""
    shared.show(shared.find(name))


@app.command(rich_help_panel=LOOK)
def replay(name: shared.RunName) -> None:
    """Play a run back, with no model and no key."""
    shared.show(shared.find(name), replay=True)


@app.command(rich_help_panel=LOOK)
def doctor(
    live: Annotated[bool, typer.Option("--live", help="Also try the model, with three requests: a few cents.")] = False,
    model: shared.Model = None,
    base_url: shared.BaseUrl = None,
    trust: shared.Trust = False,
) -> None:
    """Check the set-up, and say how to mend what is missing."""
    from thales_tui.catalog.doctor import examine

    findings = list(examine(Path.cwd(), shared.options(trust, model=model, base_url=base_url), live))
    for finding in findings:
        out(f"{finding.level:<8} {finding.topic:<9} {finding.text}")
    raise typer.Exit(FAILED if any(finding.level == "problem" for finding in findings) else 0)
