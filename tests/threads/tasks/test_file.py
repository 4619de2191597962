import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime

import pytest

from thales_tui.errors import UserError
from thales_tui.threads.tasks.file import TaskFile, find
from thales_tui.threads.tasks.split import check_split
from thales_tui.threads.tasks.task import Subtask, Task, as_input, eligible, lint

MARKDOWN = """\
# Chores

- [ ] Mend the gate [template: fix] [id: 0012] <!-- soon -->
  Why: It squeaks
  Done when: It is quiet

- [ ] Paint the shed [template: plan] [depends-on: 0012]
  Why: It peels
"""
YAML = """\
# Chores
tasks:
  - id: 0012  # soon
    text: 'Mend the gate'
    template: fix
    Done_When: It is quiet
    why: |
      It squeaks

  # later
  - text: Paint the shed
    depends-on:
    - 0012  # first
    why: It peels
    template: plan
    plan:
"""
FLOW = """tasks: [{id: 0012, text: Mend the gate, template: fix, why: It squeaks, done-when: It is quiet},
  {text: Paint the shed, depends-on: [0012], template: plan, why: It peels}]
"""
FORMS = [("md", MARKDOWN), ("yaml", YAML), ("yaml", YAML.replace("\n  ", "\n")), ("yaml", FLOW)]
AWKWARD = ["\n- [ ] x", "[template: x]", ": ", " #", "\x1b", "\0", "\ud800", "<!--", "-->", "`", "```", "\\", '"', "'"]
AWKWARD += ["\n", "\r", "\x85", "\u2028", "\uffff", "Why:", "**", "null", "[paused]", "]", "&a ", "*a", "é", "  ", "{"]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)

    def write(suffix, text):
        path = tmp_path / f"TASKS.{suffix}"
        path.write_bytes(text.encode(errors="replace"))
        return TaskFile(path)

    return write


@pytest.mark.parametrize(("suffix", "text"), FORMS)
@pytest.mark.parametrize("saved", [str, str.rstrip, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_edits_that_cancel_out_leave_every_byte(write, suffix, text, saved):
    file = write(suffix, saved(text))
    file.path.chmod(0o640)
    task = file.read()[0]
    assert (task.id, task.text, task.why, task.done_when) == ("0012", "Mend the gate", "It squeaks", "It is quiet")
    file.block("0012", "no\n oil " + "x" * 400)
    assert file.read()[0].blocked_by == "no oil " + "x" * 272 + "…"
    file.hand_over("0012", "me")
    assert file.claim(task, "me") == file.claim(task, "me") == replace(task, claimed_by="me")
    with pytest.raises(UserError, match="claimed by me"):
        file.claim(task, "you")
    file.release("0012")
    assert file.path.read_bytes() == saved(text).encode()
    assert file.path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(("suffix", "text"), FORMS)
def test_a_repeated_split_adds_nothing(write, suffix, text):
    file = write(suffix, text)
    parent = file.claim(file.read()[1], "me")
    subtasks = [Subtask(text="Sand", key="a"), Subtask(text="Prime", depends_on=["a"], priority="high")]
    ids = file.add_children(parent.id, subtasks, "salt", depend=True)
    assert file.add_children(parent.id, subtasks, "salt", depend=True) == ids
    _, parent, sand, prime = file.read()
    assert (parent.depends_on, parent.claimed_by) == (("0012", *ids), "")
    assert (prime.depends_on, prime.parent, prime.template) == ((sand.id,), parent.id, "plan")
    assert all(word in file.path.read_text() for word in ("soon", "# later", "# first") if word in text)
    with pytest.raises(UserError, match="wait for each other"):
        file.add_children(parent.id, [Subtask(text="x", depends_on=[parent.id])], "other", depend=True)
    assert "neither" in check_split([Subtask(text="x", depends_on=["ffff"])], [])


@pytest.mark.parametrize(("suffix", "text"), FORMS)
def test_text_from_models_stays_text(write, suffix, text):
    chance = random.Random(1)
    for _ in range(15):
        file = write(suffix, text)
        other = replace(file.read()[1], line=0)
        words = "".join(chance.choices(AWKWARD, k=5)) + "z" + chance.choice(AWKWARD)
        file.claim(file.read()[0], words)
        subtask = Subtask.model_construct(text=words, why=words, plan=words, template=words)
        file.add_children("0012", [subtask], words, depend=True)
        file.block("0012", words)
        file.finish("0012", words)
        file.finish("0012", words)
        first, child, last = file.read()
        assert (first.status, first.template, first.note, child.paused) == ("done", "fix", child.text, False)
        assert replace(last, line=0) == other


@pytest.mark.parametrize(("suffix", "text"), FORMS)
def test_a_damaged_file_is_refused_or_edited_in_one_place(write, suffix, text):
    chance = random.Random(2)
    for _ in range(80):
        at = chance.randrange(len(text))
        file = write(suffix, text[:at] + chance.choice(AWKWARD) + text[at + chance.randrange(6) :])
        before = file.path.read_bytes()
        try:
            tasks = file.read()
            lint(tasks, [])
            file.block("0012", "stuck")
        except UserError:
            assert file.path.read_bytes() == before
            continue
        for old, new in zip(tasks, file.read(), strict=True):
            assert replace(new, line=old.line) == (replace(old, blocked_by="stuck") if old.id == "0012" else old)


def test_markdown_as_people_type_it(write):
    text = """\
```
- [ ] fenced
```
<!--
- [ ] hidden
-->
1. [ ] Wrapped over
   two lines `[id: no]` [Template: fix]
   - **WHY:** one
     two
   **Done when**:
   - [ ] green
   * [X] Nested [template: plan]
   Note: mine
+ [] Last [paused]
why: flush left
"""
    file = write("md", text)
    first, nested, last = file.read()
    assert (first.text, first.template) == ("Wrapped over two lines `[id: no]`", "fix")
    assert (first.why, first.done_when, first.note) == ("one two", "- [ ] green", "mine")
    assert (nested.status, last.paused, last.why) == ("done", True, "flush left")
    file.finish(file.claim(first, "me").id, "ours")
    assert file.read()[0].note == "mine ours"


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        ("yaml", "", "no 'tasks:'"),
        ("yaml", "tasks:\n- text: a: b", "line 2: this is not valid"),
        ("yaml", "tasks:\n- text: a\n  TEXT: b", "line 3: 'TEXT' was already"),
        ("yaml", "tasks:\n- text: a\n  status: donee", "line 3: status"),
        ("yaml", BOMB, "aliases expand"),
        ("yaml", "[" * 50, "nests"),
        ("md", "\n```\n- [ ] a", "line 2: this code fence"),
        ("md", "\x1b[1m- [ ] a", "line 1: .* colour code"),
        ("md", "- [ ] a [not-before: 1/2/30]", "line 1: not-before"),
        pytest.param("md", "x" * 1_000_001, "larger", id="large"),
    ],
)
def test_a_broken_file_names_its_fault(write, suffix, text, message):
    with pytest.raises(UserError, match=f"TASKS.{suffix}.*{message}"):
        write(suffix, text).read()


def test_a_merged_value_is_overridden_and_a_shared_one_is_left(write):
    file = write("yaml", "base: &b {blocked-by: x}\ntasks:\n- {<<: *b, text: a}\n- &t {text: b}\n- *t")
    file.hand_over(file.claim(file.read()[0], "me").id, "you")
    assert file.read()[0].blocked_by == ""
    with pytest.raises(UserError, match="changing something else"):
        file.claim(file.read()[1], "me")


def test_claims_at_once_all_land(write):
    file = write("md", "- [ ] Same\n" * 12)
    with ThreadPoolExecutor(6) as pool:
        ids = set(pool.map(lambda task: file.claim(task, "me").id, file.read()))
    assert ids == {task.id for task in file.read()}
    assert len(ids) == 12


def test_finding_the_file(write, tmp_path):
    with pytest.raises(UserError, match="has no"):
        find(tmp_path)
    path = write("md", MARKDOWN).path
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/TASKS.md").symlink_to(path)
    with pytest.raises(UserError, match="outside"):
        TaskFile(find(tmp_path / "inner")).read()
    write("yaml", YAML)
    with pytest.raises(UserError, match="both"):
        find(tmp_path)


def test_dispatch_order():
    base = Task(template="fix")
    ready = [replace(base, done_when="x", priority="low"), replace(base, priority="high"), base]
    held = [{"paused": True}, {"approval_needed": True}, {"depends_on": ("a",)}, {"template": "x"}, {"claimed_by": "x"}]
    held += [{"blocked_by": "x"}, {"status": "pending"}, {"not_before": datetime(2031, 1, 1).astimezone()}]
    assert eligible(ready[::-1] + [replace(base, **hold) for hold in held], ["fix"], datetime(2030, 1, 1)) == ready
    assert "**Done when:** x" in as_input(ready[0], "shed")


def test_lint_codes():
    tasks = [Task("a", parent="a", depends_on=("a", "z")), Task("a", parent="z", template="x"), Task()]
    missing = {f"missing-{name}" for name in ("id", "why", "done-when", "template", "plan", "dependency", "parent")}
    others = {"unknown-template", "duplicate-id", "dependency-cycle", "parent-cycle"}
    assert {problem.code for problem in lint(tasks, [])} == missing | others
    assert lint([Task(why="x", done_when="x", template="fix", markdown=True)], ["fix"]) == []


@pytest.mark.parametrize(
    ("suffix", "text"), [("md", "- [ ] Gate [{}: a]\n"), ("yaml", "tasks:\n- text: Gate\n  {}: a\n")]
)
def test_a_misspelt_hold_is_refused_and_other_keys_are_left_alone(write, suffix, text):
    for key in ("depend-on", "puased", "aproval_needed"):
        with pytest.raises(UserError, match=f"line .*{key}.* misspelt"):
            write(suffix, text.format(key)).read()
    assert all(write(suffix, text.format(key)).read() for key in ("gpu", "paused-by", "pending-at", "completed-at"))
