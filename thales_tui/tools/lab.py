"""What a run remembers of its project, its copies of it, its attachments and its evidence."""

from dataclasses import dataclass, field

from thales_tui.runs.events import Record
from thales_tui.runs.journal import Journal
from thales_tui.tools.events import Attached, Evidence, Observation, ProjectSaved, TreeSaved


@dataclass
class Lab:
    base: ProjectSaved | None = None
    patches: dict[str, str | None] = field(default_factory=dict)  # by tree
    kept: dict[str, str] = field(default_factory=dict)  # the tree of each named workspace, such as a branch
    kept_at: dict[str, int] = field(default_factory=dict)  # and the seq at which it changed
    evidence: dict[str, Evidence] = field(default_factory=dict)
    struck: dict[str, str] = field(default_factory=dict)  # evidence to why
    attachments: dict[str, int] = field(default_factory=dict)  # name to pages
    offsets: dict[str, int] = field(default_factory=dict)  # of each piece of evidence, and of `/name` attachments
    allowed: list[str] = field(default_factory=list)  # command prefixes that the user has approved

    def apply(self, record: Record) -> None:
        match event := record.event:
            case ProjectSaved():
                self.base = event
            case TreeSaved():
                self.patches[event.tree] = event.patch
            case Attached():
                self.attachments[event.name], self.offsets[f"/{event.name}"] = len(event.pages), record.offset
            case Observation(evidence=Evidence() as evidence):
                self.evidence[evidence.id], self.offsets[evidence.id] = evidence, record.offset

    def numbered(self, evidence: Evidence) -> Evidence:
        return evidence.model_copy(update={"id": f"E{len(self.evidence) + 1}"})

    def patch_of(self, workspace: str | None) -> str:
        return self.patches.get(self.kept.get(workspace or "", "")) or ""

    def text_of(self, journal: Journal, evidence_id: str) -> str:
        event = next(journal.read_at([self.offsets[evidence_id]])).event
        assert isinstance(event, Observation)
        return event.text

    def pages_of(self, journal: Journal, name: str) -> list[str]:
        event = next(journal.read_at([self.offsets[f"/{name}"]])).event
        assert isinstance(event, Attached)
        return event.pages
