"""The top of a run's screen: what it is and what it has cost, and a banner when it is not moving."""

from textual import events
from textual.content import Content
from textual.style import Style
from textual.widgets import Static

from thales_tui.text import one_line
from thales_tui.ui.content import clock, dotted, line, spread, text
from thales_tui.ui.feed import AnyFeed


def headline(feed: AnyFeed, stage: Content, width: int) -> Content:
    run, spent = feed.run, feed.run.calls.spent
    money = f"${spent.usd:.2f} of ${run.settings.budget:g}"
    if spent.unpriced_tokens:
        money = f"{spent.unpriced_tokens / 1000:,.0f}k of {run.settings.token_cap / 1000:,.0f}k tokens"
    if run.script:
        money = "scripted"
    seconds = run.seconds + ((feed.now() - run.time).total_seconds() if run.calls.running else 0)
    cache = f"cache {spent.cached_tokens / spent.prompt_tokens:.0%}" if spent.prompt_tokens and width > 100 else None
    facts = dotted(text(money, "bold $text-warning" if run.script else "$foreground"), cache, clock(seconds))
    return spread(line(run.title, "bold"), stage + "   " + facts, width)


_OFFERS = {
    "answer": "c: answer",
    "read_question": "C: read it",
    "resume": "space: resume",
    "limits": "B: budget or model",
    "pause": "space: stop them now",
    "export": "e: export",
    "build_on": "N: build on it",
}


class Banner(Static):
    ALLOW_SELECT = False

    def __init__(self, feed: AnyFeed) -> None:
        super().__init__()
        self._feed = feed
        self._shown: tuple[str, str, list[str]] = ("", "", [])

    def redraw(self) -> None:
        if (shown := self._wording()) != self._shown:
            self._shown = kind, words, actions = shown
            self.display = bool(words)
            self.set_classes(kind)
            offers = (text(_OFFERS[action]).stylize(Style.from_meta({"offer": action})) for action in actions)
            self.update(text(one_line(words, 600), "bold") + "  " + text(" · ").join(offers))

    def _wording(self) -> tuple[str, str, list[str]]:
        """Its kind, its words, and the screen's actions that it offers."""
        feed, run = self._feed, self._feed.run
        if question := next(iter(run.questions.values()), None):
            return "waiting", f"⚑ {question.title}", ["answer" if feed.can_steer else "read_question"]
        if (answer := run.fresh_answer) and not feed.can_steer:
            return "waiting", f"⚑ The answer: {answer.choice.upper()} {answer.target} {answer.text}", []
        if feed.status == "parked" and run.seq:
            offers = ["resume", "limits"] if feed.can_steer else ["resume"] * (not feed.is_replay)
            return "parked", f"‖ Parked. {run.reason or 'It was interrupted.'}", offers
        if run.pause:
            return "parked", "‖ Pausing when the agents in flight have returned.", ["pause"] * feed.can_steer
        if run.status == "completed" and run.protocol.describe(run).get("cut_short"):
            return "parked", f"■ {run.reason}", []
        if run.ended:
            offers = ["export"] + ["build_on"] * bool(run.result and len(run.reason) < 36)  # one line at 80
            mark = "✓" if run.status == "completed" else "■"
            return run.status, f"{mark} {run.status.capitalize()}. {run.reason}", offers
        real = " The commands and their figures are real." * (run.protocol.name != "debate")
        return ("scripted", f"The agents' words are scripted.{real}", []) if run.script else ("", "", [])

    async def on_click(self, event: events.Click) -> None:
        kind, _, actions = self._shown
        if action := event.style.meta.get("offer") or (kind == "waiting" and next(iter(actions), "")):
            await self.app.run_action(action, self.screen)
