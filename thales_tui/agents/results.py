"""The makings of a result that an agent hands in."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from thales_tui.runs.events import Frozen


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


Text = Annotated[str, AfterValidator(_not_blank)]

# The API does not guarantee the case of an enumerated value.
Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Upper = BeforeValidator(lambda value: value.strip().upper() if isinstance(value, str) else value)


class Result(Frozen):
    pass
