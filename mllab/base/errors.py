"""The one error that users are meant to see."""


class InputError(ValueError):
    """A fault of the input. The message is a plain sentence that says what to change."""
