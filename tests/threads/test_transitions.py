import pytest

from tests.threads.stage import labels, rule, write
from thales_tui.errors import UserError
from thales_tui.scripted import Reply, Say
from thales_tui.threads import patterns

FIRST_PASS = ["coder:plan", "coder:build", "critic:review"]
THREE = {"doer": {}, "checker": {}, "shipper": {}}


def outcome(run):
    assert run.status == "completed"
    return run.state.stopped.reason, run.state.stopped.cut_short


def loop(stage, iterations=3, **template):
    back = rule("checker", "doer", "convergence", marker="[PASS]", maxIterations=iterations)
    stage.configure(rule("doer", "checker"), back, agents={"doer": {}, "checker": {}}, **template)


@pytest.mark.parametrize(
    ("review", "retry", "steps", "ending"),
    [
        ("[GOOD]", "", FIRST_PASS, ("converged", False)),
        ("No.", "[REVISED]", [*FIRST_PASS, "coder:retry"], ("no_matching_transition", False)),
        ("No.", "Tried.", [*FIRST_PASS, "coder:retry", "critic:review"], ("max_iterations", True)),
    ],
)
def test_a_staged_review_loop(stage, review, retry, steps, ending):
    def stages(*names):
        return {"stages": {name: {"promptTemplate": f"Now {name}"} for name in names}}

    stage.configure(
        rule("coder:plan", "coder:build"),
        rule("coder:build", "critic:review"),
        rule("critic:review", "coder:retry", "convergence", marker="[GOOD]", maxIterations=1),
        rule("coder:retry", "critic:review", "output_not_contains", pattern=r"\[REVISED\]"),
        agents={"coder": stages("plan", "build", "retry"), "critic": stages("review")},
        maxTotalSteps=6,
    )
    stage.plays.update(critic=[write(review)], coder=[None, None, write(retry)])
    run = stage.run()
    assert (labels(run), outcome(run)) == (steps, ending)
    assert stage.prompts("coder")[1].endswith("Now build")


@pytest.mark.parametrize(
    ("passing_check", "steps", "ending"),
    [(9, 8, ("max_iterations", True)), (2, 4, ("converged", False)), (4, 8, ("max_iterations", False))],
    ids=["never passes", "passes the second check", "passes at the cap, which is tested first"],
)
def test_a_loop_of_three_iterations_and_eight_steps(stage, passing_check, steps, ending):
    loop(stage, maxTotalSteps=8)
    stage.plays["checker"] = [None] * (passing_check - 1) + [write("All good: [PASS]")]
    run = stage.run()
    assert (len(labels(run)), outcome(run)) == (steps, ending)
    assert ("Cut short" if ending[1] else "All good: [PASS]") in run.reason


def test_one_agent_with_a_cap_of_one_is_not_cut_short(stage):
    stage.configure(maxTotalSteps=1)
    assert outcome(stage.run()) == ("max_iterations", False)


def test_an_ad_hoc_thread_follows_no_rule(stage):
    stage.pair()
    run = stage.run("doer")
    assert (labels(run), outcome(run)) == (["doer"], ("no_matching_transition", False))


def test_an_unknown_template_is_refused_before_anything_starts(stage, project):
    stage.configure()
    with pytest.raises(UserError, match="flow"):
        stage.start("flwo")
    assert not (project / "tmp").exists()


def test_no_iteration_limit_means_three_trips_back(stage):
    loop(stage, iterations=0, maxTotalSteps=20)
    run = stage.run()
    assert (labels(run).count("doer"), run.state.counts["checker→doer"]) == (4, 3)


def test_a_marker_counts_only_if_the_step_just_run_wrote_it_into_the_artifact(stage):
    loop(stage, iterations=1)
    stage.plays["doer"] = [write("I hope for [PASS]\n")]
    stage.plays["checker"] = [write("I hope for [PASS]\nNo [pass].\n"), Reply(Say("[PASS]"))]
    assert outcome(stage.run()) == ("max_iterations", True)


def test_convergence_skips_all_later_rules(stage):
    converge = rule("doer", "checker", "convergence", marker="[PASS]")
    stage.configure(converge, rule("doer", "shipper"), agents=THREE)
    stage.plays["doer"] = [write("[PASS]")]
    assert labels(stage.run()) == ["doer"]


@pytest.mark.parametrize(
    ("pattern", "artifact", "chosen"),
    [
        ("ok$", "ok", "shipper"),
        ("ok$", "ok\n", "checker"),
        (r"(?<word>\w+) \k<word>", "so so", "shipper"),
        ("", "", "shipper"),
        ("finished", "", "checker"),
    ],
    ids=["end", "end is not before a newline", "named group", "empty pattern", "the reply is not searched"],
)
def test_the_first_rule_whose_javascript_pattern_fits_wins(stage, pattern, artifact, chosen):
    stage.configure(rule("doer", "shipper", "output_contains", pattern=pattern), rule("doer", "checker"), agents=THREE)
    stage.plays["doer"] = [write(artifact)]
    assert labels(stage.run()) == ["doer", chosen]


def test_a_runaway_pattern_cuts_the_thread_short(stage, monkeypatch):
    monkeypatch.setattr(patterns, "TIME_LIMIT", 0.2)
    stage.configure(rule("doer", "doer", "output_not_contains", pattern="^(a+)+$"))
    stage.plays["doer"] = [write("a" * 60 + "!")]
    assert outcome(stage.run()) == ("slow_pattern", True)


def test_the_cost_cap_stops_the_next_step(stage):
    stage.pair(maxTotalCostUsd=0.000001)
    run = stage.run()
    assert (labels(run), outcome(run)) == (["doer"], ("cost_limit", True))


def test_the_cost_cap_is_checked_before_each_model_call(stage, harness):
    stage.configure(maxTotalCostUsd=0.000001)
    stage.plays["doer"] = [write("Half done")]
    assert outcome(stage.run()) == ("cost_limit", True)
    assert len(harness.server.requests) == 1
