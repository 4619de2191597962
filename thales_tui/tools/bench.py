"""Where one process does a run's experiments: its trees, its workspaces and its shell."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from functools import cached_property

from thales_tui.config import SandboxSettings
from thales_tui.errors import UserError
from thales_tui.paths import cache_folder
from thales_tui.runs.events import Event
from thales_tui.runs.folder import RunFolder
from thales_tui.runs.journal import Journal
from thales_tui.tools.attachments import copy_attachments
from thales_tui.tools.base import ToolError
from thales_tui.tools.events import ProjectSaved, TreeSaved
from thales_tui.tools.history import write_history
from thales_tui.tools.lab import Lab
from thales_tui.tools.processes import Finished
from thales_tui.tools.project import Project
from thales_tui.tools.sandbox import Shell
from thales_tui.tools.trees import EMPTY, Trees
from thales_tui.tools.workspace import Workspace, remove

MAX_PATCH = 2_000_000  # characters that the journal keeps


class Bench:
    def __init__(
        self,
        folder: RunFolder,
        lab: Lab,
        journal: Journal,
        settings: SandboxSettings,
        record: Callable[[Event], None],
        purpose: str = "run",
    ) -> None:
        self.folder, self.lab, self.journal, self.settings, self.record = folder, lab, journal, settings, record
        self.project = Project(folder.project)
        # A fixed place, so that the next engine clears away what a killed one left.
        self._scratch = cache_folder().resolve() / f"{purpose}-{hashlib.sha256(bytes(folder.path)).hexdigest()[:12]}"
        self._shell: Shell | None = None
        self._idle: list[Workspace] = []
        self._made = self._commands = 0
        self._preparing, self._turn, self._quiet = asyncio.Lock(), asyncio.Lock(), asyncio.Event()
        self._present: dict[str, str] = {}

    @cached_property
    def trees(self) -> Trees:
        return Trees()

    @property
    def base(self) -> str:
        return self.lab.base.tree if self.lab.base else EMPTY

    def save_project(self) -> ProjectSaved:
        """The project as it is today. Blocks, and raises UserError if it is no project."""
        try:
            tree = self.trees.save(self.project.root, self.project.files())
        except ToolError as error:
            raise UserError(f"The project cannot be copied ({error}), so agents are shown none of it") from None
        return ProjectSaved(tree=tree, head=self.project.repository.head if self.project.repository else "")

    async def ensure_base(self) -> str | None:
        """Save the project if this run has not yet, or did so on another machine. Returns any warning."""
        async with self._preparing:
            if self.lab.base and (self.base in self._present or await asyncio.to_thread(self.trees.has, self.base)):
                self._present[self.base] = self.base
                return None
            earlier, warning = self.lab.base, None
            try:
                saved = await asyncio.to_thread(self.save_project)
            except UserError as error:
                saved, warning = ProjectSaved(tree=EMPTY), f"{error}. Start from a project's folder to change that."
            if earlier is None or saved.tree != earlier.tree:
                self.record(saved)
                if earlier:
                    warning = "This machine lacks the run's copy of the project, so agents now see it as it is today."
            self._present[self.base] = self.base
            return warning

    async def restore(self, tree: str) -> str:
        """A journaled tree, ready for use: rebuilt from its patch if this machine lacks it. "" is the base."""
        tree = tree or self.base
        if tree not in self._present:
            self._present[tree] = await asyncio.to_thread(self._rebuilt, tree)
        return self._present[tree]

    def _rebuilt(self, tree: str) -> str:
        if self.trees.has(tree):
            return tree
        try:
            return self.trees.patched(self.base, patch) if (patch := self.lab.patches.get(tree)) else self.base
        except ToolError:
            raise ToolError("this copy is not on this machine, and its patch no longer fits the project") from None

    async def keep(self, tree: str) -> str:
        """Journal a tree's patch, so that the run folder has it."""
        self._present[tree] = tree
        if tree != self.base and tree not in self.lab.patches:
            patch = await asyncio.to_thread(self.trees.patch, self.base, tree)
            self.record(TreeSaved(tree=tree, patch=patch if len(patch) <= MAX_PATCH else None))
        return tree

    async def shell(self) -> Shell:
        async with self._preparing:
            self._shell = self._shell or await asyncio.to_thread(self._prepare_shell)
        return self._shell

    def _prepare_shell(self) -> Shell:
        remove(self._scratch)
        self._scratch.mkdir(parents=True, mode=0o700, exist_ok=True)
        shared, head = self._scratch / "shared", self.lab.base.head if self.lab.base else ""
        shell = Shell(self.project, self.settings, shared)
        copy_attachments(self.lab.attachments, self.folder.path, shared)
        write_history(self._scratch / "history", self.project, head, shared / "objects", shell.shared_at / "objects")
        return shell

    @asynccontextmanager
    async def workspace(self, tree: str) -> AsyncIterator[Workspace]:
        """A folder that holds `tree` and is no one else's. What git ignores does not outlast this."""
        shell = await self.shell()
        if self._idle:
            workspace = self._idle.pop(next((i for i, each in enumerate(self._idle) if each.tree == tree), 0))
        else:
            self._made += 1
            workspace = Workspace(self._scratch / str(self._made), self.project, self.trees, shell.carried)
        await asyncio.to_thread(workspace.fill, tree)
        await asyncio.to_thread(workspace.lend_history, self._scratch / "history")
        yield workspace
        self._idle.append(workspace)  # not after an error, when a thread may still be at work in it

    @asynccontextmanager
    async def floor(self, alone: bool = False) -> AsyncIterator[None]:
        """Commands share the machine. A measurement waits for them to end, and keeps others out."""
        async with self._turn:
            if alone:
                while self._commands:
                    self._quiet.clear()
                    await self._quiet.wait()
                yield
                return
            self._commands += 1
        try:
            yield
        finally:
            self._commands -= 1
            self._quiet.set()

    async def run(
        self, command: str, workspace: Workspace, timeout: float | None = None, env: Mapping[str, str] | None = None
    ) -> Finished:
        limit = min(timeout or self.settings.timeout, self.settings.timeout)
        return await (await self.shell()).run(command, workspace, limit, env or {})

    def close(self) -> None:
        if self._shell:
            remove(self._scratch)
