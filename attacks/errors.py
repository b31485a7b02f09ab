class InputError(ValueError):
    """A mistake that the user can put right. Pages, the API and commands show its message as it is."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class WrongState(InputError):
    """The request is sound, but comes too early or too late."""


class Unusable(InputError):
    """A victim or an endpoint cannot serve any text, so the whole run stops: going on would falsify its figures."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "victim")
