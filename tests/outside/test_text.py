"""Outside text is shown as written, and does nothing."""

import os
import pty
import re
import select
import subprocess
import sys
import termios
from pathlib import Path

from rich.cells import cell_len
from textual.events import Paste

from tests.outside.forging import AS_WRITTEN, HOSTILE, data_of, fields, is_harmless, plant, read, with_text_everywhere
from tests.outside.touring import tour
from tests.support import debaters
from tests.support.agents import story, submit
from tests.threads.stage import Stage, rule, write
from tests.ui.pilot import WIDE, screen_text, using
from thales_tui.catalog.launch import Options
from thales_tui.scripted import Call, HttpError, Reply, Say, Think
from thales_tui.ui.investigation.checkpoint import Checkpoint
from thales_tui.ui.modals.forms import Form, Question
from thales_tui.ui.screens.library import Library
from thales_tui.ui.screens.new_run import NewRun
from thales_tui.ui.screens.run import RunScreen

MEGABYTE = "long[" * 200_000
WORDS = f"{HOSTILE} \ud800"


def check_commands(cli, name):
    for command in (["list"], ["status", name], *(["export", name, "--full", "--format", f] for f in ("md", "html"))):
        outcome = cli(*command)
        assert not outcome.status and is_harmless(outcome.out + outcome.err)
        assert AS_WRITTEN in outcome.out.replace("\\", "")
    assert "<script>" not in outcome.out


async def test_hostile_text_in_every_field_of_a_journal(cli, project, journal_of, protocol):
    folder = with_text_everywhere(project, journal_of(protocol), HOSTILE)
    check_commands(cli, folder.id)
    async with using(project, opening=folder) as user:
        shown = await tour(user, await user.on(RunScreen))
    assert shown.count(AS_WRITTEN) > 5
    assert {cell_len(row) for row in shown.split("\n")} == {WIDE[0]}, "wide characters line up"


async def test_a_megabyte_line_in_what_is_drawn_whole_hangs_nothing(project):
    lines = read(Path(__file__).parents[1] / "fixtures/at-checkpoint.jsonl")
    for kind, found in fields(lines[1:]).items():
        if kind[-1] in ("title", "branch_name", "reasoning", "recommended_action", "reason", "why"):
            holder, key = found[-1]
            holder[key] = f"{AS_WRITTEN} {MEGABYTE}"
    async with using(project, opening=plant(project, lines)) as user:
        await user.on(Checkpoint)
        await user.press("escape", "slash")
        await user.app.on_event(Paste(MEGABYTE))
        await user.until(lambda: user.app.focused.value)
        await user.sees(AS_WRITTEN)


async def test_a_model_and_its_server_can_say_anything(cli, harness):
    words = f"{WORDS} 429 rate_limit_error converged ABORT"
    errors, bulk = [HttpError(500, "api_error", words)], [MEGABYTE]

    def prober(request):
        result = submit("prober", findings=f"{words}\n\n{bulk.pop() if bulk else ''}", branch_name=words)
        return Reply(Think(words), Say(words), *result.blocks[2:], fragment=50_000)

    def judge(request):
        return errors.pop() if errors else Reply(Say(words), *submit("judge", status="stalled").blocks, fragment=3)

    harness.script = story(prober=prober, judge=judge)
    async with using(
        harness.project, opening=harness.create(f"{HOSTILE} \udc80"), drive=Options({"budget": 99})
    ) as user:
        screen = await user.on(RunScreen)
        await user.until(lambda: user.run.questions and user.app.screen is not screen)
        assert AS_WRITTEN in screen_text(user.app) and is_harmless(screen_text(user.app))
        await user.press("escape")
        await tour(user, screen)
    run = harness.run
    assert (run.state.cycle, run.state.verdict.status, run.failures) == (3, "stalled", {}), "words steer nothing"
    check_commands(cli, "last")


async def test_debaters_can_say_anything(harness):
    def script(request):
        weakness = {"severity": "MAJOR", "quotation": WORDS, "objection": WORDS}
        result = {
            "critic": {"weaknesses": [weakness] * 3, "superior_candidate": WORDS, "rating": 5},
            "ballot": {"justification": WORDS, "ranking": list(debaters.shown(request))},
        }.get(request.role, {"text": f"{WORDS} {request.role}\n\n{bulk.pop() if bulk else ''}", "description": WORDS})
        return Reply(Think(WORDS), Call(f"submit_{request.role}", result), fragment=50_000)

    bulk = [MEGABYTE]
    debaters.start(harness, script, task=HOSTILE, iterations=1, judges=1, personas=[HOSTILE], evals=True)
    async with using(harness.project, opening=harness.folder, drive=Options({"budget": 99})) as user:
        screen = await user.on(RunScreen)
        await user.until(lambda: user.run.ended)
        shown = await tour(user, screen, depth=2)
    assert harness.run.status == "completed" and shown.count(AS_WRITTEN) > 20


async def test_a_threads_configuration_agents_and_hooks_can_say_anything(harness, home, monkeypatch):
    monkeypatch.setenv("THALES_BASE_URL", harness.server.url)
    stage = Stage(harness, home / ".cortex")
    hooks = {"onStart": {"command": "cat said >&2; exit 1"}, "onEnd": {"command": "cat said"}}
    until = rule("doer", "doer", "output_contains", pattern=re.escape(HOSTILE))
    stage.configure(until, agents={"doer": {"description": WORDS}}, description=WORDS, hooks=hooks)
    (stage.home / "said").write_text(HOSTILE)
    written = [write(f"{WORDS}\n\n{MEGABYTE}"), write(HOSTILE, f"{AS_WRITTEN} \u202e[b].py")]
    stage.plays["doer"] = [[*written, Call("ask_user", {"question": WORDS})]]

    async def reads_as_written(*keys):
        await user.press(*keys)
        await user.sees(AS_WRITTEN)
        assert is_harmless(screen_text(user.app))

    async with using(harness.project) as user:
        await user.on(Library)
        await user.press("n")
        form = await user.on(NewRun)
        await user.press("x", "ctrl+t", "ctrl+t")
        await user.until(lambda: form.query_one("#template").value)
        await reads_as_written("tab", "enter")
        form.query_one("#template").value = "flow"
        await user.press("escape", "ctrl+s")
        await user.on(Question)
        await reads_as_written()
        await user.until(lambda: any(AS_WRITTEN in toast.render().plain for toast in user.app.screen.query("Toast")))
        await user.press("tab", "y", "tab", "enter")
        screen = await user.on(RunScreen)
        await user.until(lambda: user.run.ended)
        assert (await tour(user, screen)).count(AS_WRITTEN) > 8
        await user.press("a")
        await user.on(Form)
        await reads_as_written("end")


async def test_a_key_that_looks_like_markup_shows_in_the_footer_the_help_and_the_palette(project, home):
    (settings := home / ".config/thales-tui").mkdir(parents=True)
    (settings / "config.toml").write_text('[keys]\n"library.new" = "[/b]\\u001bc"\n')
    async with using(project) as user:
        await user.sees("[/b]")
        for key, shown in (("question_mark", "Start a run"), ("ctrl+p", "Start a run ([/b]")):
            await user.press(key)
            await user.sees(shown)
            assert is_harmless(screen_text(user.app))
            await user.press("escape")


def test_headless_lines_are_harmless(cli, harness):
    harness.script = story(prober={"branch_name": HOSTILE}, deliverer={"answer": HOSTILE})
    outcome = cli("run", HOSTILE, "--criterion", HOSTILE, "--headless")
    assert not outcome.status and AS_WRITTEN in outcome.out and is_harmless(outcome.out + outcome.err)


def test_the_list_lines_up_under_any_folder_name(cli, project, journal_of):
    for name in ("漢字の実行", "two\nlines \x1bc"):
        plant(project, journal_of("debate"), name)
    assert len({cell_len(row.partition("completed")[0]) for row in cli("list").out.splitlines()}) == 1


def test_no_outside_control_sequence_is_in_the_bytes_that_a_terminal_gets(tmp_path, journal_of):
    lines, project = journal_of("investigation"), tmp_path / HOSTILE.replace("/", "")
    data_of(lines, "run_started")["title"] = f"\x1b]2;owned\x07 {HOSTILE}"
    folder = plant(project, lines, project.name)
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 200))
    command, written = [sys.executable, "-m", "thales_tui", "open", folder.path], b""
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=project) as process:
        try:
            for awaited, key in ((b"Branches", b"e"), (b"File name", b"\x11")):
                while awaited not in written:
                    assert select.select([ours], [], [], 30)[0], written[-2000:]
                    written += os.read(ours, 65536)
                os.write(ours, key)
        finally:
            process.kill()
            os.close(ours), os.close(theirs)
    assert AS_WRITTEN.encode() in written
    assert not any(each.encode() in written for each in ("\x1b]2;owned", "\x1bc", "\x9b", "\u202e", "\x08"))
