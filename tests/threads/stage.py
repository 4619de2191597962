"""A made-up configuration, and a script that plays its agents."""

import json
import re
from collections import defaultdict

from thales_tui.catalog.threads import start_thread
from thales_tui.scripted import Call, Reply, Say
from thales_tui.scripted.request import blocks_of_type

ARTIFACT = "tmp/threads/thr_00000000/artifact.md"
MESSAGE = "Mend the cart"


def rule(source, to, kind="always", **condition):
    return {"from": source, "to": to, "condition": {"type": kind, **condition}}


def write(content, path=ARTIFACT):
    return Call("write", {"path": path, "content": content})


def abort(kind="blocked-external", diagnosis="The server is down"):
    return Call("thread_abort", {"kind": kind, "diagnosis": diagnosis})


def labels(run):
    return [step.label for step in run.state.steps]


def speaker(request):
    named = re.search(r"You play (\w+)", json.dumps(request.body["system"]))
    return named[1] if named else "other"


def prompt(request):
    """The text of the newest message."""
    return "\n\n".join(block["text"] for block in blocks_of_type(request.body["messages"][-1], "text"))


class Stage:
    """`plays[agent]` lists what it does in each step: tool calls, a whole reply, or a function of the request."""

    def __init__(self, harness, home):
        self.harness, self.home, self.plays = harness, home, defaultdict(list)
        self.after_tools = lambda request: None
        harness.script = self._reply

    def _reply(self, request):
        name = speaker(request)
        if request.results:
            play = self.after_tools(request)
        else:
            play = self.plays[name].pop(0) if self.plays[name] else None
            play = play(request) if callable(play) else play
        if isinstance(play, Call | list):
            return Reply(*play) if isinstance(play, list) else Reply(play)
        return play or Reply(Say(f"{name} has finished"))

    @property
    def file(self):
        return self.home / "thread-templates.json"

    def configure(self, *rules, agents=None, others=None, **template):
        """The template `flow` has all the agents, and begins with the first."""
        agents = {
            name: {"systemPrompt": f"You play {name}", **fields} for name, fields in (agents or {"doer": {}}).items()
        }
        flow = {"agents": list(agents), "transitions": rules, "maxTotalSteps": 10, **template}
        self.home.mkdir(exist_ok=True)
        self.file.write_text(json.dumps({"agents": agents, "templates": {"flow": flow, **(others or {})}}, indent=1))

    def pair(self, doer=None, checker=None, **template):
        self.configure(rule("doer", "checker"), agents={"doer": doer or {}, "checker": checker or {}}, **template)

    def start(self, name="flow", message=MESSAGE, **how):
        self.harness.folder = start_thread(self.harness.project, self.harness.options(), name, message, **how)
        return self.harness.folder

    def run(self, *arguments, **how):
        self.start(*arguments, **how)
        return self.harness.drive()

    def requests(self, name):
        """The first of each of its steps."""
        return [each for each in self.harness.server.requests if speaker(each) == name and not each.results]

    def prompts(self, name):
        return [prompt(request) for request in self.requests(name)]

    def results(self, name):
        return [result for each in self.harness.server.requests if speaker(each) == name for result in each.results]

    def crash_after(self, tag, occurrence=-1):
        """Leave the journal as a kill just after that event would."""
        journal = self.harness.folder.journal
        lines = journal.read_bytes().splitlines(keepends=True)
        last = [number for number, line in enumerate(lines) if f'"{tag}"'.encode() in line][occurrence]
        journal.write_bytes(b"".join(lines[: last + 1]))
        (self.harness.folder.path / "artifact.md").unlink()

    def count(self, tag):
        return self.harness.folder.journal.read_text().count(f'"{tag}"')
