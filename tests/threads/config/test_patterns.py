from thales_tui.threads import patterns


def test_syntax_is_javascripts():
    assert patterns.problem(r"(?<word>a)\k<word>[^]") is None
    assert all(map(patterns.problem, ["(?P<word>a)", "(", "(?i)a", "a" * 3000]))


async def test_meaning_is_javascripts():
    found = await patterns.matches(["done$", "^b", r"\d", r"(?<x>o)ne\n$"], "a\nb ٣ \ud800 done\n")
    assert found == [False, False, False, True]


async def test_a_literal_needs_no_process(monkeypatch):
    monkeypatch.delattr(patterns.processes, "run")
    assert await patterns.matches([r"\[OK\]", "", r"a\.b", "\\\\"], "[OK] axb \\") == [True, True, False, True]


async def test_a_runaway_is_stopped_and_the_rest_answer(monkeypatch):
    monkeypatch.setattr(patterns, "TIME_LIMIT", 0.7)
    assert await patterns.matches(["^(a+)+$", "!"], "a" * 60 + "!") == [None, True]
