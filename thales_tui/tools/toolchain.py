"""What a command needs from outside the project: interpreters, packages and a PATH."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
_IN_HOME = (".cargo/bin", ".cargo/registry", ".rustup", ".local/bin/uv")  # their parents hold credentials


@dataclass(frozen=True)
class Toolchain:
    folders: list[Path]  # to be readable in the sandbox
    path: str


def find_toolchain(root: Path, carried: Sequence[str]) -> Toolchain:
    own = [root / name / "bin" for name in (".venv", "venv") if name in carried]
    own += [root / "node_modules/.bin"] * ("node_modules" in carried)
    # Our own interpreter comes last, so that there is always some python3.
    on_path = [*own, *map(Path, os.environ.get("PATH", os.defpath).split(os.pathsep)), Path(sys.base_prefix) / "bin"]
    on_path = [folder for folder in dict.fromkeys(on_path) if folder.is_absolute()]
    wanted = [*(home for folder in on_path for home in _installations(folder)), *(Path.home() / n for n in _IN_HOME)]
    return Toolchain(
        [folder for folder in dict.fromkeys(wanted) if _is_safe(folder, root)], os.pathsep.join(map(str, on_path))
    )


def _installations(folder: Path) -> Iterator[Path]:
    """The folders that the programs in one entry of the PATH need."""
    prefix = folder.parent
    if (prefix / "pyvenv.cfg").is_file():
        yield prefix
        named = re.search(r"^home\s*=\s*(.+?)\s*$", (prefix / "pyvenv.cfg").read_text(errors="replace"), re.MULTILINE)
        for programs in (Path(named[1] if named else folder), (folder / "python").resolve().parent):
            if any(programs.parent.glob("lib/python3*")):
                yield programs.parent
    elif folder.name == "shims" or (folder.name == "bin" and (prefix / "lib").is_dir()):
        yield prefix


def _is_safe(folder: Path, root: Path) -> bool:
    """Not already in sight, and not a folder that holds the user's other things."""
    if not (folder.is_absolute() and folder.exists()) or any(map(folder.is_relative_to, (*SYSTEM, str(root)))):
        return False
    private = (root, Path.home().resolve() / ".local/share")
    return not any(place.is_relative_to(folder.resolve()) for place in private)
