import pytest
from textual.color import Color
from textual.style import Style
from textual.theme import BUILTIN_THEMES

from thales_tui.ui.themes import DEFAULT_THEME, MEANINGS, contrast, load_themes, variable_defaults

SHIPPED = {theme.name: theme for theme in load_themes()[0]}
NAMES = ["reference", *(f"{section}-{key}" for section, keys in MEANINGS.items() for key in keys)]
MINIMAL = '[palette]\nprimary = "teal"\n'


def variables(theme):
    return variable_defaults(theme) | theme.to_color_system().generate() | theme.variables


def test_the_shipped_themes_load(tmp_path):
    assert set(SHIPPED) == {DEFAULT_THEME, "thales-light", "thales-contrast"}
    assert load_themes(tmp_path / "missing")[1] == []


@pytest.mark.parametrize(("name", "least"), [(DEFAULT_THEME, 4.5), ("thales-light", 4.5), ("thales-contrast", 7)])
def test_every_text_colour_is_legible(name, least):
    colours = variables(SHIPPED[name])
    for text in *NAMES, "foreground", "text-muted", "text-primary", "text-secondary", "text-accent":
        for ground in "background", "surface", "panel":
            assert contrast(Color.parse(colours[text]), Color.parse(colours[ground])) >= least, (text, ground)
    assert len({colours[f"role-{role}"] for role in MEANINGS["role"]}) == len(MEANINGS["role"])


def test_meanings_resolve_under_the_built_in_themes():
    for theme in BUILTIN_THEMES.values():
        colours = variables(theme)
        for name in NAMES:
            assert Style.parse(colours[name], {}).foreground, (theme.name, name)


def test_a_windows_file_loads_and_missing_colours_come_from_its_palette(tmp_path):
    text = "\ufeff" + MINIMAL + '[role]\njudge = "#123456"\n'
    (tmp_path / "mine.toml").write_bytes(text.replace("\n", "\r\n").encode())
    themes, problems = load_themes(tmp_path)
    colours = variables(themes[-1])
    assert (themes[-1].name, problems) == ("mine", [])
    assert (colours["role-judge"], colours["role-prober"]) == ("#123456", colours["text-primary"])


def test_a_user_theme_replaces_a_shipped_one(tmp_path):
    (tmp_path / f"{DEFAULT_THEME}.toml").write_text(MINIMAL)
    assert [t.primary for t in load_themes(tmp_path)[0] if t.name == DEFAULT_THEME] == ["#008080"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "palette.primary"),
        ("[palette", "Expected"),
        ("palette = 3", "palette must"),
        ('name = "two words"\n' + MINIMAL, "name must"),
        ('dark = "yes"\n' + MINIMAL, "dark must"),
        (MINIMAL + 'accent = "bleu"', "palette.accent"),
        (MINIMAL + 'accent = "transparent"', "palette.accent"),
        (MINIMAL + "[role]\njudge = 5", "role.judge"),
        (MINIMAL + '[role]\n"\\u001bjudg" = "red"', "role.\ufffdjudg"),
        (MINIMAL + "[roles]", "roles is unknown"),
        ("# café", "UTF-8"),
    ],
)
def test_a_bad_file_is_named_and_skipped(tmp_path, text, named):
    (tmp_path / "bad.toml").write_text(text, encoding="latin-1")
    themes, (problem,) = load_themes(tmp_path)
    assert len(themes) == len(SHIPPED)
    assert "bad.toml" in problem
    assert named in problem
