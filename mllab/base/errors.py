"""The one error that users are meant to see."""


class InputError(ValueError):
    """The input is at fault. The message is a plain sentence that says what to change."""
