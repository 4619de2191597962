"""Who runs next, and why. No model plans: each of `_RULES` offers candidates, and the first three run."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from thales_tui.investigation.events import Spawn
from thales_tui.investigation.ledger.book import DEAD_ENDS
from thales_tui.investigation.state import JUDGE_EVERY, MAX_SPAWNS, Investigation
from thales_tui.investigation.sub_questions import sub_question
from thales_tui.text import one_line

ESCALATED = "the user escalated it"
CRITIC_EVERY = 6
SETTLING_CYCLES = 3  # before these have run there is too little to attack or criticise
_OPENERS = ("prober", "challenger", "bridger")


@dataclass(frozen=True)
class Candidate:
    role: str
    why: str
    target: str | None = None
    question: str = ""  # one that came with the request
    serves: str = ""
    merge_with: list[str] = field(default_factory=list)
    gives_way: bool = False  # to any other of its role


def next_is_judge(state: Investigation) -> bool:
    return (state.cycle + 1) % JUDGE_EVERY == 0 or bool(state.signals)


def next_action(state: Investigation) -> str:
    """What follows the present cycle, in a sentence."""
    if state.ending:
        return "The Deliverer writes the answer."
    if state.checkpoint_due:
        return "A checkpoint: the user decides."
    return f"Cycle {state.cycle + 1} is {'the Judge’s' if next_is_judge(state) else 'an evidence cycle'}."


def plan(state: Investigation) -> list[Spawn]:
    """The spawns of the next cycle."""
    number = state.cycle + 1
    if next_is_judge(state):
        stalls = ", ".join(dict.fromkeys(f"stall-signal-{signal.number}" for signal in state.signals))
        return [judge_spawn(number, stalls or "scheduled (cycle mod 3)")]
    rules = (_for_the_user, _first_cycle) if number == 1 and not state.options else _RULES
    chosen: list[Candidate] = []
    for candidate in (candidate for rule in rules for candidate in rule(state)):
        if _is_free(state, candidate, chosen):
            chosen.append(candidate)
        if len(chosen) == MAX_SPAWNS:
            break
    return spawns_for(state, number, chosen or [_new_angle(state, "nothing else calls for a spawn")])


def _for_the_user(state: Investigation) -> Iterator[Candidate]:
    for name, direction in state.unexplored_redirects.items():
        question = f"What is the strongest testable claim in the user's new direction, “{one_line(direction, 300)}”?"
        yield Candidate("prober", "the user redirected", question=question, serves=name)
    for dead_end, struck in state.second_looks:
        question = f"Does the case against {dead_end} still stand without {struck}, which the user struck?"
        yield Candidate("reviver", "the user struck its evidence", dead_end, question, serves=f"{dead_end} {struck}")
    for branch in state.active:
        if branch.escalated:
            yield Candidate("prober", ESCALATED, branch.id)
            yield Candidate("challenger", ESCALATED, branch.id)
    for branch in state.active:
        if branch.is_option and not branch.probed_in:
            yield Candidate("prober", "a named option, not yet probed", branch.id)


def _first_cycle(state: Investigation) -> Iterator[Candidate]:
    why = f"the opening of a {state.kind} task"
    if state.kind == "research":
        yield Candidate("bridger", why)
    yield Candidate("prober", why, question="What is the likeliest answer to the task, and what would show it wrong?")
    if state.kind == "coding":
        yield Candidate("challenger", why)


def _for_the_judge(state: Investigation) -> Iterator[Candidate]:
    for index, request in enumerate(state.verdict.next_spawns if state.verdict else []):
        target = None if request.role in ("bridger", "critic") else request.target or None
        others = [name for name in dict.fromkeys(request.merge_with) if name != target]
        yield Candidate(
            request.role,
            "the Judge asked for it",
            target,
            one_line(request.sub_question),
            serves=f"verdict {len(state.verdicts)}, {'revival' if request.role == 'reviver' else ''} {index}",
            merge_with=others if request.role == "synthesizer" else [],
        )


def _work_on_the_leader(state: Investigation) -> Iterator[Candidate]:
    if _is_exploiting(state):
        yield Candidate("prober", "exploit works on the leader", state.leader_id)
        if (state.cycle + 1) % 2:
            yield Candidate("challenger", "exploit, odd cycle", state.leader_id)


def _widen_the_field(state: Investigation) -> Iterator[Candidate]:
    if not _is_exploiting(state) and len(state.active) < 2:
        yield _new_angle(state, "fewer than two branches are active")


def _attack_the_weakest(state: Investigation) -> Iterator[Candidate]:
    groups = ([branch for branch in state.active if low <= branch.level <= low + 1] for low in (0, 1))
    if _has_settled(state) and (close := next((group for group in groups if len(group) >= 3), None)):
        weakest = min(close, key=lambda branch: branch.level)
        if not weakest.attacks:
            yield Candidate("challenger", "the weakest of several close branches", weakest.id)


def _revive_after_a_stall(state: Investigation) -> Iterator[Candidate]:
    revival = f"verdict {len(state.verdicts)}, revival"  # one that the Judge asked for begins the same way
    if state.verdict and state.verdict.status == "stalled" and not any(s.startswith(revival) for s in state.served):
        dead_ends = [ruling.id for ruling in state.rulings.values() if ruling.file == DEAD_ENDS]
        if newest := next(filter(state.is_revivable, reversed(dead_ends)), None):
            yield Candidate("reviver", "the Judge said stalled", newest, serves=revival, gives_way=True)


def _attack_the_front_runner(state: Investigation) -> Iterator[Candidate]:
    if _has_settled(state) and (front := state.front_runner) and not front.withstands:
        yield Candidate("challenger", "the front-runner must survive an attack", front.id)


def _audit_the_reasoning(state: Investigation) -> Iterator[Candidate]:
    if _has_settled(state) and (not state.criticised_in or state.cycle - state.criticised_in >= CRITIC_EVERY):
        yield Candidate("critic", f"no Critic in the last {CRITIC_EVERY} cycles")


def _probe_further(state: Investigation) -> Iterator[Candidate]:
    for branch in sorted(state.active, key=lambda branch: branch.probed_in):
        if branch.worth_probing and not _is_exploiting(state):
            yield Candidate("prober", "it has more to give" if branch.probed_in else "never probed", branch.id)


# The rows of "Who runs" in docs/investigation.md, in order.
_RULES = (
    _for_the_user,
    _for_the_judge,
    _work_on_the_leader,
    _widen_the_field,
    _attack_the_weakest,
    _revive_after_a_stall,
    _attack_the_front_runner,
    _audit_the_reasoning,
    _probe_further,
)


def _is_exploiting(state: Investigation) -> bool:
    return state.phase == "exploit" and state.leader_id is not None  # an imported ledger may have no leader


def _has_settled(state: Investigation) -> bool:
    return state.cycle >= SETTLING_CYCLES


def _new_angle(state: Investigation, why: str) -> Candidate:
    return Candidate("bridger" if state.kind == "research" else "prober", why)


def _is_free(state: Investigation, candidate: Candidate, chosen: list[Candidate]) -> bool:
    is_served = candidate.serves and candidate.serves in state.served
    can_run = state.can_run(candidate.role, candidate.target, candidate.merge_with)
    return can_run and not is_served and not any(_clashes(candidate, other) for other in chosen)


def _clashes(candidate: Candidate, other: Candidate) -> bool:
    """Two of one role never share a branch. With no branch, each needs its own question, and one Critic is enough."""
    if candidate.role != other.role:
        return False
    if candidate.gives_way or candidate.role == "critic":
        return True
    if candidate.target is other.target is None:
        return candidate.question == other.question
    return bool({candidate.target, *candidate.merge_with} & {other.target, *other.merge_with})


def judge_spawn(number: int, why: str) -> Spawn:
    question = "Where does the investigation stand, and what should happen next?"
    return Spawn(key=f"{number}.judge", role="judge", question=question, why=why)


def spawns_for(state: Investigation, number: int, chosen: list[Candidate]) -> list[Spawn]:
    spawns: list[Spawn] = []
    last_branch = max([state.issued.get("branch", 0), *(branch.number for branch in state.branches.values())])
    for index, candidate in enumerate(sorted(chosen, key=lambda each: each.role == "synthesizer"), 1):
        opens = candidate.role == "synthesizer" or (candidate.role in _OPENERS and candidate.target is None)
        last_branch += opens
        taken = {spawn.question for spawn in spawns}
        spawns.append(
            Spawn(
                key=f"{number}.{index}.{candidate.role}",
                role=candidate.role,
                question=sub_question(state, candidate.role, candidate.target, candidate.question, taken),
                why=candidate.why,
                target=candidate.target,
                merge_with=candidate.merge_with,
                opens=last_branch if opens else None,
                serves=candidate.serves,
            )
        )
    return spawns
