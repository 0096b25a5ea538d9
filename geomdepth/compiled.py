"""The one set of options with which Numba compiles every kernel."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def _compile(function: Function, **options: Any) -> Function:
    # No fastmath: the rounding bounds rely on IEEE arithmetic in the order written.
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, njit(cache=True, **options)(function))
    except RuntimeError:  # No folder is writable, so compile again in each process.
        return cast(Function, njit(**options)(function))


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing. Passing arrays then costs no reference counts."""
    return _compile(function, _nrt=False)


def inlined(function: Function) -> Function:
    """Compile a function into each kernel that calls it, so that it may return an array view."""
    return _compile(function, inline="always")


def allocating_kernel(function: Function) -> Function:
    """Compile a function that makes arrays of its own."""
    return _compile(function)
