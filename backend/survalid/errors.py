"""Errors that are the user's to fix. Every door shows their text as it stands."""


class InputError(ValueError):
    """A file or a design that cannot be used. `field` is its dotted path in the spec, if any."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class LimitError(InputError):
    """Input past one of the configured limits."""
