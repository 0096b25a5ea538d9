"""How long computations tell a listener, such as the command line, where they are."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int, int | None], None]

_listener: ContextVar[Listener | None] = ContextVar("geomdepth_progress", default=None)
# Called, if it is set, each time that a kernel is not in the cache and must be compiled.
on_compile: ContextVar[Callable[[], None] | None] = ContextVar("geomdepth_compile", default=None)


def report(task: str, done: int, total: int | None = None) -> None:
    """Say that ``done`` steps of ``task`` are finished, out of ``total`` if that is known."""
    listener = _listener.get()
    if listener is not None:
        listener(task, done, total)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send this thread's reports to ``listener``, or nowhere if it is ``None``."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
