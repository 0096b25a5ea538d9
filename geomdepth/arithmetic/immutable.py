"""A base for values that cache what they derive but never change."""

from __future__ import annotations

from typing import Any


class Immutable:
    """Refuses assignment. ``__init__`` uses ``_store``; ``cached_property`` still works."""

    def _store(self, **fields: Any) -> None:
        self.__dict__.update(fields)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable")
