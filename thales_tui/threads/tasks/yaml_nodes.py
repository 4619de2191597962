"""YAML as a tree of text that knows its places. Nothing is typed, so `0012` stays `0012`."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from thales_tui.threads.tasks.fields import FormError

MAX_DEPTH = 20
MAX_NODES = 100_000
MAX_EXPANDED = 4_000_000


@dataclass
class Node:
    kind: Literal["text", "list", "mapping"]
    line: int
    start: int
    end: int
    """Just past its last character, short of any comment."""
    column: int
    """Of a mapping's keys, or of a list's dashes."""
    text: str = ""
    children: list["Node"] = field(default_factory=list)
    flow: bool = False
    alias: bool = False
    size: int = 1
    """With aliases written out."""

    @property
    def pairs(self) -> list[tuple["Node", "Node"]]:
        return list(zip(self.children[::2], self.children[1::2], strict=True))


def parse(text: str) -> Node:
    anchors: dict[str, Node] = {}
    root = Node("list", 1, 0, 0, 0)
    stack = [(root, "")]
    for count, event in enumerate(_events(text)):
        line = event.start_mark.line + 1
        if len(stack) > MAX_DEPTH or count > MAX_NODES:
            raise FormError(line, f"the file nests over {MAX_DEPTH} deep, or holds over {MAX_NODES:,} values.")
        if isinstance(event, events.CollectionStartEvent):
            stack.append((_collection(event, text), event.anchor))
            continue
        if isinstance(event, events.CollectionEndEvent):
            node, anchor = stack.pop()
            node.end = event.end_mark.index if node.flow else node.children[-1].end
        elif isinstance(event, events.AliasEvent):
            if event.anchor not in anchors:
                raise FormError(line, f"*{event.anchor} refers to nothing above it. If it is text, quote it.")
            start, end = event.start_mark.index, event.end_mark.index
            node, anchor = replace(anchors[event.anchor], start=start, end=end, line=line, alias=True), ""
        elif isinstance(event, events.ScalarEvent):
            node, anchor = _scalar(event, text, stack[-1][0]), event.anchor
        else:
            continue
        if anchor:
            anchors[anchor] = node
        parent = stack[-1][0]
        parent.children.append(node)
        parent.size += node.size
        if parent.size > MAX_EXPANDED:
            raise FormError(line, f"aliases expand to over {MAX_EXPANDED:,} characters.")
    documents = [node for node in root.children if node.kind != "text" or node.text]
    if len(documents) > 1:
        raise FormError(documents[1].line, "a second document starts here. Keep all tasks in one.")
    return documents[0] if documents else root


def _collection(event: Any, text: str) -> Node:
    is_list, mark = isinstance(event, events.SequenceStartEvent), event.end_mark
    # A list that is not indented under its key is marked after its dash.
    column = mark.column - (is_list and text[mark.index : mark.index + 1] != "-")
    start = event.start_mark
    return Node("list" if is_list else "mapping", start.line + 1, start.index, 0, column, flow=bool(event.flow_style))


def _scalar(event: Any, text: str, parent: Node) -> Node:
    start, value = event.start_mark.index, event.value
    end = start + len(text[start : event.end_mark.index].rstrip(" \t\r\n"))
    if start == end and parent.kind == "mapping" and len(parent.children) % 2:
        # The parser may mark an absent value at whatever comes next.
        key_end = parent.children[-1].end
        start = end = text.find(":", key_end, end) + 1 or key_end
    if not event.style and value in ("~", "null", "Null", "NULL"):
        value = ""
    return Node("text", event.start_mark.line + 1, start, end, event.start_mark.column, value, size=len(value) + 1)


def _events(text: str) -> Iterator[Any]:
    line = 1
    try:
        for event in YAML(typ="safe", pure=True).parse(text):
            line = event.end_mark.line + 1
            yield event
    except MarkedYAMLError as error:
        since = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
        line = error.problem_mark.line + 1 if error.problem_mark else line
        raise FormError(line, f"this is not valid YAML: {error.problem}{since}.") from None
    except ReaderError as error:
        raise FormError(text.count("\n", 0, error.position) + 1, "YAML cannot hold this control character.") from None
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:  # a bad escape or %YAML version
        raise FormError(line, f"this is not valid YAML: {error}.") from None
