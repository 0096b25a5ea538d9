"""The least weights of many queries in one sample."""

from __future__ import annotations

import itertools

import numpy as np

from geomdepth import progress
from geomdepth.arithmetic.table import Table
from geomdepth.depth.sample.frame import Frame
from geomdepth.depth.sample.problem import MOST_DIMENSIONS, ROUNDED
from geomdepth.depth.sample.solver import is_small
from geomdepth.depth.sample.threads import is_quick, run_on_threads

TASK = "ranking points"
_CHUNKS_PER_THREAD = 64
_COMPILED_FROM = 64


def _on_line(frame: Frame, queries: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    order = np.argsort(frame.points[:, 0])
    values, below = frame.points[order, 0], np.r_[0, np.cumsum(frame.weights.exact[order])]
    # A rounded query is placed only if no point is within its error.
    slack = np.where(kinds == ROUNDED, 2.0**-48 * np.abs(queries) + 1e-149, 0)
    first = np.searchsorted(values, queries - slack, "left")
    last = np.searchsorted(values, queries + slack, "right")
    weights = np.minimum(below[last], frame.weights.total - below[first])
    return np.where((kinds == ROUNDED) & (first < last), -1, weights)


def filtered_weights(frame: Frame, table: Table, threads: int) -> np.ndarray:
    """The least weight at each query that floats alone can settle, and -1 at the others."""
    weights = np.full(table.count, -1, np.int64)
    if not 0 < frame.dim <= MOST_DIMENSIONS or frame.weights.margin:
        return weights
    queries, kinds = frame.locate(table)
    if frame.dim == 1:
        return _on_line(frame, queries[:, 0], kinds[:, 0])
    if frame.count < _COMPILED_FROM and is_small(frame.count, frame.dim, table.count):
        return weights

    from geomdepth.depth.sample.kernels import Searcher

    stop, quick = np.zeros(1, np.int64), is_quick(frame.count, frame.dim, table.count)
    size = table.count if quick else 1 + table.count // (threads * _CHUNKS_PER_THREAD)
    starts, finished = itertools.count(0, size), []

    def work() -> None:
        searcher = Searcher(frame.points, frame.weights.floats, 0, stop)
        while (start := next(starts)) < table.count and not stop[0]:
            chunk = slice(start, start + size)
            weights[chunk] = searcher.run(queries[chunk], kinds[chunk], frame.weights.total + 1)
            finished.append(len(queries[chunk]))

    if quick:
        work()
    else:
        count = min(threads, table.count)
        run_on_threads(work, count, stop, lambda: progress.report(TASK, sum(finished), table.count))
    return weights
