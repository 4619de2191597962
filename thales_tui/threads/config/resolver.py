"""The language of `file:` prompts: front matter, `extends`, blocks and fills, conditions and variables."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from thales_tui.errors import UserError

MAX_CHARACTERS = 1_000_000
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_SETTING = re.compile(r"^([\w-]++)[ \t]*+:(.*)", re.MULTILINE)
_TAG = re.compile(r"@(?:(block|fill|if)\((!?[\w-]++)\)|end(block|fill|if))\s*+")
_VARIABLE = re.compile(r"\$\{([\w-]++)(?::-([^}]*+))?\}")


class _Line(NamedTuple):
    text: str
    file: Path
    number: int

    def error(self, cause: str) -> UserError:
        return UserError(f"{self.file}, line {self.number}: {cause}")


def front_matter(text: str) -> tuple[str | None, str]:
    """The lines between the dashes, if there are any, and the body."""
    found = _FRONT_MATTER.match(text)
    return (found[1], text[found.end() :]) if found else (None, text)


def unquoted(value: str) -> str:
    value = value.strip()
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value


def resolve(file: Path, read: Callable[[Path], str]) -> str:
    """Bases are in `templates/`, in the folder that `read` takes relative paths from."""
    text = read(file)
    if front_matter(text)[0] is None:  # plain prose, in which ${...} is most likely a shell's
        return text
    variables, lines = _split(text, file)
    fills: dict[str, list[_Line]] = {}
    if base := variables.pop("extends", ""):
        fills = _fills(lines)
        path = Path("templates", base)
        defaults, lines = _split(read(path), path)
        if "extends" in defaults:
            raise UserError(f"{path} extends another file in turn. Only one level is allowed.")
        variables = defaults | variables
    kept = _with_conditions(_with_blocks(lines, fills), variables)
    return _with_variables("\n".join(kept), variables, file, keep_unknown=not base)


def _split(text: str, file: Path) -> tuple[dict[str, str], list[_Line]]:
    head, body = front_matter(text)
    first = text.count("\n", 0, len(text) - len(body)) + 1
    variables = {name: unquoted(value) for name, value in _SETTING.findall(head or "")}
    return variables, [_Line(line, file, number) for number, line in enumerate(body.split("\n"), first)]


def _walk(lines: list[_Line], tag: str) -> Iterator[tuple[str, str, _Line]]:
    """Each line as "open" (with its name), "close" or "text". Blank lines after an end tag vanish."""
    opened: list[_Line] = []
    just_closed = False
    for line in lines:
        if just_closed and not line.text.strip():
            continue
        just_closed = False
        found = _TAG.fullmatch(line.text)
        if found and found[1] == tag:
            opened.append(line)
            yield "open", found[2], line
        elif found and found[3] == tag:
            if not opened:
                raise line.error(f"@end{tag} has no @{tag}(name) before it.")
            opened.pop()
            just_closed = True
            yield "close", "", line
        else:
            yield "text", "", line
    if opened:
        raise opened[-1].error(f"this @{tag} has no @end{tag}.")


def _fills(lines: list[_Line]) -> dict[str, list[_Line]]:
    fills: dict[str, list[_Line]] = {}
    filling: list[_Line] | None = None
    for kind, name, line in _walk(lines, "fill"):
        if kind == "open":
            if filling is not None:
                raise line.error("a @fill cannot be inside another. Add @endfill before it.")
            filling = fills[name] = []
        elif kind == "close":
            filling = None
        elif filling is not None:
            filling.append(line)
    return fills


def _with_blocks(lines: list[_Line], fills: dict[str, list[_Line]]) -> list[_Line]:
    kept: list[_Line] = []
    replaced, size = [False], 0
    for kind, name, line in _walk(lines, "block"):
        if kind == "close":
            replaced.pop()
        elif kind == "open":
            if name in fills and not replaced[-1]:
                kept += fills[name] or [line._replace(text="")]
                size += sum(len(filled.text) + 1 for filled in fills[name])
                if size > MAX_CHARACTERS:
                    raise line.error(f"the prompt grows past {MAX_CHARACTERS:,} characters.")
            replaced.append(replaced[-1] or name in fills)
        elif not replaced[-1]:
            kept.append(line)
    return kept


def _with_conditions(lines: list[_Line], variables: dict[str, str]) -> Iterator[str]:
    holds = [True]
    for kind, name, line in _walk(lines, "if"):
        if kind == "close":
            holds.pop()
        elif kind == "open":
            holds.append(holds[-1] and bool(variables.get(name.lstrip("!"))) != name.startswith("!"))
        elif holds[-1]:
            yield line.text


def _with_variables(text: str, variables: dict[str, str], file: Path, *, keep_unknown: bool) -> str:
    size = len(text)

    def value(found: re.Match[str]) -> str:
        nonlocal size
        fallback = found[2] if found[2] is not None else found[0] if keep_unknown else ""
        filled = variables.get(found[1], fallback)
        size += len(filled) - len(found[0])
        if size > MAX_CHARACTERS:
            raise UserError(f"{file}: the prompt grows past {MAX_CHARACTERS:,} characters.")
        return filled

    end = text.rfind("}") + 1  # past it, each "${name:-" would search the rest in vain
    return _VARIABLE.sub(value, text[:end]) + text[end:]
