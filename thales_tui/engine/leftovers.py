"""Telling what an earlier process left in a run's files from what a person typed there."""

import json
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from os.path import commonprefix
from typing import Any

from thales_tui.engine.run import Protocol, Run
from thales_tui.runs.fingerprints import Fingerprints
from thales_tui.runs.folder import SUMMARY, RunFolder
from thales_tui.runs.journal import Journal


class Leftovers:
    """The summary says how far the files had been written, and under what folder name.

    Any later version may be on disk too, whole or torn. Finding them takes a second fold, so that
    happens only once a file turns out to differ.
    """

    def __init__(self, folder: RunFolder, protocol: Protocol[Any], journal_bytes: int, ours: Fingerprints) -> None:
        self._ours = ours
        self._folder, self._protocol, self._end = folder, protocol, journal_bytes

    def include(self, name: str, data: bytes) -> bool:
        if self._ours.has_file(data):  # an earlier release may have worded it otherwise
            return True
        versions = self._versions[name]
        texts = ["".join(pieces).encode() for pieces in versions]
        if data in texts or self._summarised[0] == self._end:
            return data in texts
        # A write in place that was cut short: the start of one version, over the rest of another.
        reach = max((len(commonprefix([data, text])) for text in texts), default=0)
        return any(text.startswith(data[reach:], reach) for text in texts)

    @cached_property
    def _summarised(self) -> tuple[int, str]:
        with suppress(OSError, ValueError, KeyError, TypeError):
            if (path := self._folder.path / SUMMARY).is_file():
                told = json.loads(path.read_bytes())
                if told["journal_bytes"] <= self._end:
                    return told["journal_bytes"], str(told.get("id", self._folder.id))
        return 0, self._folder.id

    @cached_property
    def _versions(self) -> dict[str, list[list[str]]]:
        written, folder_name = self._summarised
        run, journal = Run.new(self._protocol, folder_name), Journal(self._folder.journal, self._protocol.vocabulary)
        versions: dict[str, list[list[str]]] = defaultdict(list)
        for _ in run.following(journal):
            for name, pieces in run.files(0).items() if written <= journal.end <= self._end else ():
                if pieces is not None and [list(pieces)] != versions[name][-1:]:
                    versions[name].append(list(pieces))
        return versions
