"""The ways in which a request fails, sorted by what to do about each."""


class Transient(Exception):
    """Worth another try, after `wait` seconds if the server named a time."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


class TooLong(Exception):
    """The prompt does not fit the model's `window`, if the server named one."""

    def __init__(self, window: int | None) -> None:
        super().__init__("the prompt is too long for the model's context window")
        self.window = window


class StaleThinking(Exception):
    """The server no longer accepts an earlier thinking block."""


class Failed(Exception):
    """This call is over, with no result. Other calls may still succeed."""

    def __init__(self, reason: str, *, resumable: bool = False) -> None:
        super().__init__(reason)
        self.resumable = resumable


class NoWeb(Failed):
    """The server, or the account, does not take the web tools."""
