"""The top of a run's screen: what it is and what it has cost, and a banner when it is not moving."""

from collections.abc import Callable

from textual import events
from textual.content import Content
from textual.style import Style
from textual.widgets import Static

from thales_tui.text import one_line
from thales_tui.ui.content import clock, dotted, line, spread, text, without_flag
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
    "answer": "answer",
    "read_question": "read it",
    "resume": "resume",
    "limits": "change the budget or model",
    "pause": "stop them now",
    "export": "export",
    "build_on": "build on it",
}


class Banner(Static):
    ALLOW_SELECT = False

    def __init__(self, feed: AnyFeed, key_for: Callable[[str], str], chain: Callable[[], str]) -> None:
        """`chain` says where the run stands in a debate's chain, if it is in one."""
        super().__init__()
        self._feed, self._key_for, self._chain = feed, key_for, chain
        self._shown = Content()

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda screen: self.redraw())

    def redraw(self) -> None:
        kind, words, actions = self._wording()
        offers = (
            text(f"{self._key_for(action)}: {_OFFERS[action]}").stylize(Style.from_meta({"offer": action}))
            for action in actions
        )
        standing = text(one_line(words, 600), "bold") + "  " + text(" · ").join(offers) if words else None
        if (shown := Content("\n").join(filter(None, [standing, line(self._chain())]))) != self._shown:
            self._shown = shown
            self.display = bool(shown)
            self.set_classes(kind)
            self.update(shown)

    def _wording(self) -> tuple[str, str, list[str]]:
        """Its kind, its words, and the screen's actions that it offers."""
        feed, run = self._feed, self._feed.run
        if question := next(iter(run.questions.values()), None):
            return "waiting", f"⚑ {question.title}", ["answer" if feed.can_steer else "read_question"]
        if (answer := run.fresh_answer) and not feed.can_steer:
            return "waiting", f"⚑ The answer: {answer.choice.upper()} {answer.target} {answer.text}", []
        if feed.status == "parked" and run.seq:
            offers = ["resume", "limits"] if feed.can_steer else ["resume"] * (not feed.is_replay)
            if run.out_of_budget and feed.can_steer:
                offers = ["limits"]
            return "parked", f"‖ Parked. {without_flag(run.reason) or 'It was interrupted.'}", offers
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
        kind, _, actions = self._wording()
        if action := event.style.meta.get("offer") or (kind == "waiting" and next(iter(actions), "")):
            await self.app.run_action(action, self.screen)
