"""The labels +1 and -1 of linear classifiers and votes."""

from __future__ import annotations

from typing import Any

from geomdepth.arithmetic.conversion import as_number, entries
from geomdepth.arithmetic.text import short_text
from geomdepth.errors import InputError


def as_label(value: Any, name: str) -> int:
    """+1 or -1; ``name`` is what an error calls it."""
    number = as_number(value, name)
    if abs(number) != 1:
        raise InputError(f"{name} must be +1 or -1, not {short_text(number)}")
    return number.numerator


def as_labels(values: Any, count: int) -> tuple[int, ...]:
    """One label for each of the ``count`` rows of X."""
    labels = entries(values, "y")
    if len(labels) != count:
        raise InputError(f"X has {count} rows, but y has {len(labels)} labels")
    return tuple(as_label(label, f"y[{i}]") for i, label in enumerate(labels))
