"""JSON in which every value knows its file and line. Comments and trailing commas are allowed."""

import difflib
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from thales_tui.errors import UserError
from thales_tui.text import encodable, one_line, printable

MAX_DEPTH = 30
MAX_ENTRIES = 500  # in one list or object
MAX_TOKENS = 100_000
_TOKEN = re.compile(
    r'(?P<gap>[ \t\r\n]+|//[^\n]*|/\*.*?\*/)|/\*.*|"(?:[^"\\\n]|\\[^\n])*+"?|[\w.+-]+|.',
    re.DOTALL,
)


def shown(text: str) -> str:
    """Quoted as in the file, so that stray white space can be seen."""
    return printable(json.dumps(text[:80] + "…" * (len(text) > 80), ensure_ascii=False))


def near(name: str, names: Collection[str]) -> str:
    """A sentence to add to a message, or ""."""
    close = difflib.get_close_matches(name[:80], names)
    return f" Did you mean {' or '.join(map(shown, close))}?" if close else ""


@dataclass(frozen=True)
class Node:
    """A value that is absent is like null, and has its parent's line."""

    value: Any  # a list or dict holds nodes
    file: Path
    line: int
    key: str
    repeated: bool = False

    def says(self, cause: str) -> str:
        return printable(f"{self.file}, line {self.line}: {cause}")

    def error(self, cause: str) -> UserError:
        return UserError(self.says(cause))

    @property
    def given(self) -> bool:
        return self.value is not None or self.repeated

    def __getitem__(self, key: str) -> "Node":
        return self.members().get(key) or Node(None, self.file, self.line, key)

    def having(self, members: dict[str, "Node"]) -> "Node":
        return replace(self, value=self.members() | members)

    def members(self) -> dict[str, "Node"]:
        members: dict[str, Node] = self._as((dict,), "an object, in { }", {})
        return members

    def items(self) -> list["Node"]:
        items: list[Node] = self._as((list,), "a list, in [ ]", [])
        return items

    def text(self, default: str = "") -> str:
        text: str = self._as((str,), "text, in double quotes", default)
        if "\0" in text:
            raise self.error(f"{shown(self.key)} holds a null character. Remove it.")
        return text

    def required_text(self) -> str:
        if not self.text().strip():
            raise self.error(f"{shown(self.key)} is missing or empty.")
        return self.text()

    def flag(self) -> bool:
        return bool(self._as((bool,), "true or false, without quotes", False))

    def amount(self) -> float | None:
        amount: float | None = self._as((int, float), "a number, without quotes", None)
        if amount is not None and not 0 <= amount <= 1e9:
            raise self.error(f"{shown(self.key)} must be from 0 to 1,000,000,000.")
        return amount

    def count(self) -> int | None:
        amount = self.amount()
        if amount is not None and amount % 1:
            raise self.error(f"{shown(self.key)} must be a whole number.")
        return None if amount is None else int(amount)

    def unknown_keys(self, known: Collection[str]) -> list[str]:
        """Warnings. A key that is given twice is an error, known or not."""
        for member in self.members().values():
            member._check_single()
        unknown = [member for key, member in self.members().items() if key not in known and key != "$schema"]
        return [
            member.says(f"the key {shown(member.key)} is not known here, and is ignored.{near(member.key, known)}")
            for member in unknown[:10]
        ]

    def _check_single(self) -> None:
        if self.repeated:
            raise self.error(f"{shown(self.key)} is given twice. Keep one.")

    def _as(self, types: tuple[type, ...], wanted: str, default: Any) -> Any:
        self._check_single()
        if self.value is None:
            return default
        if type(self.value) not in types:
            raise self.error(f"{shown(self.key)} must be {wanted}.")
        return self.value


def parse(text: str, file: Path) -> Node:
    parser = _Parser(text, file)
    if parser.token != "{":
        raise parser.expected("an object, in { }")
    root = parser.value(file.name, 0)
    if parser.token:
        raise parser.expected("the end of the file")
    return root


class _Parser:
    def __init__(self, text: str, file: Path) -> None:
        self.file, self.line = file, 1
        self._tokens = self._scan(text)
        self.token = next(self._tokens, "")

    def _scan(self, text: str) -> Iterator[str]:
        for count, found in enumerate(_TOKEN.finditer(text)):
            if count > MAX_TOKENS:
                raise self.error(f"the file is over {MAX_TOKENS:,} JSON tokens long. Use the directory form.")
            if found["gap"]:
                self.line += found[0].count("\n")
            else:
                yield found[0]

    def error(self, cause: str) -> UserError:
        return Node(None, self.file, self.line, "").error(cause)

    def expected(self, wanted: str) -> UserError:
        found = printable(one_line(self.token, 40)) or ascii(self.token) if self.token else "the end of the file"
        return self.error(f"this is not valid JSON. Expected {wanted}, but found {found}")

    def take(self, token: str) -> bool:
        if self.token != token:
            return False
        self.token = next(self._tokens, "")
        return True

    def value(self, key: str, depth: int) -> Node:
        line = self.line
        if depth > MAX_DEPTH:
            raise self.error(f"this is nested over {MAX_DEPTH} deep.")
        if self.take("["):
            return Node([self.value(key, depth + 1) for _ in self.entries("]")], self.file, line, key)
        if not self.take("{"):
            return Node(self.scalar(), self.file, line, key)
        members: dict[str, Node] = {}
        for _ in self.entries("}"):
            if not self.token.startswith('"'):
                raise self.expected("a key in double quotes")
            name = self.scalar()
            if not self.take(":"):
                raise self.expected("a colon")
            member = self.value(name, depth + 1)
            # Reported when it is used, so that it spoils only the entry that it is in.
            members[name] = replace(member, repeated=True) if name in members else member
        return Node(members, self.file, line, key)

    def entries(self, closer: str) -> Iterator[None]:
        count = 0
        while not self.take(closer):
            if (count := count + 1) > MAX_ENTRIES:
                raise self.error(f"a list or an object may have at most {MAX_ENTRIES} entries.")
            yield
            if not self.take(",") and self.token != closer:
                raise self.expected(f"a comma or {closer}")

    def scalar(self) -> Any:
        try:
            value = json.loads(self.token, strict=False)
        except ValueError:
            quoted = self.token.startswith('"')
            wanted = "text that closes on its line, with any lone backslash doubled" if quoted else "a value"
            raise self.expected(wanted) from None
        self.take(self.token)
        return encodable(value) if isinstance(value, str) else value
