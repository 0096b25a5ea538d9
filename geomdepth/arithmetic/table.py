"""Rows of exact numbers, kept as floats wherever the decimal reading gives them back."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from geomdepth.arithmetic.conversion import (
    Rows,
    Vector,
    as_number,
    as_rows,
    check_dimension,
    frame_columns,
    row_width,
)
from geomdepth.errors import InputError

_BLOCK = 1 << 16


def _as_doubles(array: np.ndarray) -> np.ndarray | None:
    """A copy in float64 that prints as the same decimals, if the type allows one."""
    if array.dtype == np.float64:
        return np.array(array, order="C", subok=False)
    if array.dtype.kind in "biu":
        doubles = np.array(array, np.float64, order="C")
        return doubles if np.abs(doubles).max(initial=0) < 2**53 else None
    if array.dtype in (np.float16, np.float32):
        flat, doubles = np.asarray(array).ravel(), np.empty(array.size)
        # Before NumPy 2.3, -1e15 is written out in full, which takes 19 characters.
        with np.printoptions(legacy=False):
            for start in range(0, len(flat), _BLOCK):
                doubles[start : start + _BLOCK] = flat[start : start + _BLOCK].astype("S24")
        return doubles.reshape(array.shape)
    return None


def _machine_numbers(values: Any) -> np.ndarray | None:
    """``values`` as a float64 array, without looking at each entry; ``None`` if that is unsafe."""
    if isinstance(values, np.ndarray):
        return None if np.ma.is_masked(values) else _as_doubles(values)
    if columns := frame_columns(values):
        doubles = [_as_doubles(column) for column in columns]
        ready = [column for column in doubles if column is not None]
        return np.column_stack(ready) if len(ready) == len(columns) else None
    return None


def _printing_as(value: Fraction) -> float | None:
    """The float whose decimal reading is ``value``, if there is one."""
    if value.denominator == 1 and abs(value.numerator) < 2**53:
        return float(value.numerator)
    try:
        nearest = float(value)
    except OverflowError:
        return None
    return nearest if as_number(nearest, "value") == value else None


class Table:
    """``floats`` holds the rows if each entry is the decimal reading of a float; else ``None``."""

    floats: np.ndarray | None

    def __init__(self, values: Any, name: str, dim: int | None = None) -> None:
        array = _machine_numbers(values)
        if array is not None and array.ndim == 1 and dim in (None, 1):
            array = array[:, None]
        if array is None or array.ndim != 2 or array.size == 0:
            self.rows = as_rows(values, name, dim)
            self.count, self.dim = len(self.rows), dim or row_width(values, self.rows) or 0
            self.floats = self._floats_of_rows()
            return
        self.floats, (self.count, self.dim) = array, array.shape
        check_dimension(self.dim, name)
        if dim not in (None, self.dim):
            raise InputError(f"{name} have {self.dim} coordinates, but the dimension is {dim}")
        if not np.isfinite(array).all():
            i, j = np.argwhere(~np.isfinite(array))[0]
            as_number(array[i, j], f"{name}[{i}][{j}]")

    def _floats_of_rows(self) -> np.ndarray | None:
        known: dict[tuple[int, int], float | None] = {}
        floats = []
        for row in self.rows:
            for value in row:
                key = value.as_integer_ratio()
                if key not in known:
                    known[key] = _printing_as(value)
                if known[key] is None:
                    return None
                floats.append(known[key])
        return np.array(floats, np.float64).reshape(self.count, self.dim)

    def row(self, index: int) -> Vector:
        if self.floats is None or "rows" in self.__dict__:
            return self.rows[index]
        return tuple([as_number(entry, "entry") for entry in self.floats[index].tolist()])

    @cached_property
    def rows(self) -> Rows:
        return tuple([self.row(index) for index in range(self.count)])
