"""What can be done with a run's evidence and patches, with no model."""

import asyncio
from collections.abc import AsyncGenerator
from dataclasses import dataclass

from thales_tui import trust
from thales_tui.catalog.launch import is_own, stage_play
from thales_tui.config import Settings
from thales_tui.engine.run import Run
from thales_tui.errors import UserError
from thales_tui.investigation.results import Anchor
from thales_tui.investigation.state import Investigation
from thales_tui.investigation.steering import branch_id
from thales_tui.runs.folder import RunFolder
from thales_tui.runs.journal import Journal
from thales_tui.tools.bench import Bench
from thales_tui.tools.events import Evidence
from thales_tui.tools.sandbox import sandbox_problem
from thales_tui.tools.verify import Finding, Verifier


@dataclass(frozen=True)
class Verification:
    """Checks the claims of the latest delivery. It writes nothing into the run.

    Making one raises `Untrusted` if it would run a stranger's commands, unless the user has `agreed`.
    """

    folder: RunFolder
    run: Run[Investigation]
    journal: Journal
    settings: Settings
    agreed: bool = False

    def __post_init__(self) -> None:
        # What a command does depends on its files, which the run's patches choose.
        grants = dict.fromkeys(
            f"run {each.command!r} on its copy {each.tree[:12]} of {self.folder.project}" for each in self._commands()
        )
        if not (self.folder.is_sample or is_own(self.folder)):
            trust.require(f"The run {self.folder.id}", grants, agreed=self.agreed)

    @property
    def claims(self) -> list[Anchor]:
        if not self.run.state.deliveries:
            raise UserError(f"There is no delivery to verify yet. Get one with: thales-tui deliver {self.folder.id}")
        return self.run.state.deliveries[-1].result.evidence_anchors

    def unsandboxed_commands(self) -> list[str]:
        """What would run with the user's own rights, and so needs their word first."""
        if sandbox_problem(self.settings.sandbox) is None:
            return []
        return list(dict.fromkeys(evidence.command for evidence in self._commands()))

    def _commands(self) -> list[Evidence]:
        cited = (self.run.lab.evidence.get(each.evidence) for claim in self.claims for each in claim.citations)
        return [evidence for evidence in cited if evidence and evidence.command]

    async def findings(self) -> AsyncGenerator[tuple[Anchor, Finding], None]:
        if self.run.script:
            await asyncio.to_thread(stage_play, self.run.script)
        bench = Bench(self.folder, self.run.lab, self.journal, self.settings.sandbox, lambda event: None, "verify")
        verifier = Verifier(bench, has_project=not self.folder.is_sample)
        try:
            for claim in self.claims:
                yield claim, await verifier.claim(claim.citations)
        finally:
            bench.close()


def chosen_patch(run: Run[Investigation], branch: str | None) -> tuple[str, str]:
    """A branch's name and patch: the one asked for, else the leader's."""
    name = branch_id(branch) if branch else getattr(run.state, "leader_id", run.protocol.name)
    if name and (patch := run.lab.patch_of(name)):
        return name, patch
    if name and run.lab.patches.get(run.lab.kept.get(name, ""), "") is None:
        raise UserError(f"The patch of {name} was too large to keep.")
    having = ", ".join(each for each in run.lab.kept if run.lab.patch_of(each))
    others = f"These have one: {having}. Choose with --branch." if having else "No branch changed any file."
    raise UserError(f"{f'{name} has no patch' if name else 'There is no leader yet'}. {others}")
