"""The one exception that the library raises on purpose."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message says what, why, and what to do."""
