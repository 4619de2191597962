"""What each role hands in. Field descriptions are read by the model, so they are part of its prompt."""

from typing import Annotated, Literal

from pydantic import Field

from thales_tui.agents.results import Lower, Result, Text, Upper
from thales_tui.tools.evidence import Citation

Level = Literal["low", "med", "high"]
Kind = Literal["research", "coding"]
Status = Literal["exploring", "converging", "converged", "stalled", "diverging", "needs_human"]
Attack = Literal["weakened", "unchanged", "strengthened-through-attack"]
Standing = Literal["open", "met", "tied", "unanswerable"]
Spawnable = Literal["prober", "challenger", "bridger", "reviver", "critic", "synthesizer"]

Confidence = Annotated[Level, Lower]
BranchId = Annotated[str, Lower, Field(description="Such as `branch-2`.")]
References = Annotated[
    list[Text], Field(description="Places in the ledger, one each: `E7`, `branch-2`, `cycle 5`, `R1`.")
]


class Intake(Result):
    criteria: list[Text] = Field(min_length=1, description="Two to five, each checkable by someone else.")
    kind: Annotated[Kind, Lower]
    options: list[Text] = Field([], description="Alternatives that the task itself names. Else empty.")


class Claim(Result):
    claim: Text = Field(description="One fact, in one sentence.")
    citations: list[Citation] = Field([], description="With none, it is marked unsupported.")


class Evidenced(Result):
    claims: list[Claim] = Field([], description="The facts that your result rests on, each with its evidence.")


class Opener(Evidenced):
    branch_name: str = Field("", description="Only when you open a branch: its name, in two to five words.")
    branch_claim: str = Field("", description="Only when you open a branch: its claim, in one sentence.")


class RuledOut(Result):
    claim: Text
    reason: Text = Field(description="The evidence against it.")
    citations: list[Citation] = []
    confidence: Confidence


class OpenQuestion(Result):
    question: Text = Field(description="One sentence that another agent could answer in one sitting.")
    blocking: bool = Field(description="True if the task cannot be answered until this is.")
    why: Text = Field(description="What hangs on it.")


class Prober(Opener):
    findings: Text = Field(description="One claim that could be proved wrong, then the case for it.")
    confidence: Confidence
    confidence_reason: Text
    ruled_out: list[RuledOut]
    open_sub_questions: list[OpenQuestion]
    should_branch_further: bool = Field(description="True if another probe here would teach us more.")


class Challenger(Opener):
    attack_vectors: Text = Field(description="Each attack that you tried, whether it hit, and why.")
    strongest_objection: Text = Field(description="One counter-claim that could be tested.")
    mitigations_considered: Text = Field(description="The best replies to it, and whether they hold.")
    verdict: Annotated[Attack, Lower]
    verdict_reason: Text


class Bridger(Opener):
    source_domain: Text = Field(description="A named field, and a named pattern in it.")
    structural_mapping: Text = Field(description="Which part there plays which part here.")
    testable_transfers: list[Text] = Field(min_length=1, description="Two or three one-sentence questions.")
    disanalogies: Text = Field(description="Where exactly the analogy breaks.")


class Reviver(Evidenced):
    original_ruling: Text = Field(description="The entry, quoted.")
    new_evidence: Text
    revised_verdict: Annotated[Literal["FLIP", "REAFFIRM", "REAFFIRM_WITH_CAVEAT"], Upper]
    reasoning: Text


class LogicalFlaw(Result):
    where: Text = Field(description="The file and cycle.")
    quotation: Text
    kind: Text = Field(description="Such as overclaim or hasty generalisation.")
    reason: Text
    repeats: Annotated[str | None, Upper] = Field(None, description="The open flaw that this repeats: `F2`.")


class Critic(Result):
    logical_flaws: list[LogicalFlaw]
    missing_alternatives: list[Text] = Field(description="Each as a one-sentence question to test.")
    overclaim_risks: Text


class BranchRuling(Result):
    branch: BranchId
    confidence: Confidence
    archive: bool = False
    reason: Text = Field(description="Name the evidence that decides it, as in [E7].")


class CriterionRuling(Result):
    criterion: int = Field(description="Its number, from 1.")
    state: Annotated[Standing, Lower]
    references: References = []


class SpawnRequest(Result):
    role: Annotated[Spawnable, Lower]
    target: str | None = Field(
        None, description="A branch; for a reviver also a ruling such as `R2`. Null opens a new branch."
    )
    merge_with: list[BranchId] = Field([], description="For a synthesizer: the other branches to merge.")
    sub_question: Text = Field(description="One sentence.")


class Judge(Result):
    status: Annotated[Status, Lower]
    confidence: Confidence = Field(description="In this verdict.")
    reasoning: Text = Field(description="Two or three paragraphs that cite branches and cycles.")
    recommended_action: Text = Field(description="One next step.")
    leader: BranchId | None = Field(None, description="The active branch in front, if one is.")
    branches: list[BranchRuling] = Field([], description="One for each active branch.")
    criteria: list[CriterionRuling] = Field([], description="One for each criterion. One left out is open.")
    resolved: list[Annotated[str, Upper]] = Field([], description="Questions and flaws now settled: `Q1`, `F2`.")
    next_spawns: list[SpawnRequest] = Field([], description="Up to three, most useful first.")
    question: str = Field("", description="For needs_human: what to ask the user.")


class Contribution(Result):
    branch: BranchId
    claim: Text
    reason: Text


class Synthesizer(Evidenced):
    merged_direction: Text = Field(description="One paragraph; or why no merge is possible.")
    preserved_from_branches: list[Contribution]
    discarded_from_branches: list[Contribution]
    new_open_questions: list[OpenQuestion]
    merge_impossible: bool = False
    keep: BranchId | None = Field(None, description="If no merge is possible: the branch to keep.")
    branch_name: str = Field("", description="The merged branch's name, in two to five words.")
    confidence: Confidence | None = Field(None, description="In the merged branch.")


class Anchor(Claim):
    references: References = []


class Deliverer(Result):
    answer: Text = Field(description="The whole answer in Markdown, beginning with its own `##` title.")
    outcome: Annotated[Literal["answered", "tie", "unknown"], Lower]
    evidence_anchors: list[Anchor] = Field(description="Each claim that the answer rests on.")
    dead_ends_informing_survivors: list[Text] = Field(description="What fell, where, and what it taught.")
    unresolved: list[Text] = Field(description="Every blocking question that is still open.")
    confidence_statement: Text


class FollowUp(Result):
    answer: Text = Field(description="In Markdown, citing branches and cycles.")


BY_ROLE: dict[str, type[Result]] = {
    "intake": Intake,
    "prober": Prober,
    "challenger": Challenger,
    "bridger": Bridger,
    "reviver": Reviver,
    "critic": Critic,
    "judge": Judge,
    "synthesizer": Synthesizer,
    "deliverer": Deliverer,
    "follow_up": FollowUp,
}
