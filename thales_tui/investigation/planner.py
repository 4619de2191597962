"""Who runs next, and why. No model plans: each rule below offers candidates, and the first three run."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from thales_tui.investigation.events import Spawn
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


def next_is_judge(state: Investigation) -> bool:
    return (state.cycle + 1) % JUDGE_EVERY == 0 or bool(state.signals)


def plan(state: Investigation) -> list[Spawn]:
    """The spawns of the next cycle."""
    number = state.cycle + 1
    if next_is_judge(state):
        stalls = ", ".join(dict.fromkeys(f"stall-signal-{signal.number}" for signal in state.signals))
        question = "Where does the investigation stand, and what should happen next?"
        return [
            Spawn(
                key=f"{number}.judge",
                role="judge",
                question=question,
                why=stalls or "scheduled (cycle mod 3)",
            )
        ]
    chosen: list[Candidate] = []
    for candidate in _candidates(state, number, chosen):
        if _is_free(state, candidate, chosen):
            chosen.append(candidate)
        if len(chosen) == MAX_SPAWNS:
            break
    return spawns_for(state, number, chosen or [_new_angle(state, "nothing else calls for a spawn")])


def _candidates(state: Investigation, number: int, chosen: list[Candidate]) -> Iterator[Candidate]:
    yield from _for_the_user(state)
    if number == 1 and not state.options:
        yield from _first_cycle(state)
        return
    yield from _for_the_judge(state)
    # An imported ledger can be in exploit with no leader.
    exploiting = state.phase == "exploit" and state.leader_id is not None
    if exploiting:
        yield Candidate("prober", "exploit works on the leader", state.leader_id)
        if number % 2:
            yield Candidate("challenger", "exploit, odd cycle", state.leader_id)
    elif len(state.active) < 2:
        yield _new_angle(state, "fewer than two branches are active")
    if number > SETTLING_CYCLES:
        yield from _attack_the_weakest(state)
    if not any(candidate.role == "reviver" for candidate in chosen):
        yield from _revive_after_a_stall(state)
    if number > SETTLING_CYCLES:
        if (front := state.front_runner) and not front.withstands:
            yield Candidate("challenger", "the front-runner must survive an attack", front.id)
        if not state.criticised_in or number - state.criticised_in > CRITIC_EVERY:
            yield Candidate("critic", f"no Critic in the last {CRITIC_EVERY} cycles")
    if not exploiting:
        for branch in sorted(state.active, key=lambda branch: branch.probed_in):
            if branch.worth_probing:
                yield Candidate("prober", "it has more to give" if branch.probed_in else "never probed", branch.id)


def _for_the_user(state: Investigation) -> Iterator[Candidate]:
    for index, direction in enumerate(state.redirects):
        question = f"What is the strongest testable claim in the user's new direction, “{one_line(direction, 300)}”?"
        yield Candidate("prober", "the user redirected", question=question, serves=f"redirect {index}")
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
    why = f"a {state.kind} task starts so"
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


def _new_angle(state: Investigation, why: str) -> Candidate:
    return Candidate("bridger" if state.kind == "research" else "prober", why)


def _attack_the_weakest(state: Investigation) -> Iterator[Candidate]:
    for floor in (0, 1):
        close = [branch for branch in state.active if floor <= branch.level <= floor + 1]
        if len(close) >= 3:
            if not (weakest := min(close, key=lambda branch: branch.level)).attacks:
                yield Candidate("challenger", "the weakest of several close branches", weakest.id)
            return


def _revive_after_a_stall(state: Investigation) -> Iterator[Candidate]:
    revival = f"verdict {len(state.verdicts)}, revival"
    if state.verdict and state.verdict.status == "stalled" and not any(s.startswith(revival) for s in state.served):
        revivable = [ruling for ruling in reversed(state.rulings) if state.is_revivable(ruling)]
        dead_ends = [ruling for ruling in revivable if state.rulings[ruling].file == "dead_ends.md"]
        if dead_ends:
            yield Candidate("reviver", "the Judge said stalled", dead_ends[0], serves=revival)


def _is_free(state: Investigation, candidate: Candidate, chosen: list[Candidate]) -> bool:
    if (candidate.serves and candidate.serves in state.served) or not state.can_run(
        candidate.role, candidate.target, candidate.merge_with
    ):
        return False
    for other in chosen:
        shared = {candidate.target, *candidate.merge_with} & {other.target, *other.merge_with}
        # Two agents without a target may share a role if each was given its own question.
        apart = shared == {None} and candidate.role != "critic" and candidate.question != other.question
        if other.role == candidate.role and shared and not apart:
            return False
    return True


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
