"""What follows when the user withdraws a piece of evidence. Nothing is erased; what rests on it is marked."""

import re

from thales_tui.engine.events import Strike
from thales_tui.engine.run import Run
from thales_tui.investigation.clerk import Clerk
from thales_tui.investigation.delivery import write_delivery
from thales_tui.investigation.ledger import files, wording
from thales_tui.investigation.state import Investigation
from thales_tui.tools.evidence import cited_ids


def strike(run: Run[Investigation], clerk: Clerk, command: Strike) -> None:
    state, name = run.state, command.evidence
    cites = re.compile(rf"\b{name}\b").search
    citing = list(dict.fromkeys(entry.file for entry in state.book.entries if cites(entry.block)))
    stale = f" What cites it is stale, in: {', '.join(citing)}." if citing else ""
    clerk.log(wording.remark("STRUCK", f"{name}: {command.reason}.{stale}"))
    clerk.pivot(f"{name} struck")
    for branch in filter(None, (files.branch_of(state, file) for file in citing)):
        clerk.add_evidence(branch, f"- STALE: the user struck {name}, so the claims above that cite it are stale.")
    for ruling in state.rulings.values():
        if name in ruling.evidence and not ruling.lifted:
            clerk.list_entry(ruling.file, f"STALE: {ruling.id}", f"it rests on {name}, which the user struck", "high")
            if ruling.id in state.branches and state.is_revivable(ruling.id):
                state.second_looks.append((ruling.id, name))
    if state.deliveries and name in cited_ids(state.deliveries[-1].result):
        write_delivery(run)
    shaken = any(cites(" ".join(criterion.references)) for criterion in state.criteria)
    if state.ending == "converged" and (shaken or any(name == struck for _, struck in state.second_looks)):
        state.ending, state.checkpoint_due = None, ""
        if run.status == "completed":
            run.status, run.reason = "parked", f"Its convergence rested on {name}, which you struck."
