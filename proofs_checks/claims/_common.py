"""What several claims share. A name that starts with an underscore is not taken for a claim."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hypothesis import strategies as st

PAPER = 'Gilad-Bachrach, Navot and Tishby, "Bayes and Tukey Meet at the Center Point"'


def simplex_vertices(n: int) -> list[tuple[int, ...]]:
    """The origin and the unit vectors of R^n."""
    return [tuple(int(i == j) for j in range(n)) for i in range(-1, n)]


def paired(
    first: st.SearchStrategy[Any], second: Callable[[Any], st.SearchStrategy[Any]]
) -> st.SearchStrategy[tuple[Any, Any]]:
    """Pairs whose second entry is drawn knowing the first."""

    @st.composite
    def pairs(draw: st.DrawFn) -> tuple[Any, Any]:
        value = draw(first)
        return value, draw(second(value))

    return pairs()
