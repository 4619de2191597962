"""Gathering the agents, templates and shells by name, from either file form."""

from pathlib import Path

from thales_tui.errors import UserError
from thales_tui.text import printable
from thales_tui.threads.config.document import Node, parse, shown
from thales_tui.threads.config.files import Files, real
from thales_tui.threads.config.places import SECTIONS

Definitions = dict[str, dict[str, Node | UserError]]  # by section, then by name


def gather(files: Files, source: Path, fence: Path | None, warnings: list[str]) -> Definitions:
    if fence and not real(source).is_relative_to(fence):
        raise UserError(f"{source} leads outside the project. To use it, name it with --config.")
    if files.is_folder(source):
        return {section: _folder(files, source / section, fence, warnings) for section in SECTIONS}
    root = parse(files.read(source, fence), source)
    if isinstance(root["agents"].value, list) and root["entryAgent"].given:  # one template, on its own
        return {"agents": {}, "shells": {}, "templates": {root["name"].text() or printable(source.stem): root}}
    warnings += root.unknown_keys(SECTIONS)
    if root.members() and not root.members().keys() & SECTIONS:
        raise root.error('there is neither "agents" nor "templates" at the top level.')
    return {
        section: {name: _entry(name, node, warnings) for name, node in root[section].members().items()}
        for section in SECTIONS
    }


def _entry(name: str, node: Node, warnings: list[str]) -> Node | UserError:
    try:
        if not name.strip() or not name.isprintable():
            raise node.error(f"{shown(name)} cannot be a name.")
        if not node.given:
            raise node.error(f"{shown(name)} must be an object, in {{ }}.")
        if node["name"].text(name) != name:
            warnings.append(node["name"].says(f'"name" differs from the key {shown(name)}, which is the one used.'))
    except UserError as error:
        return error
    return node


def _folder(files: Files, folder: Path, fence: Path | None, warnings: list[str]) -> dict[str, Node | UserError]:
    if fence and not real(folder).is_relative_to(fence):
        raise UserError(f"{folder} leads outside the project. Put the folder itself there.")
    found: dict[str, Node | UserError] = {}
    for path in files.listing(folder):
        if path.suffix.lower() != ".json":
            continue
        name = printable(path.stem)
        try:
            node = parse(files.read(path, fence), path)
            if node["name"].text(name) != name:
                raise node["name"].error(f'"name" must match the name of the file, {shown(name)}.')
            found[name] = _entry(name, node, warnings)
        except UserError as error:
            found[name] = error
    return found
