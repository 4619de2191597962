"""Prompts are data: Jinja templates in a protocol's `prompts/` folder."""

from functools import cache
from typing import TYPE_CHECKING, Any

from thales_tui.text import fenced, one_line, quoted
from thales_tui.tools.base import shortened

if TYPE_CHECKING:
    from jinja2 import Environment


def render(package: str, name: str, /, **values: Any) -> str:
    return _environment(package).get_template(f"{name}.md").render(values).strip()


@cache
def _environment(package: str) -> "Environment":
    import jinja2  # only a run that calls a model should pay for it

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package, "prompts"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.clear()  # no prompt uses them, and each render would copy them
    environment.filters |= {"quoted": quoted, "fenced": fenced, "one_line": one_line, "shortened": shortened}
    return environment
