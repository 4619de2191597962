import pytest

from tests.support.probe import one_cycle
from thales_tui.agents.client import Client
from thales_tui.config import PROJECT_FILE, ROLES, load_settings
from thales_tui.debate.roles import WRITERS
from thales_tui.errors import UserError
from thales_tui.investigation.results import BY_ROLE


def settings_from(project, text):
    (project / PROJECT_FILE).parent.mkdir(exist_ok=True)
    (project / PROJECT_FILE).write_text(text)
    return load_settings(project, agreed=True)


def test_our_keys_may_have_any_case_or_dashes_inside_tables_and_the_users_own_are_kept(tmp_path):
    settings = settings_from(
        tmp_path,
        "base-url = 'http://LocalHost:1'\nAPI-Keys.'http://localhost:1' = 'made-up'\n"
        "[roles.Follow-Up]\nModel = 'a'\n[roles.plan-critic]\nmodel = 'b'\n[Sandbox]\nNetwork = true\n"
        "[prices.Qwen-3]\nInput = 1\nOutput = 2\n[mcp.My-Docs]\nCommand = 'docs'\nEnv = {My-Key = 'x'}",
    )
    assert (settings.model_for("follow_up"), settings.model_for("plan-critic")) == ("a", "b")
    assert settings.sandbox.network and settings.price_of("qwen-3").output == 2
    assert settings.base_url in settings.api_keys and list(settings.mcp["My-Docs"].env) == ["My-Key"]


@pytest.mark.parametrize(
    ("text", "said"),
    [("budget = true", "a number"), ("[roles.judge]\nmodel = 'a'\n[roles.Judge]\neffort = 'max'", "roles.judge twice")],
)
def test_what_could_be_misread_is_refused(tmp_path, text, said):
    with pytest.raises(UserError, match=said):
        settings_from(tmp_path, text)


def test_a_misspelt_role_is_named_by_the_doctor_and_in_a_run(cli, harness, project):
    assert set(ROLES) == {*BY_ROLE, *WRITERS.values()}
    settings_from(project, "[roles.challanger]\neffort = 'max'")
    assert "Did you mean challenger?" in cli("doctor").out
    assert "Did you mean [roles.challenger]?" in str(one_cycle(harness).notices)


@pytest.mark.filterwarnings("ignore:The model .* is deprecated")
@pytest.mark.parametrize("model", ["claude-sonnet-4-6", "claude-opus-4-5"])
def test_an_effort_that_a_model_lacks_becomes_the_nearest_that_it_has(harness, model):
    one_cycle(harness, model=model, effort="xhigh")
    assert {(each.body["output_config"]["effort"], each.status) for each in harness.server.requests} == {("high", 200)}


@pytest.mark.parametrize("line_end", [b"\r", b"\r\n"])
def test_a_task_on_standard_input_keeps_its_lines(cli, harness, line_end):
    cli("run", "-", "--criterion", "Name it", "--kind", "coding", "--budget", "0.01", stdin=b"Why" + line_end + b"now?")
    assert (
        "Why now?" in cli("list").out
        and '"Why\\nnow?"' in next(harness.project.glob("_scratch/*/*/journal.jsonl")).read_text()
    )


def test_a_login_profile_gives_the_key_and_the_address(harness, home):
    folder = home / ".config/anthropic"
    for name, text in {
        "configs": f'{{"authentication": {{"type": "user_oauth"}}, "base_url": "{harness.server.url}"}}',
        "credentials": '{"type": "oauth_token", "access_token": "made-up-token", "expires_at": 99999999999}',
    }.items():
        (folder / name).mkdir(parents=True)
        (folder / name / "default.json").touch(0o600)
        (folder / name / "default.json").write_text(text)
    client = Client(None, {}, 1)
    assert client.address == harness.server.url  # before any request, so that none can go elsewhere
    harness.create(flags={"base_url": None})
    one_cycle(harness)
    assert {request.headers["authorization"] for request in harness.server.requests} == {"Bearer made-up-token"}
