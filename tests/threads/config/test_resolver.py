import random
import time
from contextlib import suppress
from pathlib import Path

import pytest

from thales_tui.errors import UserError
from thales_tui.threads.config.resolver import resolve

BLOCK = "@block(a)\nD\n@endblock"
IF = "@if(x)\nY\n@endif\nZ"


def extended(base, variables="", body=""):
    files = {"child.md": f"---\nextends: base.md\n{variables}\n---\n{body}", "templates/base.md": base}
    return resolve(Path("child.md"), lambda path: files[str(path)])


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("Hi ${x:-y}", "Hi ${x:-y}"),
        ("---\nx: 1\n---\nHi ${x}", "Hi 1"),
        ("---\nx: 1\nHi ${x}", "---\nx: 1\nHi ${x}"),
        ("---\nx: 1\n---\n${y:-2} ${HOME}", "2 ${HOME}"),
        (f"---\nx: 1\n---\n{IF}\n{BLOCK}", "Y\nZ\nD"),
    ],
)
def test_without_a_base(text, result):
    assert resolve(Path("p.md"), lambda _: text) == result


@pytest.mark.parametrize(
    ("base", "variables", "body", "result"),
    [
        ("A", "", "outside", "A"),
        ("A${m}B", "", "", "AB"),
        ("${a:-1} ${b:-two words}", "a: 9", "", "9 two words"),
        ("[${x:-d}]", "x:", "", "[]"),
        ("${x}", 'x: "p q"', "", "p q"),
        ("${x}", "x: a: b # c", "", "a: b # c"),
        ("${x}", "x: ${y}\ny: 1", "", "${y}"),
        ("${x} {{currentDateTime}}", "x: 1", "", "1 {{currentDateTime}}"),
        (f"S\n{BLOCK}\nE", "", "@fill(a)\nF\n@endfill", "S\nF\nE"),
        (f"S\n{BLOCK}\nE", "", "", "S\nD\nE"),
        (f"{BLOCK}\nZ", "", "@fill(a)\n@endfill", "\nZ"),
        (f"{BLOCK}\nZ", "", "@fill(a)\n1\n@endfill\n@fill(a)\n2\n@endfill\n@fill(b)\n3\n@endfill", "2\nZ"),
        (f"{BLOCK}\n\n\nZ", "", "", "D\nZ"),
        (f"{BLOCK}\n", "", "", "D"),
        (IF, "x: false", "", "Y\nZ"),
        (IF, 'x: ""', "", "Z"),
        (IF, "", "", "Z"),
        ("@if(!x)\nY\n@endif\n", "", "", "Y"),
        ("@if(!x)\nY\n@endif\n", "x: yes", "", ""),
        ("a @if(x) b @endif", "x: 1", "", "a @if(x) b @endif"),
        ("@if(a)\n1\n@if(b)\n2\n@endif\n3\n@endif\nZ", "a: 1", "", "1\n3\nZ"),
        ("@if(a)\n1\n@if(!b)\n2\n@endif\n3\n@endif\nZ", "a: 1", "", "1\n2\n3\nZ"),
        (BLOCK, "x: 1", "@fill(a)\n@if(x)\n${x}\n@endif\n@if(y)\nno\n@endif\n@endfill", "1"),
    ],
)
def test_with_a_base(base, variables, body, result):
    assert extended(base, variables, body) == result


@pytest.mark.parametrize(
    ("base", "body", "message"),
    [
        ("\n@if(x)", "", "base.md, line 2: this @if has no @endif"),
        ("@endblock", "", "line 1: @endblock has no"),
        ("", "@fill(a)", "child.md, line 5: this @fill"),
        ("---\nextends: base.md\n---\n", "", "one level"),
    ],
)
def test_mistakes_are_placed(base, body, message):
    with pytest.raises(UserError, match=message):
        extended(base, body=body)


def test_random_prompts_resolve_or_are_refused():
    chance = random.Random(1)
    pieces = ["@if(x)", "@if(!x)", "@endif", "@block(a)", "@endblock", "@fill(a)", "@endfill", "${x", ":-}", "---", ""]
    for _ in range(2000):
        with suppress(UserError):
            extended(*("\n".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(3)))


@pytest.mark.parametrize("piece", ["${a:-", "${x}", "@if(x)\n", f"{BLOCK}\n", "---\n", " ", "a"])
def test_repetition_takes_linear_time(piece):
    began = time.process_time()
    with suppress(UserError):
        extended(piece * (200_000 // len(piece)), "x: " + "x" * 99_000, "@fill(a)\n" + "\n" * 20_000 + "@endfill")
    assert time.process_time() - began < 2
