"""The one error that is meant for the user's eyes."""


class UserError(Exception):
    """Something the user can put right. The message says what is wrong and what to do next."""
