"""How long work tells its caller how far it has come."""

from collections.abc import Callable

ReportProgress = Callable[[int, int], None]  # (done, of how many)
