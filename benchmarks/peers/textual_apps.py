"""What Textual's own widgets do with the same work: python textual_apps.py bare | static FILE | streams"""

import sys
from pathlib import Path

from textual.app import App, ComposeResult
from textual.widgets import Static


class Bare(App[None]):
    def compose(self) -> ComposeResult:
        yield Static("A bare app")


class WholeDocument(App[None]):
    """Shows the file, as Rich's Markdown in a Static, when a key is pressed."""

    def compose(self) -> ComposeResult:
        yield Static("Ready")

    def on_key(self) -> None:
        from rich.markdown import Markdown

        self.query_one(Static).update(Markdown(Path(sys.argv[2]).read_text()))


class Streams(App[None]):
    """Seven MarkdownStreams, each given five words ten times a second."""

    CSS = "Screen { layout: grid; grid-size: 3; } VerticalScroll { border: round white; }"

    def compose(self) -> ComposeResult:
        from textual.containers import VerticalScroll
        from textual.widgets import Markdown

        for _ in range(7):
            yield VerticalScroll(Markdown())

    def on_mount(self) -> None:
        text = Path(sys.argv[2]).read_text()
        self.batches = (text[at : at + 30] for at in range(0, len(text), 30))
        self.streams = [pane.get_stream(pane) for pane in self.query("Markdown")]
        for scroll in self.query("VerticalScroll"):
            scroll.anchor()
        self.set_interval(0.1, self.write)

    async def write(self) -> None:
        batch = next(self.batches, "")
        for stream in self.streams:
            await stream.write(batch)


if __name__ == "__main__":
    {"bare": Bare, "static": WholeDocument, "streams": Streams}[sys.argv[1]]().run()
