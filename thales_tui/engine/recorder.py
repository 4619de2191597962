"""The one writer of a run: it holds the lock, appends events, and keeps the run's files in step."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Generic, NoReturn, Self

from thales_tui.engine import events
from thales_tui.engine.leftovers import Leftovers
from thales_tui.engine.run import Protocol, Run, S
from thales_tui.errors import UserError
from thales_tui.runs import inbox
from thales_tui.runs.events import Event, Record
from thales_tui.runs.fingerprints import Fingerprints
from thales_tui.runs.folder import INTERRUPTED, RunFolder, Unwritable
from thales_tui.runs.journal import Journal
from thales_tui.runs.mirror import Files, Mirror


def now() -> datetime:
    return datetime.now(UTC).astimezone()


class Recorder(Generic[S]):
    """After one write has failed it makes no more, so nothing is built on an event that was lost."""

    def __init__(self, folder: RunFolder, protocol: Protocol[S], patience: float = 0.5) -> None:
        self.folder = folder
        self.journal = Journal(folder.journal, protocol.vocabulary)
        self.run = Run.new(protocol, folder.id)
        self.clock = now
        self.listener: Callable[[Record], None] = lambda record: None
        self._mirror = Mirror(folder.path)
        self.on_disk = 0  # the last event that is both synced and in the readable files
        self._synced = self._summarised = 0
        self._failure: OSError | None = None
        self._descriptor = folder.lock(patience)
        self.fingerprints = Fingerprints(folder.first_line())
        try:
            self.run.follow(self.journal)
            self.write_files(Leftovers(folder, protocol, self.journal.end, self.fingerprints))
            if self.run.status == "running":
                self.record(events.Parked(reason=INTERRUPTED, fault=False))
        except BaseException:
            self._unlock()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        try:
            self.write_files()
            self.restore_edited_files()
            self.write_summary()
            self.fingerprints.add_files(self._mirror.changed())
        finally:
            self._unlock()

    def _unlock(self) -> None:
        self.fingerprints.close()
        os.close(self._descriptor)

    def record(self, *new: Event, sync: bool = True, ours: bool = True) -> None:
        """Without `sync`, several records share one: the caller must see to it before anything acts on them."""
        if self._failure:
            self._fail(self._failure)
        try:
            witness = self.fingerprints.add if ours else lambda lines: None
            records = self.journal.append(self._descriptor, new, self.clock(), witness)
        except OSError as error:
            self._fail(error)
        if sync:
            self.sync()
        for record in records:
            self.run.apply(record)
            self.listener(record)

    def sync(self) -> None:
        """A written event survives our death. A synced one survives the machine's."""
        if self._failure:
            self._fail(self._failure)
        if self._synced < self.journal.seq:
            try:
                os.fsync(self._descriptor)
            except OSError as error:
                self._fail(error)
            self._synced = self.journal.seq

    def take_commands(self) -> bool:
        """Journal what waits in the inbox, each as taken or as refused. True if there was anything."""
        before = self.run.seq
        for command, letter in inbox.collect(self.folder, self.run.protocol.vocabulary):
            if isinstance(command, events.Command) and command.id not in self.run.commands:
                ours = self.fingerprints.has_letter(letter)
                try:
                    if not ours and self.run.status == "running":  # trust was weighed before it started
                        raise UserError("A running run takes commands only from the user and machine that drive it.")
                    self.run.admit(command)
                except UserError as refusal:
                    self.record(events.CommandRefused(id=command.id, reason=str(refusal)))
                else:
                    self.record(command, ours=ours)
        return self.run.seq > before

    def write_files(self, leftovers: Leftovers | None = None) -> None:
        self.sync()
        if self.on_disk < self.run.seq:
            since, self.on_disk = self.on_disk, self.run.seq
            self._write(self.run.files(since), leftovers)

    def restore_edited_files(self) -> None:
        self._write(self._mirror.edited())

    def write_summary(self) -> None:
        if self._summarised < self.run.seq:
            self.write_files()  # the next process takes the summary's word for how far they were written
            try:
                self.folder.write_summary(
                    self.run.summary() | {"journal_bytes": self.journal.end, "id": self.folder.id}
                )
            except OSError as error:
                self._fail(error)
            self._summarised = self.run.seq

    def _write(self, files: Files, leftovers: Leftovers | None = None) -> None:
        try:
            for edit in self._mirror.update(files, leftovers.include if leftovers else None):
                self.record(events.FileEdited(name=edit.name, kept_as=edit.kept_as, added=edit.added))
        except OSError as error:
            self._fail(error)

    def _fail(self, error: OSError) -> NoReturn:
        self._failure = error
        raise Unwritable(self.folder, error) from None
