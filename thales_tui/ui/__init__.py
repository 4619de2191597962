"""The screen. The only package that imports Textual."""

import os

# Textual reads this once, on import. At its 60, a key's repaint waits out two frames. Streams are batched by us.
os.environ.setdefault("TEXTUAL_FPS", "500")
