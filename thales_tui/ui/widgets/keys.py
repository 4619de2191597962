"""The footer, closed up on a narrow terminal so that its last keys are not cut off."""

from textual.widgets import Footer


class Keys(Footer):
    def on_resize(self) -> None:
        narrow = self.size.width < 110
        if narrow != self.compact:
            self.compact, self.show_command_palette = narrow, not narrow
            self.screen.refresh_bindings()
