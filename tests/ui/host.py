"""A small app to put widgets in."""

import re

from textual.app import App

from thales_tui.ui.themes import DEFAULT_THEME, load_themes, variable_defaults

LINKS = re.compile(r"\b(?:E\d+|branch-\d+|cycle \d+)\b")


class Host(App):
    def __init__(self, *widgets, themes=None):
        super().__init__()
        self.widgets = widgets
        self.followed = []
        for theme in themes or load_themes()[0]:
            self.register_theme(theme)
        self.theme = DEFAULT_THEME

    def compose(self):
        yield from self.widgets

    def get_theme_variable_defaults(self):
        return variable_defaults(self.current_theme)

    def on_document_followed(self, message):
        self.followed.append(message.reference)


def strips(widget):
    return widget.render_lines(widget.outer_size.region)


def on_screen(widget):
    return [strip.text.rstrip().removeprefix(" ") for strip in strips(widget)]
