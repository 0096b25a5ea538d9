"""Limits on input size and work, each of which an environment variable can raise."""

from __future__ import annotations

import os
from dataclasses import dataclass

from geomdepth.errors import InputError, LimitError


@dataclass(frozen=True)
class Limit:
    """A ceiling, read from the environment at each use."""

    variable: str
    default: int

    @property
    def value(self) -> int:
        text = os.environ.get(self.variable)
        if text is None:
            return self.default
        try:
            return int(text)
        except ValueError:
            raise InputError(f"{self.variable} must be a whole number, not {text!r}") from None

    @property
    def advice(self) -> str:
        return f"the limit is {self.value:,}; set {self.variable} to raise it"

    def check(self, amount: int, what: str) -> None:
        """Raise ``LimitError`` if ``amount`` is past the limit; ``what`` says what is too big."""
        if amount > self.value:
            raise LimitError(f"{what}: {self.advice}")


DIGITS = Limit("GEOMDEPTH_MAX_DIGITS", 100_000)
DIMENSION = Limit("GEOMDEPTH_MAX_DIMENSION", 1_000)
FACES = Limit("GEOMDEPTH_MAX_FACES", 500_000)
CONES = Limit("GEOMDEPTH_MAX_CONES", 10_000_000)
