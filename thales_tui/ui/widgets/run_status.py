"""The top of a run's screen: what it is and what it has cost, and a banner when it is not moving."""

from textual.content import Content
from textual.message import Message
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


class Banner(Static):
    ALLOW_SELECT = False

    class Pressed(Message):
        pass

    def __init__(self, feed: AnyFeed) -> None:
        super().__init__()
        self._feed = feed
        self._shown: tuple[str, str, str] | None = None

    def redraw(self) -> None:
        if (shown := self._wording()) != self._shown:
            self._shown = kind, words, keys = shown
            self.display = bool(words)
            self.set_classes(kind)
            self.update(text(one_line(words, 600), "bold") + text(f"  {keys}"))

    def _wording(self) -> tuple[str, str, str]:
        feed, run = self._feed, self._feed.run
        if question := next(iter(run.questions.values()), None):
            return "waiting", f"⚑ {question.title}", "c: answer" if feed.can_steer else "C: read it"
        if (answer := run.fresh_answer) and not feed.can_steer:
            return "waiting", f"⚑ The answer: {answer.choice.upper()} {answer.target} {answer.text}", ""
        if feed.status == "parked" and run.seq:
            return (
                "parked",
                f"‖ Parked. {run.reason or 'It was interrupted.'}",
                "space: resume · B: budget or model" * feed.can_steer,
            )
        if run.pause:
            return (
                "parked",
                "‖ Pausing when the agents in flight have returned.",
                "space: stop them now" * feed.can_steer,
            )
        if run.status == "completed" and run.protocol.describe(run).get("cut_short"):
            return "parked", f"■ {run.reason}", ""
        if run.ended:
            keys = "e: export" + " · N: build on it" * bool(run.result and len(run.reason) < 36)  # one line at 80
            mark = "✓" if run.status == "completed" else "■"
            return run.status, f"{mark} {run.status.capitalize()}. {run.reason}", keys
        real = " The commands and their figures are real." * (run.protocol.name != "debate")
        return ("scripted", f"The agents' words are scripted.{real}", "") if run.script else ("", "", "")

    def on_click(self) -> None:
        self.post_message(self.Pressed())
