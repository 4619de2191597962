"""Turn a Textual SVG screenshot, or the output of `tmux capture-pane -e -p`, into a PNG.

    python scripts/screenshot.py screen.svg screen.png
    tmux capture-pane -e -p -N | python scripts/screenshot.py - screen.png

Needs rsvg-convert or Chromium on PATH, and looks best with the Fira Code font.
"""

import argparse
import html
import io
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.cells import split_graphemes
from rich.console import Console
from rich.text import Text

CELL_WIDTH = 12.2  # As in Rich's SVG export.
TEXT_RUN = re.compile(r'<text (class="[^"]*") x="([\d.]+)" (y="[\d.]+") textLength[^>]*>([^<]*)</text>')
CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --hide-scrollbars"
)


def svg_from_ansi(dump: str) -> str:
    lines = Text.from_ansi(dump.removesuffix("\n")).split(allow_blank=True)
    width = max(20, *(line.cell_len for line in lines))
    console = Console(file=io.StringIO(), record=True, width=width, color_system="truecolor")
    for line in lines:
        console.print(line, no_wrap=True)
    return console.export_svg(title="")


def on_grid(svg: str) -> str:
    """Pin each character to its cell, whichever font supplies it, and drop the web fonts."""

    def pin(run: re.Match[str]) -> str:
        text, x, cells = html.unescape(run[4]), float(run[2]), []
        for start, end, width in split_graphemes(text)[0]:
            if glyph := text[start:end].strip():
                cells.append(f'<text {run[1]} x="{x:.1f}" {run[3]}>{html.escape(glyph)}</text>')
            x += width * CELL_WIDTH
        return "".join(cells)

    svg = re.sub(r"@font-face\s*\{[^}]*\}", "", svg)
    svg = svg.replace("Fira Code, monospace", "Fira Code, DejaVu Sans Mono, monospace")
    return TEXT_RUN.sub(pin, svg)


def command(svg: str, source: Path, target: Path) -> list[str]:
    if rsvg := shutil.which("rsvg-convert"):
        return [rsvg, "--output", str(target), str(source)]
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if chromium is None:
        sys.exit("Install rsvg-convert or Chromium.")
    box = re.search(r'viewBox="0 0 ([\d.]+) ([\d.]+)"', svg)
    if box is None:
        sys.exit("The SVG has no viewBox. Is it a Textual screenshot?")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return [
        chromium,
        *CHROMIUM_FLAGS.split(),
        *(["--no-sandbox"] if is_root else []),
        f"--user-data-dir={source.parent / 'profile'}",
        f"--window-size={math.ceil(float(box[1]))},{math.ceil(float(box[2]))}",
        f"--screenshot={target}",
        source.as_uri(),
    ]


def save_png(capture: str, target: Path) -> None:
    svg = on_grid(capture if capture.lstrip().startswith("<svg") else svg_from_ansi(capture))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        source = Path(folder, "screen.svg")
        source.write_text(svg, encoding="utf-8")
        done = subprocess.run(command(svg, source, target.resolve()), capture_output=True, timeout=120)
    if done.returncode:
        sys.exit(done.stderr.decode(errors="replace"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("capture", help="an SVG or a tmux dump; - reads standard input")
    parser.add_argument("png", type=Path)
    arguments = parser.parse_args()
    try:
        raw = sys.stdin.buffer.read() if arguments.capture == "-" else Path(arguments.capture).read_bytes()
    except OSError as error:
        parser.error(str(error))
    save_png(raw.decode(errors="replace"), arguments.png)


if __name__ == "__main__":
    main()
