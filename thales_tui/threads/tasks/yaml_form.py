"""TASKS.yaml: a `tasks:` list, edited by position so that the rest keeps its bytes."""

import json
import re
from collections.abc import Mapping, Sequence

from thales_tui.threads.tasks.fields import (
    MAX_TASKS,
    WRITTEN,
    FormError,
    Splice,
    Value,
    bare,
    build,
    field_named,
    newline,
    refuse_if_misspelt,
    spliced,
)
from thales_tui.threads.tasks.task import Task
from thales_tui.threads.tasks.yaml_nodes import Node, parse

_REST_OF_LINE = re.compile(r"[^\r\n]*")
_TYPED_WORDS = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")


def _entries(mapping: Node, merged: bool = True) -> dict[str, tuple[Node, Node]]:
    """Each key and its value, by field name. With `merged`, also those that `<<` brings in."""
    own: dict[str, tuple[Node, Node]] = {}
    for key, value in mapping.pairs:
        name = field_named(key.text) or bare(key.text)
        if name in own:
            raise FormError(key.line, f"{key.text!r} was already given on line {own[name][0].line}. Keep one.")
        own[name] = key, value
    return _inherited(mapping) | own if merged else own


def _inherited(mapping: Node) -> dict[str, tuple[Node, Node]]:
    found: dict[str, tuple[Node, Node]] = {}
    waiting = [mapping]
    while waiting:
        source = waiting.pop()
        if source.kind == "list":
            waiting += reversed(source.children)
        elif source.kind == "mapping":
            own = _entries(source, merged=False)
            found = found if source is mapping else own | found
            waiting += [own["<<"][1]] if "<<" in own else []
    return found


def _task(node: Node) -> Task:
    if node.kind != "mapping":
        raise FormError(node.line, "a task needs keys, as in '- text: what to do'.")
    written = {}
    for name, (key, value) in _entries(node).items():
        refuse_if_misspelt(key.text, key.line)
        if field_named(key.text):
            listed = value.kind == "list" and name in ("depends_on", "done_when", "why", "blocked_by")
            parts = value.children if listed else [value]
            if any(part.kind != "text" for part in parts):
                raise FormError(key.line, f"{key.text} must be text. Put its value in quotes.")
            written[name] = key.line, "\n".join(part.text for part in parts)
    return build(node.line, written, markdown=False)


def _written(value: Value) -> str:
    if not isinstance(value, str):
        return f"[{', '.join(map(_written, value))}]"
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9_./ -]*(?<! )", value) and value.lower() not in _TYPED_WORDS:
        return value
    return json.dumps(value, ensure_ascii=False) if value else "null"


def _pair(name: str, value: Value) -> str:
    return f"{'completed-note' if name == 'note' else name.replace('_', '-')}: {_written(value)}"


class YamlForm:
    def __init__(self, text: str) -> None:
        self._text, self._newline = text, newline(text)
        root = parse(text)
        entry = _entries(root).get("tasks") if root.kind == "mapping" else None
        if entry is None:
            raise FormError(root.line, "there is no 'tasks:' list at the top level.")
        key, self._list = entry
        if self._list.kind == "mapping" or self._list.text:
            raise FormError(key.line, "'tasks:' must be a list. Start each task with '- '.")
        if len(self._list.children) > MAX_TASKS:
            raise FormError(key.line, f"there are more than {MAX_TASKS:,} tasks. Move the done ones out.")
        self.tasks = [_task(node) for node in self._list.children]

    def changed(self, index: int, changes: Mapping[str, Value]) -> str:
        node = self._list.children[index]
        own, inherited = _entries(node, merged=False), _inherited(node)
        splices: list[Splice] = []
        added = []
        for name, value in changes.items():
            if name not in own:
                added.append(_pair(name, value))
                continue
            key, old = own[name]
            if not value and name not in inherited and key is not node.children[0]:
                splices.append(self._removal(node, key, old))
            elif isinstance(value, tuple) and old.children and not old.alias:
                new = value[len(self.tasks[index].depends_on) :]
                splices.append(self._appended(old, old.children[-1], [_written(item) for item in new]))
            else:
                splices.append((old.start, old.end, " " * (old.start == old.end) + _written(value)))
        return spliced(self._text, [*splices, self._appended(node, node.children[-1], added)])

    def with_tasks(self, after: int, tasks: Sequence[Task]) -> str:
        sibling = self._list.children[after]
        gap = max(sibling.column - self._list.column - 2, 0)
        entries = []
        for task in tasks:
            pairs = [_pair(name, getattr(task, name)) for name in WRITTEN if getattr(task, name)]
            if self._list.flow or sibling.flow:
                entries.append("{" + ", ".join(pairs) + "}")
            else:
                entries.append(" " * gap + (self._newline + " " * (self._list.column + 2 + gap)).join(pairs))
        return spliced(self._text, [self._appended(self._list, sibling, entries)])

    def _appended(self, collection: Node, after: Node, entries: list[str]) -> Splice:
        if collection.flow:
            return after.end, after.end, "".join(f", {entry}" for entry in entries)
        lead = self._newline + " " * collection.column + "- " * (collection.kind == "list")
        end = self._line_end(after.end)
        return end, end, "".join(lead + entry for entry in entries)

    def _removal(self, mapping: Node, key: Node, value: Node) -> Splice:
        if mapping.flow:
            return max(child.end for child in mapping.children if child.start < key.start), value.end, ""
        end = self._line_end(value.end)
        if comment := self._text[value.end : end].lstrip():
            return key.start, end, comment
        start = key.start - key.column
        return start - (2 if self._text.endswith("\r\n", 0, start) else 1), end, ""

    def _line_end(self, position: int) -> int:
        return next(_REST_OF_LINE.finditer(self._text, position)).end()
