"""What tools leave in the journal, and the evidence that they return."""

from typing import Annotated, Literal

from pydantic import Field

from thales_tui.runs.events import Event, Frozen

ObjectId = Annotated[str, Field(pattern="^([0-9a-f]{40})?$")]  # it is passed to git, so nothing else may pass
MEASURED = ("command", "measurement", "check")


class Tally(Frozen):
    runs: int
    failures: int


class Evidence(Frozen):
    """Where a text came from, in enough detail to get it again. The text is on the event that holds this."""

    id: str = ""
    kind: Literal["command", "measurement", "check", "file", "search", "page", "web", "tool"]
    title: str
    tree: ObjectId = ""
    command: str = ""
    exit_status: int | None = None
    tally: Tally | None = None
    control: Tally | None = None
    path: str = ""
    first_line: int = 0
    arguments: dict[str, str | bool] = {}


class Observation(Event):
    """An event that brings a text from the world. If it can be cited, it has `evidence`."""

    text: str
    evidence: Evidence | None = None


class ProjectSaved(Event):
    """The project as agents see it. `head` is the commit whose history they get."""

    tag = "project_saved"
    tree: ObjectId
    head: str = Field("", pattern="^[0-9a-f]*$")


class TreeSaved(Event):
    """A changed copy of the project, and the patch that makes it. None if the patch is too large to keep."""

    tag = "tree_saved"
    tree: ObjectId
    patch: str | None


class Attached(Event):
    """A file of the user's, as the text of its pages. A page with none is blank here."""

    tag = "attached"
    name: str = Field(pattern=r"^[^/\x00]+$")
    pages: list[str]
