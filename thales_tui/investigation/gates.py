"""What a verdict is allowed to change. The Judge says; these conditions, checked by code, permit."""

from thales_tui.investigation import references
from thales_tui.investigation.events import Phase
from thales_tui.investigation.state import Investigation

NOT_IN_EXPLOIT = "no evidence cycle has run in exploit under this leader"
NOT_ATTACKED = "the leader has not survived an attack since it was last weakened"
CHECK_FAILS = "the user's check fails on the leader's patch"


def phase_after_verdict(state: Investigation) -> Phase | None:
    """The new phase, if this cycle's verdict changes it."""
    verdict = state.verdicts[-1].ruling
    if state.phase == "exploit":
        return "explore" if verdict.status in ("diverging", "exploring") else None
    return "exploit" if verdict.status in ("converging", "converged") and not _unmet_for_exploit(state) else None


def unmet(state: Investigation) -> list[str]:
    """The conditions that keep this cycle's verdict from taking full effect."""
    status = state.verdicts[-1].ruling.status
    if status not in ("converging", "converged"):
        return []
    return _unmet_for_exploit(state) or (_unmet_for_convergence(state) if status == "converged" else [])


def has_converged(state: Investigation) -> bool:
    return state.verdicts[-1].ruling.status == "converged" and not unmet(state)


def _unmet_for_exploit(state: Investigation) -> list[str]:
    if state.unexplored_redirects:
        return ["the user's new direction has not been explored yet"]
    return [] if state.is_active(state.verdicts[-1].ruling.leader) else ["the verdict names no active leader"]


def _unmet_for_convergence(state: Investigation) -> list[str]:
    failed = []
    if not (state.phase == "exploit" and state.leader_tested):
        failed.append(NOT_IN_EXPLOIT)
    if not (state.leader and state.leader.withstands):
        failed.append(NOT_ATTACKED)
    for number, criterion in enumerate(state.criteria, 1):
        if criterion.standing == "open":
            failed.append(f"criterion {number} is open")
        elif not criterion.references or references.unresolved(state, criterion.references):
            failed.append(f"criterion {number} has no standing reference")
    if (checked := state.checks.get(state.cycle)) and checked.exit_status != 0:
        failed.append(f"{CHECK_FAILS} [{checked.id}]")
    return failed
