import random

import pytest

from thales_tui.debate.arguments import parse
from thales_tui.debate.setup import Setup, infer_domain
from thales_tui.errors import UserError

TASK = "Which queue should we use?"
SPELLINGS = {
    "Domain: security": {"domain": "security"},
    "DOMAIN: Software Architecture": {"domain": "software"},
    "--domain content/writing": {"domain": "content"},
    "Mode: Creative,": {"mode": "creative"},
    "--mode=debate": {"mode": "debate"},
    "Judges:5": {"judges": 5},
    "--JUDGES 7": {"judges": 7},
    "—judges 5": {"judges": 5},
    "Convergence: 2.": {"convergence": 2},
    "--convergence 4": {"convergence": 4},
    "Iterations: Unlimited": {"iterations": None},
    "--iterations 12": {"iterations": 12},
    '--judge-personas "an operator, an auditor"': {"personas": ["an operator", "an auditor"]},
    "--judge-personas SRE,CFO": {"personas": ["SRE", "CFO"]},
    "--no-synthesis": {"synthesis": False},
    "--no-final-check": {"final_check": False},
    "--temperature 0.7": {"temperature": "0.7"},
    "--evals": {"evals": True},
    "--evals-interval 4": {"evals_interval": 4},
    "--chain thales,debug": {"chain": ["thales", "debug"]},
    "Chain: thales, debug": {"chain": ["thales", "debug"]},
}


@pytest.mark.parametrize("option", SPELLINGS)
def test_an_option_is_read_before_or_after_the_task_quoted_or_not(option):
    for text in (f"{TASK} {option}", f"{option} {TASK}", f"Task: {TASK}\n{option}", f"{option}\r\ntask: {TASK}"):
        assert parse([text]) == parse(text.split(" ")) == Setup(task=TASK, **SPELLINGS[option])


def test_any_mix_of_options_leaves_the_task_whole():
    chance = random.Random(1)
    for _ in range(300):
        by_field = {next(iter(SPELLINGS[option])): option for option in chance.sample(list(SPELLINGS), 5)}
        pieces = [f"Task: {TASK}", *by_field.values()]
        chance.shuffle(pieces)
        text = "".join(piece + chance.choice([" ", "  ", "\n", "\t"]) for piece in pieces)
        wanted = {field: SPELLINGS[option][field] for field, option in by_field.items()}
        assert parse([text]) == Setup(task=TASK, **wanted), text


def test_nonsense_is_read_or_refused_but_never_crashes():
    chance, outcomes = random.Random(2), set()
    pieces = ["Task:", "mode:", "Judges:", "chain:", "domain:", "--chain", "--evals", "--", "```", *'`",=5²x  \n']
    for _ in range(2000):
        try:
            outcomes.add(type(parse(["".join(chance.choices(pieces, k=chance.randrange(8))) for _ in range(2)])))
        except UserError:
            outcomes.add(UserError)
    assert outcomes == {Setup, UserError}


@pytest.mark.parametrize(
    "task",
    [
        "Our failure mode: silent loss. What now?",
        "It broke after 3 iterations: 2 of them timed out",
        "Rethink our supply chain: ports",
        "The hard task: naming things",
        "Should we push with --force",
        "Should `--mode fast` be the default?",
        "Review this:\n\n```yaml\nmode: 0644\nDomain: example.com\n```",
        "Review this:\n\n    file:\n      mode: 0644\n\n- one\n- two",
    ],
)
def test_a_tasks_own_words_stay_in_it(task):
    assert parse([task, "Judges:", "5"]) == Setup(task=task, judges=5)


def test_lines_of_options_go_and_the_tasks_lines_stay():
    setup = parse(["Task: Choose:\n  - Redis\nDomain: software\n  - Postgres judges: 5\n\nSay why."])
    assert (setup.task, setup.domain, setup.judges) == ("Choose:\n  - Redis\n  - Postgres\n\nSay why.", "software", 5)


def test_flags_outrank_keys_and_a_contradiction_is_refused():
    assert parse(["--judges 7 Judges: 5 Why?"]).judges == parse(["Judges: 5 Why?"], judges="7").judges == 7
    with pytest.raises(UserError, match="judges is given twice"):
        parse(["Why? Judges: 5 Judges: 7"])


def test_a_bare_target_is_short_for_chain():
    wanted = Setup(task=TASK, chain=["thales", "debug"])
    assert parse([TASK, "--debug"], chain="thales") == wanted
    assert parse([f"{TASK} --thales --debug"], is_target=wanted.chain.__contains__) == wanted


@pytest.mark.parametrize(
    ("task", "domain"),
    [(TASK, "software"), ("Stop phishing", "security"), ("Whom to hire?", "business"), ("Hm", "content")],
)
def test_the_domain_is_inferred_from_the_task(task, domain):
    assert infer_domain(task) == domain
