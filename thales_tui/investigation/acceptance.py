"""The user's own check: run before any money is spent, and again on the leader's patch before convergence."""

import re

from thales_tui.engine.steps import Perform
from thales_tui.errors import UserError
from thales_tui.investigation.events import Checked
from thales_tui.investigation.state import Investigation
from thales_tui.text import one_line
from thales_tui.tools import commands
from thales_tui.tools.base import Context
from thales_tui.tools.events import Evidence

_CANNOT_RUN = (126, 127)  # the shell's statuses for a program that is missing or cannot be executed
_NO_MODULE = re.compile(r"\S*python\S*: No module named")


def check_step(state: Investigation) -> Perform:
    """On the untouched project before cycle 1, else on the leader's copy."""
    command, cycle, branch = state.check, state.cycle, state.leader_id or ""

    async def run_check(context: Context) -> Checked:
        finished = await commands.run_once(context.bench, command, context.tree)
        text = commands.transcript(finished)
        if not cycle and (finished.status in _CANNOT_RUN or _NO_MODULE.match(text)):
            raise UserError(
                f"Your check cannot run in a copy of the project: {one_line(text, 300)}. Nothing was spent. "
                "Install what it needs, or list that under paths in [sandbox]. If it is mistyped, start a new run."
            )
        title = f"$ {command} (your check, on {branch or 'the untouched project'})"
        evidence = Evidence(kind="check", title=title, tree=context.tree, command=command, exit_status=finished.status)
        return Checked(text=text, evidence=context.bench.lab.numbered(evidence), branch=branch)

    return Perform(f"check.{cycle}", run_check, workspace=branch)
