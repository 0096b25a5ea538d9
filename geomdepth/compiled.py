"""The one set of options with which Numba compiles every kernel."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

from geomdepth import progress

Function = TypeVar("Function", bound=Callable[..., Any])


class _Announcer(event.Listener):
    """Numba sends this event only for code that it does not find in its cache."""

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("geomdepth.") and (announce := progress.on_compile.get()):
            announce()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


@cache
def _digest(folder: Path) -> str:
    sources = b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(sources).hexdigest()[:12]


def _compile(function: Function, **options: Any) -> Function:
    # Numba's cache sees a change to the function's own file, but not to a kernel that it calls.
    # It files code by name, so the name carries a digest of the whole folder.
    function.__qualname__ += "_" + _digest(Path(function.__code__.co_filename).parent)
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
    """A kernel for inner loops, where a call would copy every array of a named tuple."""
    return _compile(function, _nrt=False, forceinline=True)


def array_view(function: Function) -> Function:
    """A helper that returns part of an array, which a kernel of its own may not do."""
    return _compile(function, inline="always")


def allocating_kernel(function: Function) -> Function:
    """Compile a function that makes arrays of its own."""
    return _compile(function)
