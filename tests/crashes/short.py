"""One short run of each protocol. Its script has no memory, so it can be resumed from anywhere."""

import asyncio
import json
import zlib
from contextlib import suppress

from tests.support.agents import story
from tests.support.debaters import CRITIQUE, shown
from tests.support.probe import READ_CART
from thales_tui import catalog
from thales_tui.catalog import launch
from thales_tui.catalog.threads import start_thread
from thales_tui.debate.setup import Setup
from thales_tui.engine.driver import Engine
from thales_tui.engine.events import Answer
from thales_tui.runs.folder import Busy
from thales_tui.scripted import Call, Reply, Say

PROTOCOLS = ("investigation", "debate", "thread")
_investigate = story({3: {"status": "stalled"}}, prober=lambda request: None if request.turn else READ_CART)


def script(request):
    if request.role == "ballot":
        texts = shown(request)
        ranking = sorted(texts, key=lambda label: "author_a" not in texts[label])
        return Reply(Call("submit_ballot", {"justification": "It is sounder.", "ranking": ranking}))
    if request.role is None:
        return _thread_step(request)
    if "use a queue" not in request.brief.lower():
        return _investigate(request)
    text = f"Use a queue, says {request.role} ({zlib.crc32(request.brief.encode())})."
    result = CRITIQUE if request.role == "critic" else {"text": text, "description": request.role}
    return Reply(Call(f"submit_{request.role}", result))


def _thread_step(request):
    if request.turn:
        return Reply(Say("Done."))
    if "Review it." in request.brief:
        return Reply(Call("write", {"path": "tmp/threads/thr_0/artifact.md", "content": "[APPROVED]\n"}))
    return Reply(Call("write", {"path": "notes.md", "content": "The cart is shared.\n"}))


def start(protocol, project, url, hook="""echo '{"insertAgent": false}'""", **options):
    options = launch.Options({"base_url": url}, trust=True, **options)
    if protocol == "investigation":
        return launch.start_investigation(project, options, "Why?", criteria=["Name the cause"], kind="coding")
    if protocol == "debate":
        return launch.start_debate(project, options, Setup(task="Should we use a queue?", convergence=2))
    template = {
        "agents": ["doer", "reviewer"],
        "transitions": [
            {"from": "doer", "to": "reviewer", "condition": {"type": "always"}},
            {"from": "reviewer", "to": "doer", "condition": {"type": "convergence", "marker": "[APPROVED]"}},
        ],
        "maxTotalSteps": 4,
        "hooks": {"onTransition": {"command": hook}},
    }
    agents = {"doer": {"promptTemplate": "{{input}}"}, "reviewer": {"promptTemplate": "Review it."}}
    (project / ".thales").mkdir(exist_ok=True)
    (project / ".thales/thread-templates.json").write_text(json.dumps({"agents": agents, "templates": {"t": template}}))
    return start_thread(project, options, "t", "Write a note.")


def drive(folder):
    with launch.ready(folder, launch.Options(trust=True)) as (recorder, settings):
        asyncio.run(Engine(recorder, settings).drive())
    return recorder.run


def drive_unless_busy(folder):
    with suppress(Busy):
        drive(folder)


def finish(folder, answers=None):
    """Drive it to its end. A question gets its answer from `answers`; else a checkpoint aborts, which is quickest."""
    while not (run := drive(folder)).ended:
        assert run.questions, f"it parked: {run.reason}"
        for question in run.questions.values():
            usual = Answer(question=question.id, choice="approve" if question.kind == "step" else "abort")
            launch.send(folder, (answers or {}).get(question.id, usual))
    assert run == catalog.load(folder)[0]
    return run
