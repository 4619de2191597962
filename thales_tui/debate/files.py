"""Which files a debate keeps, and the two that programs read, in the original's formats."""

import json
from datetime import UTC, datetime

from thales_tui.debate import evals, reports
from thales_tui.debate.state import Debate, Round
from thales_tui.engine.run import Run
from thales_tui.runs.folder import HOMES
from thales_tui.runs.mirror import Files
from thales_tui.text import one_line, printable

TSV = "reason-results.tsv"
TSV_HEADER = "round\ttimestamp\tcandidate_label\tjudge_verdict\tconvergence_count\tdescription\n"


def changed_files(run: Run[Debate], since: int) -> Files:
    state = run.state
    if state.changed_at <= since:
        return {}
    if state.seed is None:
        return {f"imported/{name}": [text] for name, text in state.imported_files.items()}
    files: dict[str, list[str] | None] = {
        TSV: state.tsv,
        "lineage.md": state.lineage,
        "summary.md": [reports.summary(run)],
    }
    files["handoff.json"] = [handoff(run)] if state.status or state.interruption else None
    if state.setup.eval_every:
        files["evals-summary.md"] = [evals.summary(state)]
    return files


def _utc(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def cell(text: str) -> str:
    """One TSV cell that a spreadsheet takes as text: no tab, break or quote, and no formula."""
    flat = printable(one_line(text, 500)).replace('"', "”")
    return f"'{flat}" if flat.startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠")) else flat


def tsv_row(current: Round) -> str:
    decided = current.decided
    assert decided
    verdict = f"{'tie' if decided.by_tie else 'winner'}_{current.votes_for(decided.winner)}_of_{len(current.ballots)}"
    description = "CONVERGED — " * (decided.status == "CONVERGED") + current.winner.description
    cells = (
        current.number,
        _utc(current.time),
        f"Candidate-{decided.winner}",
        verdict,
        decided.streak,
        cell(description),
    )
    return "\t".join(map(str, cells)) + "\n"


def handoff(run: Run[Debate]) -> str:
    state, last = run.state, run.state.last_decided
    content = {
        "version": "2.1.0",
        "source": "reason",
        "timestamp": _utc(state.time),
        "status": state.status or state.interruption,
        "results_tsv": f"{HOMES['debate']}/{run.name}/{TSV}",
        "findings": [{"id": "F1", "type": "recommendation", "summary": last.winner.description}] if last else [],
        "config": {"task": state.setup.task, "domain": state.setup.domain, "mode": state.setup.mode},
    }
    return json.dumps(content, indent=2) + "\n"
