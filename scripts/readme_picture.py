"""Make docs/screenshot.svg: the demo's sample, replayed to a moment when agents are at work."""

import asyncio
import re
from pathlib import Path

from thales_tui.catalog import library
from thales_tui.ui.app import ThalesApp
from thales_tui.ui.screens.run import RunScreen

ROOT = Path(__file__).resolve().parent.parent
CYCLE = 7


async def picture() -> str:
    app = ThalesApp(ROOT, opening=library.find(ROOT, "sample-flaky-test"), replay=True)
    async with app.run_test(size=(132, 36)) as pilot:
        while not isinstance(app.screen, RunScreen):
            await pilot.pause(0.05)
        replay = app.screen.replay
        replay.playing = False
        end = next(mark for mark in replay.history.last.marks if (mark.kind, mark.cycle) == ("end", CYCLE))
        replay.seek(end.seq - 2)
        replay.play(2)
        await pilot.pause(1)
        return app.export_screenshot(title="thales-tui")


if __name__ == "__main__":
    # Without its web fonts, the picture asks nothing of the network.
    (ROOT / "docs/screenshot.svg").write_text(
        re.sub(r"@font-face \{.*?\}", "", asyncio.run(picture()), flags=re.DOTALL)
    )
