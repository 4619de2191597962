"""Checking citations again, later and with no model."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from thales_tui.errors import UserError
from thales_tui.text import one_line
from thales_tui.tools import chance, commands
from thales_tui.tools.base import ToolError
from thales_tui.tools.bench import Bench
from thales_tui.tools.events import Evidence
from thales_tui.tools.evidence import Citation, holds_quote, occurrences
from thales_tui.tools.files import Glob, Grep, as_lines, search

Standing = Literal["holds", "stale", "broken", "unsupported"]
_WORST_LAST: tuple[Standing, ...] = ("holds", "stale", "broken")
TRIES = 3  # a single run of something flaky may differ by chance
INCONSISTENT = 0.001
_DURATION = re.compile(r"\d+(\.\d+)? ?(m?s|seconds?)\b")


@dataclass(frozen=True)
class Finding:
    standing: Standing
    why: str


class Verifier:
    def __init__(self, bench: Bench, has_project: bool = True) -> None:
        """Without a project of its own, as a sample is, a run is checked against the files that it saved."""
        self._bench, self._lab = bench, bench.lab
        self._today, self._has_project = "", has_project
        self._reruns: dict[tuple[str, int], tuple[bool, str]] = {}

    async def claim(self, citations: Sequence[Citation]) -> Finding:
        """A claim is as good as its worst citation."""
        findings = [await self._citation(citation) for citation in citations]
        if not findings:
            return Finding("unsupported", "it cites no evidence, so nothing can be checked")
        worst = max((finding.standing for finding in findings), key=_WORST_LAST.index)
        return Finding(worst, "; ".join(dict.fromkeys(each.why for each in findings if each.standing == worst)))

    async def _citation(self, citation: Citation) -> Finding:
        name, evidence = citation.evidence, self._lab.evidence.get(citation.evidence)
        if evidence is None or not holds_quote(evidence, self._lab.text_of(self._bench.journal, name), citation.quote):
            return Finding("broken", f"{name} does not hold the quoted words")
        if name in self._lab.struck:
            return Finding("stale", f"{name} was struck: {one_line(self._lab.struck[name], 200)}")
        if not evidence.tree:
            return Finding("holds", f"{name} has the words, as saved")
        try:
            self._today = self._today or (await asyncio.to_thread(self._bench.save_project)).tree
            tree = await self._bench.restore(evidence.tree)
            if tree != evidence.tree or not self._bench.trees.has(self._bench.base):
                raise ToolError("its files are not on this machine, and the project has changed since")
            if evidence.command:
                return await self._rerun(evidence, citation.quote)
            if not self._has_project:
                return Finding("holds", f"{name} has the words, as saved")
            return await asyncio.to_thread(self._against_today, evidence, citation.quote)
        except (ToolError, UserError) as error:
            return Finding("stale", f"{name} cannot be checked here: {error}")

    def _against_today(self, evidence: Evidence, quote: str) -> Finding:
        """Lines may have moved, so line numbers do not count. Words that only a patch has need not be there."""
        quote = re.sub(r"(?m)^(?:(\S+):\d+:|\s*\d+\t)", lambda found: f"{found[1]}:" if found[1] else "", quote)
        then, base, today = (
            self._count(evidence, tree, quote) for tree in (evidence.tree, self._bench.base, self._today)
        )
        if today < min(then, base) or (
            not then and self._text(evidence, self._today) != self._text(evidence, self._bench.base)
        ):
            return Finding("stale", f"{evidence.id}: {self._change(evidence, quote)}")
        return Finding("holds", f"{evidence.id} matches {'the project today' if today else 'the patched copy'}")

    def _change(self, evidence: Evidence, quote: str) -> str:
        trees, path = self._bench.trees, evidence.path
        if evidence.kind == "file" and not trees.read(self._today, path):
            return f"this project has no {path}"
        now = self._text(evidence, self._today)
        kept = [(name, tree) for name, tree in self._lab.kept.items() if tree and trees.has(tree)]
        by = next(
            (f", as the patch of {name} is applied" for name, tree in kept if self._text(evidence, tree) == now), ""
        )
        return f"{path or evidence.title} no longer has “{one_line(quote, 60)}”{by}"

    def _count(self, evidence: Evidence, tree: str, quote: str) -> int:
        return occurrences(quote, self._text(evidence, tree))

    def _text(self, evidence: Evidence, tree: str) -> str:
        trees = self._bench.trees
        if evidence.kind == "file":
            return "\n".join(as_lines(found[1])) if (found := trees.read(tree, evidence.path)) else ""
        given = dict(evidence.arguments)
        arguments = (Glob if given.pop("tool", "") == "glob" else Grep).model_validate(given)
        return re.sub(r"(?m)^(.+?):\d+:", r"\1:", search(trees, tree, arguments))

    async def _rerun(self, evidence: Evidence, quote: str) -> Finding:
        for attempt in range(1 if evidence.tally else TRIES):
            if (evidence.id, attempt) not in self._reruns:
                self._reruns[evidence.id, attempt] = await self._run_again(evidence)
            same, text = self._reruns[evidence.id, attempt]
            if evidence.tally:  # counts are compared as counts, since they need not repeat exactly
                return Finding("holds" if same else "broken", f"{evidence.id} again: {text}")
            if same and occurrences(_DURATION.sub("…", quote), _DURATION.sub("…", text)):
                return Finding("holds", f"{evidence.id} ran again, with the same result")
        differs = "printed something else" if same else f"ended with {text.rpartition('[')[2].rstrip(']')}"
        return Finding("broken", f"{evidence.id} {differs}, in {TRIES} tries")

    async def _run_again(self, evidence: Evidence) -> tuple[bool, str]:
        """Whether the outcome is the same, and what came out."""
        if evidence.tally is None:
            finished = await commands.run_once(self._bench, evidence.command, evidence.tree)
            return finished.status == evidence.exit_status, commands.transcript(finished)
        before = [evidence.tally, *filter(None, [evidence.control])]
        trees = [evidence.tree, self._bench.base][: len(before)]
        runs = min(evidence.tally.runs, commands.MAX_RUNS)
        after = list(map(commands.tally, await commands.trials(self._bench, evidence.command, runs, trees)))
        # A clean record is a claim that it does not fail, which one failure refutes.
        same = all(
            chance.p_value(old, new) > INCONSISTENT and (old.failures or not new.failures)
            for old, new in zip(before, after, strict=True)
        )
        return same, "; untouched, ".join(f"{tally.failures} of {tally.runs} failed" for tally in after)
