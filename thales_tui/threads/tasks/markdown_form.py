"""TASKS.md: check boxes with `[name: value]` tags and `Label:` lines."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from thales_tui.threads.tasks.fields import (
    MAX_TASKS,
    FormError,
    Splice,
    Value,
    build,
    field_named,
    newline,
    refuse_if_misspelt,
    spliced,
)
from thales_tui.threads.tasks.task import Task

MAX_LINE = 20_000
MAX_DEPTH = 20
_BULLET = r"(?:[-*+•–]|\d{1,9}[.)])"
_ITEM = re.compile(rf"(\s*{_BULLET}\s*)\[(\s*[xX✓✔~/>?!-]\s*|\s*)\](?!\()")
_LISTED = re.compile(rf"\s*{_BULLET}\s")
_LABEL = re.compile(rf"\s*(?:{_BULLET}\s+)?([*_]{{1,2}}|)([A-Za-z][A-Za-z _-]{{0,20}}?)(?:\1 ?[:：]|[:：]\1)")
_BREAK = re.compile(r"\s*(?:#{1,6}(?:\s|$)|[-*_=]{3,}\s*$|[>|<])")
_FENCE = re.compile(rf"\s*(?:{_BULLET}\s+)?(`{{3,}}(?=[^`]*$)|~{{3,}})")
_LITERAL = r"\\(?P<escaped>[\\\[\]<`])|(?<!`)(?P<ticks>`+)(?!`).*?(?<!`)(?P=ticks)(?!`)"
_COMMENT = re.compile(rf"{_LITERAL}|(?P<comment><!--.*?(?:(?P<closed>-->)|$))")
_TAG = re.compile(rf"{_LITERAL}| ?\[ ?(?P<key>[A-Za-z][\w -]{{0,20}})(?:[:：](?P<value>(?:\\.|[^\[\]\\])*))?\](?!\()")
_LABELS = {"why": "Why", "done_when": "Done when", "plan": "Plan", "blocked_by": "Blocked", "note": "Note"}
_REPEATABLE = ("text", "details", "note", "depends_on")


@dataclass
class _Line:
    number: int
    start: int
    text: str
    """With comments blanked out, so that positions still hold."""
    fenced: bool
    in_comment: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def indent(self) -> int:
        wide = self.text.expandtabs(4)
        return len(wide) - len(wide.lstrip())


@dataclass
class _Item:
    head: _Line
    bullet: str
    box: tuple[int, int]
    margin: str
    own_end: int = 0
    """Where its own lines stop, ahead of any nested task."""
    end: int = 0
    has_nested: bool = False
    current: str = "text"
    """The field that a wrapped line carries on."""
    takes_checklist: bool = False
    values: dict[str, tuple[int, list[str]]] = field(default_factory=dict)
    removals: dict[str, list[Splice]] = field(default_factory=dict)

    def open(self, name: str, line: _Line) -> None:
        if name in self.values and name not in _REPEATABLE:
            raise FormError(line.number, f"the task gives {name.replace('_', '-')} twice. Keep one.")
        self.values.setdefault(name, (line.number, []))

    def append(self, name: str, line: _Line, text: str) -> None:
        self.values.setdefault(name, (line.number, []))[1].append(text)

    def take_tags(self, line: _Line, column: int) -> str:
        """Record the line's tags, and return the rest of it."""

        def take(found: re.Match[str]) -> str:
            name, value = field_named(found["key"] or ""), found["value"]
            if value is not None:
                refuse_if_misspelt(found["key"], line.number)
            if name in ("", "text", "status") or (value is None and name not in ("paused", "approval_needed")):
                return found["escaped"] or found[0]
            self.open(name, line)
            self.append(name, line, " " + re.sub(r"\\(.)", r"\1", "true" if value is None else value))
            offset = line.start + column
            self.removals.setdefault(name, []).append((offset + found.start(), offset + found.end(), ""))
            return ""

        return _TAG.sub(take, line.text[column:]).strip()

    def take_line(self, line: _Line, previous: _Line) -> None:
        label = None if line.fenced else _LABEL.match(line.text)
        name = _label_field(label[2]) if label else ""
        listed = bool(_LISTED.match(line.text))
        if label and name:
            self.open(name, line)
            self.current, self.takes_checklist = name, not line.text[label.end() :].strip()
            if name in _LABELS and not listed and line.indent > self.head.indent:
                self.margin = line.text[: -len(line.text.lstrip())]
        elif self.current == "text" and (label or listed or line.fenced or not previous.text.strip()):
            self.current = "details"
        elif self.current not in ("text", "why", "done_when", "note") and not self.takes_checklist:
            wraps = self.current in _LABELS and previous.text.strip() and not (label or listed or line.fenced)
            self.current = self.current if wraps else "details"
        if line.fenced:
            words = "\n" + line.text.removeprefix(self.margin)
        elif label and name:
            words = " " + self.take_tags(line, label.end())
        elif words := self.take_tags(line, 0):
            if self.current == "depends_on" and listed:
                words = words.split(maxsplit=1)[-1]
            words = ("\n" if listed or label or not previous.text.strip() else " ") + words
        if words:
            self.append(self.current, line, words)
            self.removals.setdefault(self.current, []).append((previous.end, line.end, ""))


def _label_field(label: str) -> str:
    name = "note" if label.lower() in ("note", "notes") else field_named(label)
    return "" if name in ("text", "status") else name


def _lines(text: str) -> Iterator[_Line]:
    fence, opened, in_comment = "", 0, False
    for number, found in enumerate(re.finditer(r"([^\r\n]*)(?:\r\n?|\n|\Z)", text), 1):
        line, fenced, was_in_comment = found[1], bool(fence), in_comment
        if len(line) > MAX_LINE:
            raise FormError(number, f"the line is longer than {MAX_LINE:,} characters. Wrap it.")
        if fence:
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                fence = ""
        elif not in_comment and (opening := _FENCE.match(line)):
            fence, opened, fenced = opening[1], number, True
        elif line.startswith("\x1b"):
            raise FormError(number, "the line starts with a terminal colour code. Remove it.")
        elif line.startswith("<<<<<<< "):
            raise FormError(number, "a merge conflict starts here. Resolve it first.")
        elif in_comment or "<!--" in line:
            lead = "<!--" * in_comment
            line = lead + line
            for comment in _COMMENT.finditer(line):
                if comment["comment"]:
                    line = line[: comment.start()] + " " * len(comment[0]) + line[comment.end() :]
                    in_comment = not comment["closed"]
                    opened = opened if lead and not comment.start() else number
            line = line[len(lead) :]
        yield _Line(number, found.start(), line, fenced, was_in_comment)
    if fence or in_comment:
        raise FormError(opened, f"this {'code fence' if fence else 'comment'} is never closed, and hides what follows.")


def _new_item(line: _Line, found: re.Match[str]) -> _Item:
    box = (line.start + found.start(2), line.start + found.end(2))
    item = _Item(line, found[1], box, re.sub(r"\S", " ", found[1]))
    status = "open" if not found[2].strip() else "done" if found[2].strip() in "xX✓✔" else "pending"
    item.append("status", line, status)
    item.append("text", line, item.take_tags(line, found.end()))
    return item


def _items(text: str) -> list[_Item]:
    items: list[_Item] = []
    around: list[_Item] = []
    previous = _Line(0, 0, "", False, False)
    for line in _lines(text):
        if line.text.strip():
            box = None if line.fenced else _ITEM.match(line.text)
            starts_block = box or line.fenced or _LISTED.match(line.text) or _BREAK.match(line.text)
            # As in Markdown, a paragraph runs on whatever the indent, and so does a fence.
            runs_on = (line.fenced and previous.fenced) or (
                previous.text.strip() and not starts_block and not (around[1:] and _LABEL.match(line.text))
            )
            while around and not runs_on and line.indent <= around[-1].head.indent:
                around.pop()
            item = _new_item(line, box) if box else None
            # Untagged boxes under a bare `Done when:` are its criteria.
            if item and (item.removals or not (around and around[-1].takes_checklist)):
                if around:
                    around[-1].has_nested, around[-1].current, around[-1].takes_checklist = True, "details", False
                around.append(item)
                items.append(item)
                if len(items) > MAX_TASKS or len(around) > MAX_DEPTH:
                    raise FormError(
                        line.number, f"there are over {MAX_TASKS:,} tasks, or they nest over {MAX_DEPTH} deep."
                    )
            elif around:
                around[-1].take_line(line, previous)
            elif not line.fenced and re.match(r"\s*\[[ xX]?\]\s", line.text):
                raise FormError(line.number, "the check box has no bullet. Start the line with '- [ ]'.")
        if line.text.strip() or (line.in_comment and around and around[-1].end == previous.end):
            for outer in around:
                outer.end = line.end
                outer.own_end = outer.own_end if outer.has_nested else line.end
        previous = line
    return items


def _escaped(text: str, in_tag: bool = False) -> str:
    if in_tag or re.search(r"[\\\[]|<!--", text) or "`" in re.sub(_LITERAL, "", text):
        return re.sub(r"[\\\[\]<`]", r"\\\g<0>", text)
    return text


def _tag(name: str, value: Value) -> str:
    text = value if isinstance(value, str) else ", ".join(value)
    return f" [{name.replace('_', '-')}: {_escaped(text, in_tag=True)}]"


class MarkdownForm:
    def __init__(self, text: str) -> None:
        self._text, self._newline, self._items = text, newline(text), _items(text)
        self.tasks = [
            build(item.head.number, {name: (at, "".join(parts)) for name, (at, parts) in item.values.items()}, True)
            for item in self._items
        ]

    def changed(self, index: int, changes: Mapping[str, Value]) -> str:
        item, task = self._items[index], self.tasks[index]
        splices: list[Splice] = []
        tags = lines = ""
        for name, value in changes.items():
            if name == "status":
                splices.append((*item.box, "x" if value == "done" else " "))
                continue
            if name in _REPEATABLE:  # these only grow, so what the user wrote stays
                value = value[len(getattr(task, name)) :]
            else:
                splices += item.removals.get(name, [])
            if value and name in _LABELS:
                lines += self._labelled(item, name, str(value))
            elif value:
                tags += _tag(name, value)
        head_end = item.head.start + len(item.head.text.rstrip())
        # A new note follows the old ones, which may stand below a nested task.
        end = max([item.own_end, *(end for _, end, _ in item.removals.get("note", []) if "note" in changes)])
        return spliced(self._text, [*splices, (head_end, head_end, tags), (end, end, lines)])

    def with_tasks(self, after: int, tasks: Sequence[Task]) -> str:
        item, new = self._items[after], ""
        for task in tasks:
            new += f"{self._newline}{item.bullet}[ ] {_escaped(task.text)}"
            for name in ("template", "id", "priority", "parent", "depends_on"):
                if (value := getattr(task, name)) != getattr(Task, name):
                    new += _tag(name, value)
            new += "".join(self._labelled(item, name, getattr(task, name)) for name in _LABELS if getattr(task, name))
        return spliced(self._text, [(item.end, item.end, new)])

    def _labelled(self, item: _Item, name: str, value: str) -> str:
        return f"{self._newline}{item.margin}{_LABELS[name]}: {_escaped(value.strip())}"
