import pytest

from tests.tools.using import call, needs_sandbox, use
from thales_tui.tools.chance import interval, p_value
from thales_tui.tools.events import Tally


@pytest.mark.parametrize(
    ("failures", "runs", "bounds"), [(0, 20, (0, 0.1611)), (5, 10, (0.2366, 0.7634)), (81, 263, (0.2553, 0.3662))]
)
def test_wilsons_interval(failures, runs, bounds):
    assert interval(Tally(runs=runs, failures=failures)) == pytest.approx(bounds, abs=1e-4)


@pytest.mark.parametrize(
    ("one", "other", "p"), [((3, 4), (1, 4), 34 / 70), ((1, 10), (11, 14), 0.002759), ((0, 1000), (0, 1000), 1)]
)
def test_fishers_exact_test(one, other, p):
    tallies = (Tally(failures=failures, runs=runs) for failures, runs in (one, other))
    assert p_value(*tallies) == pytest.approx(p, abs=1e-6)


@needs_sandbox
def test_a_fix_beats_its_control_and_a_placebo_does_not(harness):
    measure = call("measure", command="test -e fix || test $TRIAL -gt 5", runs=6)
    placebo, fix = (call("write", path=name, content="") for name in ("placebo", "fix"))
    alone, _, same, _, better = (result.text for result in use(harness, measure, placebo, measure, fix, measure))
    assert "5 of 6 failed" in alone and "Untouched" not in alone and "TRIAL=1" in alone
    assert "could be chance" in same
    assert "less often, beyond chance" in better and "do not rule out a failure rate of up to 39.0%" in better
