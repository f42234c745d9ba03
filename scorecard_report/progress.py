"""Tell whoever is listening how far a long job has come. By default nobody is."""

from collections.abc import Callable
from contextvars import ContextVar

Listener = Callable[[str | None, int], None]
listener: ContextVar[Listener] = ContextVar("listener", default=lambda stage, rows: None)


def stage(name: str) -> None:
    listener.get()(name, 0)


def rows_done(rows: int) -> None:
    listener.get()(None, rows)
