import pytest

from tests.support.agents import story, submit
from tests.support.probe import READ_CART, events, in_order, one_cycle
from tests.tools.using import call, citing, results, use
from thales_tui.agents.events import SourceSaved
from thales_tui.scripted import Fetch, Reply, Search
from thales_tui.tools.evidence import occurrences


@pytest.mark.parametrize(
    ("quote", "text", "count"),
    [
        ("return  sum(\nITEMS)", "    return sum(ITEMS)", 1),
        ("convergence", "conver-\ngence", 1),
        ("read-only", "read-\nonly", 1),
        ("readonly", "read-only", 0),
        ("Return", "return", 0),
        (" ", "a b", 0),
        ("0 of 30 failed", "10 of 30 failed", 0),
        ("exit status 1", "exit status 127", 0),
        ("0 of 30", "trial 1\n0 of\n30", 1),
    ],
)
def test_a_quotation_may_differ_only_in_layout(quote, text, count):
    assert occurrences(quote, text) == count


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        ({"claims": [citing(("E9", "ITEMS"), claim="Invented")]}, "there is no evidence E9"),
        ({"claims": [citing(("E1", "ITEMS = {}"), claim="Invented")]}, "E1 does not hold the words"),
        ({"findings": "Invented [E9]."}, "there is no evidence E9"),
    ],
)
def test_a_false_citation_is_sent_back_and_never_reaches_the_ledger(harness, wrong, told):
    right = submit("prober", claims=[citing(("E1", "ITEMS = []"), claim="A list."), citing(claim="A guess.")])
    one_cycle(harness, READ_CART, submit("prober", **wrong), right)
    assert results(harness)[-1].is_error and told in results(harness)[-1].text
    ledger = "".join(path.read_text() for path in harness.folder.path.rglob("*.md"))
    assert "Invented" not in ledger
    assert "**quoted** · A list." in ledger and "**unsupported** · A guess." in ledger


def test_an_empty_or_failed_search_is_recorded_and_is_no_source(harness):
    nothing = (
        Search("carts", []),
        Search("carts", "unavailable"),
        Fetch("https://example.com", error_code="url_not_accessible"),
    )
    run = one_cycle(harness, Reply(*nothing, call("read", path="missing.py")))
    assert not run.lab.evidence
    said = [event.text for event in events(harness, SourceSaved)]
    assert len(said) == 3 and "gave no text" in said[0] and "failed (unavailable)" in said[1]


def test_a_fetched_page_can_be_cited(harness):
    fetched = Reply(Fetch("https://example.com/sets", "Sets have no order."), call("read", path="missing.py"))
    run = one_cycle(harness, fetched, submit("prober", claims=[citing(("E1", "have no order"))]))
    assert run.lab.evidence["E1"].kind == "web" and len(harness.requests("prober")) == 2
    assert "Saved as evidence" in str(harness.requests("prober")[-1].body["messages"][-1])


def test_no_web_offers_no_web_tools(harness):
    harness.create(flags={"web": False})
    use(harness, call("glob", pattern="*"))
    assert not [name for name in harness.requests("prober")[0].tool_names if name.startswith("web_")]


def test_the_judge_opens_only_cited_evidence_and_runs_nothing(harness):
    reads = Reply(call("read", path="cart.py")), Reply(call("read", path=".gitignore"))
    tries = Reply(call("open_evidence", id="E1"), call("open_evidence", id="E2"), call("run", command="true"))
    prober = in_order(*reads, submit("prober", claims=[citing(("E1", "ITEMS"))]))
    harness.script = story({3: {"status": "stalled"}}, prober=prober, judge=in_order(tries))
    harness.drive()
    cited, uncited, ran = harness.requests("judge")[-1].history
    assert "def total" in cited.text and uncited.is_error and "no tool named run" in ran.text
