"""What a count of failures does and does not show."""

from math import comb, sqrt

from thales_tui.tools.events import Tally

Z = 1.96  # for 95%
SIGNIFICANT = 0.05


def interval(tally: Tally) -> tuple[float, float]:
    """Wilson's 95% interval for the failure rate, which stays honest at zero failures."""
    runs, rate = tally.runs, tally.failures / tally.runs
    centre = rate + Z**2 / (2 * runs)
    spread = Z * sqrt(rate * (1 - rate) / runs + Z**2 / (4 * runs**2))
    scale = 1 + Z**2 / runs
    return max(0, (centre - spread) / scale), min(1, (centre + spread) / scale)


def p_value(one: Tally, other: Tally) -> float:
    """Fisher's exact test, two-sided: how often equal rates would give counts at least this far apart."""
    failures = one.failures + other.failures
    ways = [comb(one.runs, k) * comb(other.runs, failures - k) for k in range(failures + 1)]
    return sum(way for way in ways if way <= ways[one.failures]) / sum(ways)


def described(tally: Tally) -> str:
    low, high = interval(tally)
    return f"{tally.failures} of {tally.runs} failed (95% interval {low:.1%} to {high:.1%})"


def conclusion(changed: Tally, control: Tally | None) -> list[str]:
    lines = []
    if control:
        p = p_value(changed, control)
        direction = "less" if changed.failures / changed.runs < control.failures / control.runs else "more"
        verdict = (
            f"Your copy fails {direction} often, beyond chance" if p < SIGNIFICANT else "The difference could be chance"
        )
        lines.append(f"{verdict} (Fisher's exact test, p = {p:.2g}).")
    if not changed.failures:
        lines.append(f"{changed.runs} clean runs do not rule out a failure rate of up to {interval(changed)[1]:.1%}.")
    return lines
