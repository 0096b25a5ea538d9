"""Polytopes in the ``.ine`` and ``.ext`` files of cddlib and lrslib."""

from __future__ import annotations

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from geomdepth import limits
from geomdepth.arithmetic.conversion import Vector, as_number
from geomdepth.arithmetic.linalg import Rational, integer_direction
from geomdepth.arithmetic.text import full_text, quoted
from geomdepth.errors import GeomDepthWarning, InputError
from geomdepth.io.files import PathLike, read_text, write_text
from geomdepth.polytope import Polytope
from geomdepth.polytope.enumeration import check_engine
from geomdepth.polytope.halfspace import slack_row
from geomdepth.polytope.skeleton import from_points, from_rows, unbounded

SUFFIXES = (".ine", ".ext")

_LINEARITY = ("linearity", "equality", "partial_enum")
_NUMBER_TYPES = ("integer", "rational", "real")
_COUNT = re.compile(r"[0-9]{1,18}")

Line = tuple[int, list[str]]


@dataclass
class Contents:
    """What a file says. ``linear`` maps the index of an equation or line to where it is named."""

    path: str
    has_vertices: bool = False
    nonnegative: bool = False
    width: int = 0
    rows: list[Vector] = field(default_factory=list)
    linear: dict[int, int] = field(default_factory=dict)

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}")


def _meaningful_lines(text: str) -> list[Line]:
    """The words of each line that is not a comment. lrs starts its size line with stars."""
    lines: list[Line] = []
    for number, line in enumerate(text.split("\n"), 1):
        words = line.split()
        is_size = len(words) == 3 and words[2].lower() in _NUMBER_TYPES and words[0][:2] == "**"
        if words and (is_size or words[0][0] not in "*%#"):
            lines.append((number, words))
    return lines


def _find(lines: list[Line], keyword: str) -> int | None:
    """A line that is the keyword alone or, failing that, one that starts with it."""
    found = [i for i, (_, words) in enumerate(lines) if words[0].lower() == keyword]
    return min(found, key=lambda i: len(lines[i][1]) > 1, default=None)


def _read_options(lines: list[Line], contents: Contents, before_begin: bool) -> None:
    for i, (number, words) in enumerate(lines):
        keyword = words[0].lower()
        if before_begin and keyword in ("v-representation", "h-representation"):
            contents.has_vertices = keyword[0] == "v"
        elif before_begin and keyword == "nonnegative" and _stands_alone(words):
            contents.nonnegative = True
        elif keyword in _LINEARITY and (len(words) == 1 or words[1][0] in "+-0123456789"):
            listed = words[1:]
            for _, more in lines[i + 1 :]:  # The list may wrap.
                if not all(map(_COUNT.fullmatch, more)):
                    break
                listed = listed + more
            numbers = [int(word) for word in _before_comment(listed) if _COUNT.fullmatch(word)]
            if len(numbers) != len(_before_comment(listed)) or numbers[:1] != [len(numbers) - 1]:
                raise contents.error(number, f"{keyword} needs a count, then that many row numbers")
            contents.linear |= {row - 1: number for row in numbers[1:]}


def _before_comment(words: list[str]) -> list[str]:
    return words[: next((i for i, word in enumerate(words) if word[0] in "*%#"), len(words))]


def _stands_alone(words: list[str]) -> bool:
    return len(_before_comment(words)) == 1


def _read_size(line: Line, contents: Contents) -> tuple[int | None, list[str]]:
    """The declared number of rows, if there is one, and the words that follow the size."""
    number, words = line
    unknown = set(words[0]) == {"*"}
    if len(words) < 3 or not (unknown or _COUNT.fullmatch(words[0])):
        found = quoted(" ".join(words))
        raise contents.error(number, f"expected 'ROWS COLUMNS TYPE' after 'begin', found {found}")
    if not _COUNT.fullmatch(words[1]) or int(words[1]) < 2:
        raise contents.error(number, f"there must be 2 or more columns, not {quoted(words[1])}")
    if words[2].lower() not in _NUMBER_TYPES:
        cause = f"the number type must be integer, rational or real, not {quoted(words[2])}"
        raise contents.error(number, cause)
    contents.width = int(words[1])
    limits.DIMENSION.check(contents.width - 1, f"{contents.path} has {contents.width:,} columns")
    return None if unknown else int(words[0]), words[3:]


def _read_rows(lines: list[Line], contents: Contents) -> None:
    declared, rest = _read_size(lines[0], contents)
    width, row_start = contents.width, lines[0][0]
    row: list[Fraction] = []
    body = [(number, _before_comment(words)) for number, words in [(row_start, rest), *lines[1:]]]
    for number, words in body:
        if not row:
            row_start = number
        # Rows may wrap or share a line, but one that ends in mid-line after wrapping is ragged.
        if row and len(row) + len(words) > width:
            raise contents.error(row_start, f"the row does not have the {width} numbers declared")
        for word in words:
            row.append(as_number(word, f"{contents.path}, line {number}"))
            if len(row) == width:
                if contents.has_vertices and row[0] < 0:
                    raise contents.error(number, "a vertex starts with 1, and a ray with 0")
                contents.rows.append(tuple(row))
                row = []
    if row:
        raise contents.error(row_start, f"the row does not have the {width} numbers declared")
    found = len(contents.rows)
    if declared is not None and found != declared:
        cause = f"{declared} rows are declared, but there are {found}"
        if found < declared:
            raise contents.error(lines[0][0], cause)
        message = f"{contents.path}: {cause}; only the first {declared} are read"
        warnings.warn(message, GeomDepthWarning, stacklevel=4)
        del contents.rows[declared:]


def parse(text: str, path: str) -> Contents:
    contents, lines = Contents(path), _meaningful_lines(text)
    begin = _find(lines, "begin")
    if begin is None:
        raise InputError(f"{path} has no 'begin' line, so it is not an .ine or .ext file")
    begin_line, words = lines[begin]
    before, after = lines[:begin], lines[begin + 1 :]
    if not _stands_alone(words):
        after.insert(0, (begin_line, words[1:]))
    end = next((i for i, (_, words) in enumerate(after) if words[0].lower() == "end"), None)
    if not end:
        missing = "no 'end' line" if end is None else "no size line"
        raise contents.error(begin_line, f"{missing} follows 'begin'")
    if (again := _find(after, "begin")) is not None and again > end:
        cause = "a second 'begin': keep one polytope in a file"
        raise contents.error(after[again][0], cause)
    _read_options(before, contents, before_begin=True)
    _read_rows(after[:end], contents)
    _read_options(after[end + 1 :], contents, before_begin=False)
    for row, number in contents.linear.items():
        if not 0 <= row < len(contents.rows):
            raise contents.error(number, f"linearity names row {row + 1}, which does not exist")
    return contents


def build(contents: Contents, engine: str) -> Polytope:
    rows, width = list(map(integer_direction, contents.rows)), contents.width
    if not contents.has_vertices:
        if contents.nonnegative:
            rows += [tuple(int(i == j) for j in range(width)) for i in range(1, width)]
        return Polytope(from_rows(rows, [rows[i] for i in contents.linear], width, engine))
    for i, row in enumerate(rows):
        if row[0] == 0 and any(row):
            raise unbounded(row[1:])
        if row[0] != 0 and i in contents.linear:
            cause = f"linearity names row {i + 1}, which is a vertex and not a line"
            raise contents.error(contents.linear[i], cause)
    origin = (1,) + (0,) * (width - 1)  # Rays alone start from it.
    points = [row for row in rows if row[0]] or [origin] * len(rows)
    return Polytope(from_points(points, width, engine))


def read_polytope(path: PathLike, engine: str = "auto") -> Polytope:
    """The polytope in an ``.ine`` or ``.ext`` file. Raises ``UnboundedError`` if it is not one.

    >>> read_polytope("data/birkhoff-4.ine").volume
    Fraction(11, 11340)
    """
    check_engine(engine)
    return build(parse(read_text(path), str(path)), engine)


def _block(rows: Sequence[Sequence[Rational]], width: int) -> list[str]:
    body = [" ".join(map(full_text, row)) for row in rows]
    return ["begin", f"{len(rows)} {width} rational", *body, "end", ""]


def write_polytope(polytope: Polytope, path: PathLike) -> None:
    """Write the facets if ``path`` ends in ``.ine``, or the vertices if it ends in ``.ext``.

    >>> from tempfile import TemporaryDirectory
    >>> segment = Polytope.from_vertices([(0, 1), ("1/3", 2)])
    >>> with TemporaryDirectory() as folder:
    ...     write_polytope(segment, f"{folder}/segment.ine")
    ...     read_polytope(f"{folder}/segment.ine") == segment
    True
    """
    if not isinstance(polytope, Polytope):
        raise InputError(f"expected a Polytope, found a {type(polytope).__name__}")
    suffix, width = Path(path).suffix.lower(), polytope.ambient_dim + 1
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: the name must end in .ine (facets) or .ext (vertices)")
    if width == 1:
        raise InputError("the polytope has no coordinates to write")
    if suffix == ".ext":
        lines = ["V-representation", *_block([(1, *v) for v in polytope.vertices], width)]
    else:
        count = len(polytope.equations)
        linearity = [" ".join(map(str, ["linearity", count, *range(1, count + 1)]))] * bool(count)
        rows = list(map(slack_row, polytope.equations + polytope.facets))
        impossible = [(-1,) + (0,) * (width - 1)] * polytope.is_empty
        lines = ["H-representation", *linearity, *_block(rows + impossible, width)]
    write_text(path, "\n".join(lines))
