"""Storing a call's first request once, by hash, and reading it back byte for byte."""

from collections.abc import Iterable, Sequence
from typing import Any

from thales_tui.agents.call import AgentCall, Brief
from thales_tui.agents.conversation import Conversation, Opening, size
from thales_tui.agents.events import CallStarted, TextStored
from thales_tui.engine.calls import Calls
from thales_tui.engine.recorder import Recorder
from thales_tui.engine.texts import hash_of, restored, stored
from thales_tui.runs.journal import Journal


class BriefWriter:
    def __init__(self, recorder: Recorder[Any]) -> None:
        self._recorder = recorder
        self._last_sent: dict[str, Sequence[str]] = {}  # by chain, so that only its new blocks are hashed
        self._finished: dict[str, Conversation] = {}
        self._patterns: dict[tuple[str, int], str] = {}  # by role and place, a block that later ones mostly repeat
        self._cached: dict[str, int] = {}  # by chain, its length before it last grew

    def start(self, call: AgentCall, brief: Brief, tools: str) -> Conversation:
        calls = self._recorder.run.calls
        new: dict[str, TextStored] = {}

        def store(text: str, source: str = "") -> str:
            if (digest := hash_of(text)) not in calls.texts:
                new[digest] = stored(self._recorder.journal, calls, text, source)
            return digest

        def store_own(text: str, from_end: int) -> str:
            digest = store(text, self._patterns.get((call.role, from_end), ""))
            if digest in new and not new[digest].against:
                self._patterns[call.role, from_end] = digest
            return digest

        kept = self._kept(brief, calls.chain(brief.chain))
        # Agents that start together cannot read one another's cache entry, so each marks the one before.
        if kept < len(brief.shared):
            self._cached[brief.chain] = kept
        cached = min(kept, self._cached.get(brief.chain, kept))
        started = CallStarted(
            key=call.key,
            role=call.role,
            subject=call.subject,
            question=call.question,
            system=store(brief.system),
            tools=store(tools),
            chain=brief.chain,
            kept=kept,
            added=[store(text, brief.source_of(text)) for text in brief.shared[kept:]],
            cached=cached,
            own=[store_own(text, len(brief.own) - index) for index, text in enumerate(brief.own)],
            continues=call.continues,
            tree=self._recorder.run.lab.kept.get(call.workspace or "", ""),
            keep_as=call.keep_as,
            aside=call.aside,
        )
        self._recorder.record(*new.values(), started, sync=False)
        self._last_sent[brief.chain] = brief.shared
        if talk := self._finished.pop(call.continues or "", None):
            talk.carry_on(brief.own)
            return talk
        if call.continues:
            return read_conversation(self._recorder.journal, calls, call.key)
        opening = Opening(brief.system, tools, brief.shared, brief.own, cached)
        return Conversation(opening, unmeasured=brief.size + size(brief.system) + size(tools))

    def keep(self, call: AgentCall, talk: Conversation) -> None:
        """A conversation that was carried on once will be again, so it need not be read back each time."""
        if call.continues:
            self._finished[call.key] = talk

    def _kept(self, brief: Brief, chain: Sequence[str]) -> int:
        """How many of the brief's shared blocks the stored chain already begins with."""
        if brief.shared[: len(chain)] == self._last_sent.get(brief.chain):
            return len(chain)
        pairs = enumerate(zip(brief.shared, chain, strict=False))
        shorter = min(len(brief.shared), len(chain))
        return next((index for index, (text, digest) in pairs if hash_of(text) != digest), shorter)


def read_opening(journal: Journal, calls: Calls, key: str) -> Opening:
    """The exact first request that a call was sent."""
    call = calls.by_key[key]

    def texts(hashes: Iterable[str]) -> list[str]:
        return [restored(journal, calls, digest) for digest in hashes]

    system, tools = texts([call.start.system, call.start.tools])
    return Opening(system, tools, texts(calls.shared(call)), texts(call.start.own), call.start.cached)


def read_conversation(journal: Journal, calls: Calls, key: str) -> Conversation:
    keys = [key]
    while earlier := calls.by_key[keys[-1]].start.continues:
        keys.append(earlier)
    conversation = Conversation(read_opening(journal, calls, keys[-1]))
    for each in reversed(keys):
        if each != keys[-1]:
            conversation.carry_on(read_opening(journal, calls, each).own)
        for record in journal.read_at(calls.by_key[each].offsets):
            conversation.apply(record.event)
    return conversation
