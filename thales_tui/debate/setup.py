"""What a debate is asked to do."""

import re
from typing import Annotated, Literal

from pydantic import Field, field_validator

from thales_tui.agents.results import Lower
from thales_tui.runs.events import Frozen

Domain = Literal["software", "product", "business", "security", "research", "content"]
Mode = Literal["convergent", "creative", "debate"]
JUDGE_COUNTS = (1, 3, 5, 7)

# Each domain's subject, and what its judges weigh.
DOMAINS: dict[Domain, tuple[str, tuple[str, ...]]] = {
    "software": ("software architecture", ("scalability", "maintainability", "performance", "security", "simplicity")),
    "product": ("product strategy", ("market fit", "feasibility", "differentiation", "risk", "timeline")),
    "business": ("business decisions", ("ROI", "risk", "alignment", "resource requirements", "reversibility")),
    "security": ("security", ("coverage", "false positive rate", "practicality", "compliance")),
    "research": ("research hypotheses", ("testability", "novelty", "evidence support", "explanatory power")),
    "content": ("writing", ("clarity", "accuracy", "engagement", "completeness", "actionability")),
}

# Word stems that give a domain away. The last is the one to fall back on.
_TELLS: dict[Domain, str] = {
    "security": "secur|threat|vulnerab|attack|auth[eno]*[tr]i[cz]|oauth|encrypt|password|phishing|secret",
    "software": "api|code|database|architect|service|monolith|cach|quer|deploy|sql|schema|queue|latency|server",
    "product": "product|feature|roadmap|onboard|launch|user|retention|mvp",
    "business": "revenue|pric|hir[ei]|acqui|budget|invest|vendor|profit|business|outsourc",
    "research": "hypothes|experiment|stud[yi]|theor|research|caus|mechanism",
    "content": "writ|essay|blog|article|email|copy|headline|post|letter|pitch|notice",
}


def infer_domain(task: str) -> Domain:
    hits = {domain: len(re.findall(rf"\b(?:{stems})", task, re.IGNORECASE)) for domain, stems in _TELLS.items()}
    return max(hits, key=hits.__getitem__) if any(hits.values()) else "content"


class Setup(Frozen):
    task: str = ""
    domain: Annotated[Domain | None, Lower] = None
    mode: Annotated[Mode, Lower] = "convergent"
    judges: int = 3
    convergence: int = Field(3, ge=1, le=100)
    iterations: int | None = Field(8, ge=1)  # None is unlimited
    personas: list[str] = Field([], max_length=50)
    synthesis: bool = True
    temperature: str = Field("", max_length=200)
    evals: bool = False
    evals_interval: int | None = Field(None, ge=1)
    chain: list[str] = Field([], max_length=20)
    final_check: bool = True
    draft: str = ""  # round 1's candidate A, if the user brings one

    @field_validator("judges")
    @classmethod
    def _odd(cls, judges: int) -> int:
        if judges not in JUDGE_COUNTS:
            raise ValueError("must be 3, 5 or 7; or 1, for a quick look")
        return judges

    @property
    def subject(self) -> str:
        return DOMAINS[self.domain or "content"][0]

    @property
    def criteria(self) -> tuple[str, ...]:
        return DOMAINS[self.domain or "content"][1]

    @property
    def synthesises(self) -> bool:
        return self.synthesis and self.mode != "debate"

    @property
    def eval_every(self) -> int | None:
        if not (self.evals or self.evals_interval):
            return None
        return self.evals_interval or (max(1, self.iterations // 3) if self.iterations else 10)

    def persona(self, seat: int) -> str:
        return self.personas[seat % len(self.personas)] if self.personas else ""
