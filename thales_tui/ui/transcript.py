"""An agent's work as parts of a document: the same for a finished turn and for one that is streaming."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any

from pydantic_core import from_json
from textual.content import Content

from thales_tui.agents import events
from thales_tui.agents.events import Block
from thales_tui.runs.events import Event
from thales_tui.text import one_line, plural
from thales_tui.tools.events import Observation
from thales_tui.ui.content import GAP, MUTED, dotted, line, text
from thales_tui.ui.widgets.document import Markdown, Part, Plain, link

EXCERPT_LINES = 6  # of a command, and of each side of an edit


class Transcript:
    """Finished turns. A tool's result goes under its call, whichever order they came in."""

    def __init__(self, planned_question: str = "") -> None:
        self._planned_question = planned_question
        self.parts: list[Part] = []
        self.result_at = 0  # among the parts
        self._calls: dict[str, Part] = {}

    def add(self, event: Event) -> None:
        match event:
            case events.CallStarted() if question := event.question or self._planned_question:
                self.parts += [Plain(one_line(question, 600), "bold"), GAP]
            case events.TurnFinished() | events.CallFinished():
                self._add_turn(event.turn)
                if isinstance(event, events.CallFinished):
                    self.result_at = len(self.parts)
                    self.parts += _result(event.result)
            case events.ToolFinished():
                call = self._calls.pop(event.use, None)
                at = next((index for index, part in enumerate(self.parts) if part is call), len(self.parts))
                self.parts.insert(at + 1, _outcome(event))
            case events.SourceSaved():
                self.parts.append(_returned(event))
            case events.AgentTold():
                self.parts.append(Plain(f"! {one_line(event.text, 300)}", "$text-warning"))
            case events.RequestFailed():
                self.parts.append(Plain(f"! {event.cause}", "$text-warning"))
            case events.CallFailed():
                self.parts.append(Plain(f"✗ Failed, with no finding: {event.reason}", "bold $text-error"))

    def _add_turn(self, turn: events.Turn) -> None:
        for block in turn.content:
            self.parts += block_parts(block)
            if block.get("type") == "tool_use" and self.parts:
                self._calls[block.get("id", "")] = self.parts[-1]
        if turn.tool_uses:
            self.parts.append(GAP)


def _outcome(event: events.ToolFinished) -> Part:
    if event.is_error:
        return Plain(f"  ✗ {one_line(event.text, 300)}", "$text-error")
    return _returned(event)


def _returned(event: Observation) -> Part:
    """Of a file, which lines; of a command, how it began and ended."""
    evidence, (first, *rest) = event.evidence, event.text.strip()[:100_000].split("\n")
    name = link(evidence.id) + " " if evidence else Content()
    if evidence and evidence.kind in ("file", "page", "web"):
        first, rest = evidence.title, []
    shown = (
        [first, *takewhile(lambda more: not more.startswith("First failure"), rest)]
        if evidence and evidence.tally
        else [first]
    )
    more = f"  (+{plural(len(rest), 'line')})" * (len(shown) == 1 and bool(rest))
    lines = Content("\n    ").join(text(one_line(each, 140), MUTED) for each in shown)
    return text("  ↳ ", MUTED) + name + lines + text(more, MUTED)


def block_parts(block: Block) -> Iterator[Part]:
    kind, name = block.get("type"), str(block.get("name", ""))
    if kind == "thinking" and (thought := str(block.get("thinking", "")).strip()):
        yield from (Plain(thought, f"italic {MUTED}"), GAP)
    elif kind == "text":
        yield from (Markdown(str(block.get("text", "")).strip()), GAP)
    elif kind in ("tool_use", "server_tool_use") and isinstance(arguments := block.get("input"), dict):
        if name.startswith("submit_"):
            yield from _result(arguments)
        else:
            about = _edit(arguments) if name == "edit" else _arguments(arguments)
            yield text("▸ ", "$text-primary") + line(name, "bold $text-primary") + " " + about


def _arguments(arguments: dict[str, Any]) -> Content:
    """A script keeps its lines, since one line of shell or Python means something else."""
    numbers = {name: value for name, value in arguments.items() if type(value) in (int, float)}
    words = _flat({name: value for name, value in arguments.items() if name not in numbers}, " ")
    first, *rest = words.strip().splitlines() or [""]
    heading = dotted(
        line(first), *(line(f"{name.replace('_', ' ')} {value}", MUTED) for name, value in numbers.items())
    )
    return Content("\n").join([heading, *_excerpt(rest, "    ", "")])


def _excerpt(lines: list[str], lead: str, style: str) -> Iterator[Content]:
    yield from (text(f"{lead}{each[:140]}{'…' * (len(each) > 140)}", style) for each in lines[:EXCERPT_LINES])
    if rest := lines[EXCERPT_LINES:]:
        yield text(f"    (+{plural(len(rest), 'line')})", MUTED)


def _edit(arguments: dict[str, Any]) -> Content:
    """The file, and under it the start of what goes and of what comes."""
    shown = [line(str(arguments.get("path", "")))]
    for side, sign, style in (("old", "-", "$text-error"), ("new", "+", "$text-success")):
        shown += _excerpt(str(arguments.get(side, "")).splitlines(), f"  {sign} ", style)
    return Content("\n").join(shown)


def streamed_block(kind: str, tool: str, so_far: str) -> Block:
    """A block that is still arriving, in the shape of a finished one."""
    if kind != "tool_use":
        return {"type": kind, kind: so_far}
    arguments = {}
    with suppress(ValueError):
        arguments = from_json(so_far.encode(errors="replace"), allow_partial="trailing-strings")
    return {"type": kind, "name": tool, "input": arguments}


def _result(fields: dict[str, Any]) -> Iterator[Part]:
    for name, value in fields.items():
        label = line(name.replace("_", " "), "bold $text-secondary")
        if value in ("", [], None):
            continue
        if name == "text" and isinstance(value, str):  # a debate's candidate needs no label
            yield from (Markdown(value), GAP)
        elif isinstance(value, list):
            yield from (label, Markdown("\n".join(f"- {one_line(_flat(item, ' · '))}" for item in value)))
        elif len(words := _flat(value, " · ")) <= 32 and "\n" not in words:
            yield label + "  " + line(words)
        else:
            yield from (label, Markdown(words))


def _flat(value: Any, between: str) -> str:
    if isinstance(value, dict):
        value = [name if item is True else item for name, item in value.items() if item is not False]
    if isinstance(value, list):
        return between.join(filter(None, (_flat(item, between) for item in value)))
    return "" if value is None else {"True": "yes", "False": "no"}.get(str(value), str(value))
