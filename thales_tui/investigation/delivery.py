"""The Deliverer's answer, whole, under a covering note that code writes."""

from thales_tui.engine.run import SCRIPTED, Run
from thales_tui.investigation import results
from thales_tui.investigation.clerk import Clerk
from thales_tui.investigation.ledger import wording
from thales_tui.investigation.ledger.book import DELIVERY
from thales_tui.investigation.state import Delivery, Investigation, Trigger
from thales_tui.text import one_line, plural
from thales_tui.tools.patches import changed_tests

_HEADINGS = {
    "evidence_anchors": "What it rests on",
    "dead_ends_informing_survivors": "What the dead ends taught",
    "unresolved": "Unresolved",
    "confidence_statement": "Confidence",
}


def take_delivery(run: Run[Investigation], clerk: Clerk, trigger: Trigger, result: results.Deliverer) -> None:
    state, note = run.state, _covering_note(run, trigger, result)
    state.deliveries.append(Delivery(state.cycle, trigger, note, result))
    write_delivery(run)
    state.delivery_requested, state.undelivered_results = False, 0
    if trigger == state.ending:
        state.ending_delivered = True
        clerk.log(wording.remark("Final summary", f"{note} The answer is in {DELIVERY}."))


def write_delivery(run: Run[Investigation]) -> None:
    """The latest one, with each claim marked as its evidence stands now."""
    last = run.state.deliveries[-1]
    parts = [f"## Thales delivery — cycle {last.cycle}\n{last.note}", "---", last.result.answer.strip()]
    parts += [f"## {heading}\n{wording.section(last.result, name, run.lab)}" for name, heading in _HEADINGS.items()]
    run.result = last.text = "\n\n".join(parts) + "\n"
    run.state.book.touch(DELIVERY)


def _covering_note(run: Run[Investigation], trigger: Trigger, result: results.Deliverer) -> str:
    state = run.state
    occasion = {
        "converged": f"Converged on {state.leader_id}"
        if result.outcome == "answered"
        else "The Judge ruled it finished",
        "abort": "Delivered on ABORT, so it is unresolved",
        "budget": "Delivered because the budget ran out, so it is unresolved",
        "request": "Delivered on request" + ", before convergence" * (state.ending != "converged"),
    }[trigger]
    caveats = {"answered": [], "tie": ["the outcome is a tie"], "unknown": ["no answer was found"]}[result.outcome]
    if state.front_runner and (tests := changed_tests(run.lab.patch_of(state.front_runner.id))):
        caveats.append(f"the patch of {state.front_runner.id} changes tests ({one_line(', '.join(tests), 200)})")
    unlogged = state.open_cycle.spawns if state.open_cycle else []
    if failed := state.failed_spawns + sum(spawn.key in run.failures for spawn in unlogged):
        caveats.append(f"{plural(failed, 'spawn')} failed and left no finding")
    scripted = f" {SCRIPTED}" * bool(run.script)
    return (
        f"{plural(state.cycle, 'cycle')} and {plural(len(state.branches), 'branch', 'branches')} "
        f"({len(state.active)} active), in the {state.phase} phase. {'; '.join([occasion, *caveats])}.{scripted}"
    )
