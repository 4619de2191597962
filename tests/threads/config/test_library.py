import json
import os
import random
import time
from contextlib import suppress

import pytest

from thales_tui.errors import UserError
from thales_tui.paths import config_folder
from thales_tui.threads.config import library as module
from thales_tui.threads.config.library import load

FILE = ".thales/thread-templates.json"
STAGED = {"entryStage": "do", "stages": {"retry": {"continuesSession": True}, "do": {"promptTemplate": "Do"}}}


def rule(to="b", **condition):
    return {"transitions": [{"from": "a", "to": to, "condition": {"type": "always"} | condition}]}


def test_built_ins(root):
    library = load(root)
    assert (library.origin, library.home, library.errors, library.warnings) == ("built-in", root, {}, [])
    assert set(library.templates) == {"plan", "fix", "review"}
    assert library.pipeline("main").name == ""
    assert all(agent.tools == ["Read", "Glob", "Grep"] for agent in library.pipeline("plan").agents.values())
    with pytest.raises(UserError, match='Did you mean "review"'):
        library.pipeline("reveiw")


def test_the_first_place_wins(root, write, home):
    places = [home / ".cortex/config", config_folder(), "agent-server", ".thales"]
    for place, origin in zip(places, ["user", "user", "project", "project"], strict=True):
        write(f"{place}/thread-templates.json", {"agents": {"main": {"description": str(place)}}})
        assert (load(root).origin, load(root).agents["main"].description) == (origin, str(place))


@pytest.mark.parametrize("given", ["h", "h/config", "h/config/thread-templates"])
def test_the_directory_form_wins(root, write, given):
    write("h/config/thread-templates.json", {"agents": {"old": {}}})
    write("h/config/thread-templates/agents/new.json", {})
    write("h/config/thread-templates/agents/half.json", "{\n")
    write("h/config/thread-templates/agents/misnamed.json", {"name": "other"})
    library = load(root, root / given)
    assert (library.origin, library.home) == ("given", root / "h")
    assert "new" in library.agents and "old" not in library.agents
    assert "half.json, line 2" in library.errors["half"] and "must match" in library.errors["misnamed"]


def test_reload(root, write, monkeypatch):
    write(".thales/thread-templates/agents/a.json", {"directive": "file:a.md"})
    assert "a.md does not exist" in load(root).errors["a"]
    for text in ("one", "two"):
        write(".thales/prompts/directives/a.md", text)
        assert load(root).agents["a"].directive == text
    time.sleep(0.03)
    library = load(root)
    with monkeypatch.context() as patch:
        patch.delattr(module, "_read")
        assert load(root) is library
    write(".thales/thread-templates/agents/b.json", {})
    assert "b" in load(root).agents


def test_overrides_and_the_active_agent(configure):
    agent = {"persistSession": True, "directive": "D", "tools": "Read, Odd, Bash(git log:*)"}
    override = {"ref": "a", "persistSession": False, "directive": ""}
    library = configure(agent, agents=[override, "__active__"], entryAgent="__active__")
    pipeline = library.pipeline("t")
    changed = pipeline.agents["a"]
    assert (pipeline.entry, changed.persists, changed.directive, changed.tools) == ("main", False, "", ["Read"])
    assert library.agents["a"].persists
    assert len(library.warnings) == len(library.warnings_for("t")) == 2 and not library.warnings_for("plan")


def test_a_built_in_template_does_not_hide_the_users_agent(root, write):
    write(FILE, {"agents": {"review": {"description": "Mine"}, "check": {}}})
    assert load(root).pipeline("review").description == "Mine"
    assert '"check" is a verb' in load(root).warnings[0]


@pytest.mark.parametrize("written", ["{{inptu}}", "{{ input }}", "{{#if Input}}x{{/if}}"])
def test_a_mistyped_variable_is_warned_of(configure, written):
    (warning,) = configure({"promptTemplate": written + "{{artifactPath}}"}).warnings
    assert 'Did you mean "input"' in warning


def test_a_shell(root, write):
    binding = {"shell": "worker-review", "worker": "a", "reviewer": "b", "maxTotalSteps": 9}
    templates = {"t": binding, "swapped": binding | {"worker": "b"}, "short": binding | {"reviewer": None}}
    write(FILE, {"agents": {"a": STAGED, "b": {}}, "templates": templates})
    library = load(root)
    pipeline = library.pipeline("t")
    assert [rule.edge for rule in pipeline.rules] == ["a:do→b", "b→a:retry", "a:retry→b"]
    assert (pipeline.entry_stage, pipeline.max_steps, pipeline.hooks) == ("do", 9, {})
    assert "entryStage" in library.errors["swapped"] and '"reviewer" is missing' in library.errors["short"]


def test_profiles(configure, write):
    profiles = {
        "full": {"model": "claude-opus-5-6", "fallback": [{"model": "haiku"}, {"model": "claude-haiku-4-5"}]},
        "alias": {"model": "opus"},
        "other": {"model": "claude-opus-5-6", "backend": "codex"},
    }
    write(".thales/profiles.json", {"defaultProfile": "full", "profiles": profiles})
    for name in ("full", "__active__"):
        assert configure({"profile": name}).agents["a"].models == ["claude-opus-5-6", "claude-haiku-4-5"]
    for name in ("alias", "other", "absent"):
        library = configure({"profile": name})
        assert not library.agents["a"].models and "default model" in library.warnings_for("t")[0]


def test_hooks(configure):
    hooks = {"onStart": {"script": "my hook.py"}, "onEnd": {"command": "x ~/y", "args": ["a b"], "timeout": 500}}
    start, end = configure(hooks=hooks).pipeline("t").hooks.values()
    assert (start.command, end.command, end.args, end.timeout_ms) == ("python3 './my hook.py'", "x ~/y", ["a b"], 500)
    assert not configure(hooks=hooks, disableHooks=True).pipeline("t").hooks


def test_claude_files_and_skills(configure, write):
    write(".claude/agents/x.md", "---\ntools: Read, Grep\n---\nPersona")
    write(".thales/.claude/output-styles/y.md", "Style")
    write(".thales/p/skills/s/SKILL.md", "---\nname: tidy\ndescription: >\n  Two\n  lines\n---\nHow")
    library = configure({"systemPrompt": "S", "claudeAgent": "x", "outputStyle": "y", "pluginDirs": ["p", "gone"]})
    agent = library.agents["a"]
    assert (agent.system, agent.tools) == ("S\n\nPersona\n\nStyle", ["Read", "Grep"])
    assert [(skill.name, skill.description, skill.text) for skill in agent.skills] == [("tidy", "Two lines", "How")]
    assert "gone does not exist" in library.warnings[0]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"agents": ["nobody"]}, '"nobody" is not defined'),
        ({"entryAgent": "c"}, "not among"),
        ({"maxTotalSteps": "4"}, "must be a number"),
        ({"maxTotalCostUsd": float("nan")}, "must be from 0"),
        ({"hooks": {"onEnd": {}}}, "needs a"),
        ({"a": {"persistSession": "false"}}, "true or false"),
        ({"a": {"directive": "file:child.md"}}, "gone.md does not exist"),
        ({"a": {"directive": "file:pipe.md"}}, "not a plain file"),
        ({"a": {"pluginDirs": ["p"] * 51}}, "at most 50"),
        (rule(to="c"), "not among"),
        (rule(to="b "), '"b " is not among'),
        (rule(type="sometimes"), "not a condition"),
        (rule(type="output_contains", pattern="("), "regular expression"),
    ],
)
def test_one_bad_template_spoils_no_other(configure, write, fields, cause):
    os.mkfifo(write(".thales/prompts/directives/child.md", "---\nextends: gone.md\n---\n").with_name("pipe.md"))
    library = configure(**fields)
    assert library.pipeline("b") and library.pipeline("fix")
    with pytest.raises(UserError, match=rf"thread-templates\.json, line \d+: .*{cause}"):
        library.pipeline("t")


def test_nothing_is_read_outside_its_folder(root, configure, write):
    secret = write("private/keys/SKILL.md", "made-up-secret")
    write("../outside/SKILL.md", "made-up-secret")
    write(".thales/prompts/directives/child.md", f"---\nextends: {secret}\n---\n")
    write(".claude/agents/x.md", "").with_name("link.md").symlink_to(secret)
    write(".thales/p/skills/s/x", "").with_name("SKILL.md").symlink_to(secret)
    (root / "SKILL.md").symlink_to(write(".env", "made-up-secret"))
    (root / ".thales/prompts/systemPrompts").symlink_to(secret.parent)
    for agent in (
        {"directive": f"file:{secret}"},
        {"directive": "file:../../../private/keys/SKILL.md"},
        {"directive": "file:child.md"},
        {"systemPrompt": "file:SKILL.md"},
        {"claudeAgent": "link"},
        {"claudeAgent": "../../private/keys/SKILL"},
        {"outputStyle": str(secret.with_suffix(""))},
        {"pluginDirs": ["p"]},
        {"pluginDirs": [".."]},
        {"pluginDirs": ["../../outside"]},
    ):
        library = configure(agent)
        assert "made-up-secret" not in repr(library)
        assert "outside" in library.errors.get("a", "") + "".join(library.warnings)


def test_json_as_people_write_it(root, write):
    write(FILE, '\ufeff{ // note\r\n"agents": {/* x */ "a": {"directive": "x//y",},\r\n"b": {}, "b": {}},}')
    assert load(root).agents["a"].directive == "x//y"
    assert 'line 3: "b" is given twice' in load(root).errors["b"]


@pytest.mark.parametrize(
    "text", ["", "[]", "{} {}", '{"a": "\\["}', '{"a":' * 9999, "{" + "/* " * 99_999, " " * 2**20], ids=len
)
def test_an_unreadable_file_is_refused(root, write, text):
    write(FILE, text)
    with pytest.raises(UserError, match=r"thread-templates\.json(, line 1: | is over)"):
        load(root)


def test_random_damage_is_only_ever_a_user_error(root, write):
    chance = random.Random(1)
    template = {"agents": [{"ref": "a", "tools": "Read"}, "b"], "hooks": {"onEnd": {"script": "x", "args": ["a"]}}}
    agents = {"a": STAGED, "b": {"claudeAgent": "", "directive": "", "pluginDirs": ["p"], "profile": "x"}}
    templates = {"t": template | rule(), "s": {"shell": "worker-review", "worker": "a", "reviewer": "b"}}
    junk = [None, True, -1, 10**400, 0.5, "", "file:", "file:\0", "\ud800", "x" * 5000, "{x}", "~no/", [], [[]], {}]

    def damaged(value):
        if chance.random() < 0.06:
            return chance.choice(junk)
        if isinstance(value, dict):
            return {key: damaged(member) for key, member in value.items()}
        return list(map(damaged, value)) if isinstance(value, list) else value

    for _ in range(200):
        text = json.dumps(damaged({"agents": agents, "templates": templates}))
        write(FILE, text if chance.random() < 0.9 else text[: chance.randrange(len(text))])
        with suppress(UserError):
            for pipeline in load(root).templates.values():
                pipeline.model_dump_json()
