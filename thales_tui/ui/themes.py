"""Theme files, and the colours that widgets ask for by meaning."""

import re
import tomllib
from pathlib import Path
from typing import Any

from textual.color import Color, ColorParseError
from textual.theme import Theme

from thales_tui.paths import shipped
from thales_tui.text import one_line, printable

DEFAULT_THEME = "thales-dark"

_ACCENTS = ("primary", "secondary", "accent", "success", "warning", "error")
_BASE = (*_ACCENTS, "foreground", "background", "surface", "panel")
_EXTRAS = {
    "muted": ("text-muted", "foreground-muted"),
    "border": ("border-blurred",),
    "reference": ("reference",),
}
# Each section of a theme file, with the palette colour that each of its keys falls back on.
MEANINGS = {
    "role": {
        "prober": "primary",
        "challenger": "error",
        "bridger": "secondary",
        "reviver": "success",
        "critic": "accent",
        "judge": "warning",
        "synthesizer": "secondary",
        "deliverer": "success",
        "intake": "foreground",
    },
    "verdict": {
        "exploring": "primary",
        "converging": "secondary",
        "converged": "success",
        "stalled": "warning",
        "diverging": "error",
        "needs-human": "accent",
    },
    "confidence": {"low": "error", "med": "warning", "high": "success"},
    "state": {
        "running": "primary",
        "parked": "warning",
        "completed": "success",
        "aborted": "accent",
        "failed": "error",
        "cancelled": "muted",
    },
    "evidence": {"measured": "success", "quoted": "primary", "unsupported": "warning"},
}


def load_themes(user_folder: Path | None = None) -> tuple[list[Theme], list[str]]:
    """The shipped themes and the user's, which replace any of the same name; and a line per bad file."""
    themes: dict[str, Theme] = {}
    problems: list[str] = []
    for folder in filter(None, (shipped("themes"), user_folder)):
        try:
            paths = sorted(folder.glob("*.toml"))
        except OSError as error:
            paths = []
            problems.append(f"Skipped the themes in {folder}: {error.strerror}")
        for path in paths:
            try:
                theme = _read(path)
                themes[theme.name] = theme
            except (OSError, ValueError, RecursionError) as error:
                problems.append(f"Skipped the theme {path}: {getattr(error, 'strerror', None) or error}")
    return list(themes.values()), [printable(problem) for problem in problems]


def variable_defaults(theme: Theme) -> dict[str, str]:
    """Every colour by meaning, from the palette of any theme. For `App.get_theme_variable_defaults`."""
    generated = theme.to_color_system().generate() | theme.variables
    palette = {name: generated[f"text-{name}"] for name in _ACCENTS}
    palette |= {"foreground": generated["foreground"], "muted": generated["foreground-muted"]}
    return {"reference": palette["primary"]} | {
        f"{section}-{key}": palette[source] for section, keys in MEANINGS.items() for key, source in keys.items()
    }


def is_legible(theme: Theme) -> bool:
    if theme.ansi:  # its colours are the terminal's, and cannot be measured
        return False
    colours = theme.to_color_system().generate()
    ground = Color.parse(colours["background"])
    least = {"foreground-muted": 3.5} | {f"text-{name}": 4.5 for name in ("primary", "accent", "warning", "success")}
    return all(contrast(ground + Color.parse(colours[name]), ground) >= ratio for name, ratio in least.items())


def contrast(one: Color, other: Color) -> float:
    """The WCAG ratio, from 1 to 21. Text needs 4.5."""
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(color: Color) -> float:
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in color.normalized)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _read(path: Path) -> Theme:
    if not path.is_file():
        raise ValueError("it is not a file")
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("it is not saved as UTF-8") from None
    _refuse_unknown(data, ("name", "dark", "palette", *MEANINGS))
    name, dark = data.get("name", path.stem), data.get("dark", True)
    # Textual makes a CSS class of the name.
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise ValueError("name must be made of letters, digits, - and _")
    if not isinstance(dark, bool):
        raise ValueError("dark must be true or false")
    palette = _colours(data, "palette", (*_BASE, *_EXTRAS))
    if "primary" not in palette:
        raise ValueError("palette.primary is missing")
    base: dict[str, Any] = {key: palette[key] for key in _BASE if key in palette}
    variables = _palette_variables(palette)
    for section, keys in MEANINGS.items():
        variables |= {f"{section}-{key}": value for key, value in _colours(data, section, (*keys,)).items()}
    return Theme(name, dark=dark, variables=variables, **base)


def _palette_variables(palette: dict[str, str]) -> dict[str, str]:
    variables = {name: palette[key] for key, names in _EXTRAS.items() if key in palette for name in names}
    if background := palette.get("background"):
        # Textual washes out a colour before using it for text. One that is legible can stay as it is.
        for key in palette.keys() & _ACCENTS:
            if contrast(Color.parse(palette[key]), Color.parse(background)) >= 4.5:
                variables[f"text-{key}"] = palette[key]
        variables["scrollbar-background"] = background
    variables["screen-selection-background"] = Color.parse(palette["primary"]).with_alpha(0.3).hex
    return variables


def _colours(data: dict[str, Any], section: str, allowed: tuple[str, ...]) -> dict[str, str]:
    table = data.get(section, {})
    if not isinstance(table, dict):
        raise ValueError(f"{section} must be a section, written [{section}]")
    _refuse_unknown(table, allowed, f"{section}.")
    return {key: _colour(f"{section}.{key}", value) for key, value in table.items()}


def _colour(field: str, value: object) -> str:
    try:
        color = Color.parse(value) if isinstance(value, str) else None
    except (ColorParseError, ValueError):
        color = None
    if color is None or color.a < 1 or color.ansi is not None:
        raise ValueError(f'{field} must be a solid colour such as "#7ab8f5", not {one_line(repr(value), 40)}')
    return color.clamped.hex


def _refuse_unknown(table: dict[str, Any], allowed: tuple[str, ...], prefix: str = "") -> None:
    for key in table:
        if key not in allowed:
            raise ValueError(f"{prefix}{one_line(key, 40)} is unknown; choose from {', '.join(allowed)}")
