"""Where agents' commands run: in bubblewrap if there is one, else on the machine, with approval."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from thales_tui.config import SandboxSettings
from thales_tui.tools import attachments, processes
from thales_tui.tools.project import Project
from thales_tui.tools.toolchain import SYSTEM, find_toolchain
from thales_tui.tools.workspace import Workspace

_SHARED = Path("/run/thales")
HOW_TO_GET = "On Linux, install bubblewrap (apt install bubblewrap, dnf install bubblewrap)."

_ISOLATED = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev")
_SCRATCH = ("--size", str(2**31), "--tmpfs")
# Of /etc, only what programs need to start: the rest holds passwords, keys and tokens.
_ETC = (
    "alternatives ld.so.* passwd group nsswitch.conf hosts resolv.conf localtime os-release mime.types protocols "
    "services terminfo fonts ssl/certs ssl/openssl.cnf pki/tls/certs pki/ca-trust java* python3*"
)


@cache
def why_no_sandbox(path: str) -> str | None:
    """None if bubblewrap, as found on this PATH, works here."""
    if not (bwrap := shutil.which("bwrap", path=path)):
        return f"bubblewrap is not installed. {HOW_TO_GET}"
    tried = subprocess.run(
        [bwrap, *_system(), *_ISOLATED, *_SCRATCH, "/tmp", "/bin/sh", "-c", ":"], capture_output=True
    )
    if tried.returncode:
        return f"bubblewrap cannot start ({tried.stderr.decode(errors='replace').strip()}). Allow user namespaces."
    return None


def sandbox_problem(settings: SandboxSettings) -> str | None:
    return (
        why_no_sandbox(os.environ.get("PATH", os.defpath)) if settings.enabled else "It is turned off in the settings."
    )


class Shell:
    def __init__(self, project: Project, settings: SandboxSettings, shared: Path) -> None:
        """Blocks, to look for the project's toolchain. Every command may read `shared`, and finds it at `shared_at`."""
        self._project, self._settings, self._shared = project, settings, shared
        self.sandboxed = sandbox_problem(settings) is None
        self.shared_at = _SHARED if self.sandboxed else shared
        extra = [Path(os.path.normpath(project.root / Path(name).expanduser())) for name in settings.paths]
        inside = [str(path.relative_to(project.root)) for path in extra if project.root in path.parents]
        self.carried = [*project.carried(), *inside]
        self._toolchain = find_toolchain(project.root, self.carried)
        self._readable = [*self._toolchain.folders, *(path for path in extra if project.root not in path.parents)]

    async def run(
        self, command: str, workspace: Workspace, timeout: float, extra: Mapping[str, str]
    ) -> processes.Finished:
        env = {name: os.environ[name] for name in ("TZ", *self._settings.env) if name in os.environ} | {
            "PATH": self._toolchain.path,
            "HOME": str(Path.home()),
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            "ATTACHMENTS": str(self.shared_at / attachments.FOLDER),
            "UV_NO_SYNC": "1",  # the environment is read-only
            "PYTHONDONTWRITEBYTECODE": "1",  # or a quick edit of equal length could run stale code
            **extra,
        }
        shell = ["bash" if Path("/bin/bash").exists() else "/bin/sh", "-c", command]
        if self.sandboxed:
            shell = [shutil.which("bwrap") or "bwrap", *self._view(workspace), *shell]
        else:
            for name in self._mountable(workspace):
                with suppress(OSError):
                    (workspace.root / name).symlink_to(self._project.root / name)
            # The copy is not at the project's path, so an editable install would test the original.
            env["PYTHONPATH"] = os.pathsep.join([str(workspace.root / "src"), str(workspace.root)])
        return await processes.run(
            shell,
            cwd=Path("/") if self.sandboxed else workspace.root,
            env=env,
            timeout=timeout,
            gigabytes=self._settings.memory,
            sandboxed=self.sandboxed,
        )

    def _view(self, workspace: Workspace) -> Iterator[str]:
        """Later mounts cover earlier ones."""
        root, repository = self._project.root, self._project.repository
        yield from (*_system(), *_ISOLATED, *["--share-net"] * self._settings.network)
        yield from (*_SCRATCH, "/tmp", *_SCRATCH, "/dev/shm", "--remount-ro", "/dev", *_SCRATCH, str(Path.home()))
        top = repository.top if repository else root
        beside = [folder for folder in self._readable if top in folder.parents]  # such as a monorepo's .venv
        for folder in self._readable:
            yield from () if folder in beside else _read_only(folder)
        yield from ("--bind", str(workspace.top), str(top))
        for folder in beside:
            place = workspace.top / folder.relative_to(top)
            yield from _read_only(folder) if place.resolve() == place else ()
        yield from ("--ro-bind", str(self._shared), str(_SHARED))
        for name in self._mountable(workspace):
            yield from _read_only(root / name)
        yield from ("--remount-ro", "/", "--chdir", str(root), "--")

    def _mountable(self, workspace: Workspace) -> Iterator[str]:
        """No link may lead the source out of the project, or the place for it out of the copy."""
        for name in self.carried:
            source, place = self._project.root / name, workspace.root / name
            if place.resolve() == place and (source.resolve() == source or (source / "pyvenv.cfg").is_file()):
                yield name


@cache
def _system() -> Sequence[str]:
    arguments: list[str] = []
    for folder in map(Path, SYSTEM):
        arguments += ["--symlink", str(folder.readlink()), str(folder)] if folder.is_symlink() else _read_only(folder)
    for path in (path for pattern in _ETC.split() for path in Path("/etc").glob(pattern)):
        arguments += _read_only(path)
    return arguments


def _read_only(path: Path) -> list[str]:
    return ["--ro-bind-try", str(path), str(path)]
