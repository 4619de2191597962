"""A report as one HTML file, with no script and no outside request."""

from functools import partial

import jinja2

from thales_tui.catalog.export import prose
from thales_tui.catalog.export.lanes import LEVEL_HEIGHT, chart_of
from thales_tui.catalog.export.report import Report
from thales_tui.engine.run import SCRIPTED
from thales_tui.investigation.state import LEVELS, Investigation
from thales_tui.text import one_line
from thales_tui.tools.evidence import mark


def as_html(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    ids = {exhibit.evidence.id for exhibit in report.exhibits}
    environment.filters |= {
        "prose": partial(prose.to_html, ids=ids),
        "linked": partial(prose.linked, ids=ids),
        "mark": partial(mark, report.run.lab),
        "one_line": one_line,
    }
    if not isinstance(state := report.run.state, Investigation):
        return environment.get_template("run.html").render(report=report)
    return environment.get_template("investigation.html").render(
        report=report,
        scripted=SCRIPTED,
        delivery=state.deliveries[-1] if state.deliveries else None,
        chart=chart_of(state),
        levels=LEVELS,
        level_height=LEVEL_HEIGHT,
    )
