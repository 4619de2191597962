"""Driving the whole app by keys and clicks, and waiting on what it shows."""

import asyncio
from contextlib import asynccontextmanager

from textual import events

from thales_tui.ui.app import ThalesApp
from thales_tui.ui.screens.run import RunScreen

WIDE, NARROW = (140, 40), (80, 24)


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.press = pilot.press

    async def until(self, condition):
        try:
            async with asyncio.timeout(30):
                while not (found := condition()) or getattr(self.app.screen, "is_deaf", False):
                    await self.pilot.pause(0.02)
        except TimeoutError:
            raise AssertionError(f"never happened; the screen shows:\n{screen_text(self.app)}") from None
        await self.pilot.pause()
        return found

    async def sees(self, text):
        await self.until(lambda: text in screen_text(self.app))

    async def on(self, kind):
        return await self.until(
            lambda: isinstance(self.app.screen, kind) and self.app.screen.is_mounted and self.app.screen
        )

    async def click(self, selector):
        await self.until(lambda: self.app.screen.query(selector) and self.app.screen.query_one(selector).region.area)
        assert await self.pilot.click(selector)

    async def click_text(self, text):
        await self.sees(text)
        y, row = next((y, row) for y, row in enumerate(screen_text(self.app).splitlines()) if text in row)
        await self.pilot.click(offset=(row.index(text) + 1, y))

    async def mouse(self, x, y):
        """A click as a terminal sends it. The pilot's own goes straight to the screen, past the app."""
        for kind in (events.MouseDown, events.MouseUp):
            self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))
        await self.pilot.pause()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.until(lambda: self.app.focused.text)

    @property
    def run(self):
        return next(screen for screen in reversed(self.app.screen_stack) if isinstance(screen, RunScreen)).feed.run


@asynccontextmanager
async def using(project, size=WIDE, **options):
    async with ThalesApp(project, **options).run_test(size=size, notifications=True) as pilot:
        yield User(pilot)
    for job in pilot.app.at_work:
        await asyncio.to_thread(job.join)
