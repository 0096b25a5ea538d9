"""The text of a table, split into cells by whichever delimiter it uses."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from geomdepth.errors import InputError
from geomdepth.io.cells import is_number

WHITESPACE = " "

_SAMPLE_LINES = 200
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)
_WORD = re.compile(r'"((?:[^"\\]|\\.|"")*)"(?![^ \t])|([^ \t]+)')
_DIGIT = re.compile(r"\d")


class Record(NamedTuple):
    """One row of the file. ``line`` counts from 1, and ``text`` is that line as it was typed."""

    line: int
    cells: list[str]
    text: str


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of a single line."""
    if delimiter == WHITESPACE:
        return [inside.strip() or bare for inside, bare in _WORD.findall(line)]
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def _digits_in_numbers(rows: list[list[str]]) -> int:
    cells = (cell for row in rows if len(row) > 1 for cell in row)
    return sum(len(_DIGIT.findall(cell)) for cell in cells if is_number(cell))


def _is_run_of_numbers(cell: str) -> bool:
    words = cell.split()
    return len(words) > 1 and all(map(is_number, words)) and not is_number(cell)


def _guess_delimiter(lines: list[str]) -> str:
    """The delimiter that leaves the most digits in cells that are numbers."""
    wanted = (line for line in lines if _DIGIT.search(line) and not line.startswith("# "))
    sample = list(islice(wanted, _SAMPLE_LINES))
    splits = {mark: [split_line(line, mark) for line in sample] for mark in "\t;|,"}
    scores = {
        mark: (_digits_in_numbers(rows), sum(len(row) > 1 for row in rows))
        for mark, rows in splits.items()
    }
    best = max(scores, key=scores.__getitem__)
    digits, lines_split = scores[best]
    rows, words = splits[best], [split_line(line, WHITESPACE) for line in sample]
    if lines_split == 0 or (2 * lines_split <= len(sample) and not is_number(rows[-1][-1])):
        return WHITESPACE if _digits_in_numbers(words) >= digits else best
    # Text holds spaces too ("run 7"), so they delimit only where they stand between numbers.
    runs = sum(any(map(_is_run_of_numbers, row)) for row in rows)
    if 2 * runs >= len(rows) and _digits_in_numbers(words) > digits:
        return WHITESPACE
    if 2 * lines_split < len(sample) and len(rows[-1]) == 1 and best != ",":
        return WHITESPACE
    aligned_by_tabs = len(set(map(len, rows))) > 1 and len(set(map(len, words))) == 1
    if best == "\t" and aligned_by_tabs and _digits_in_numbers(words) == digits:
        return WHITESPACE
    return best


def _delimited(lines: list[str], delimiter: str) -> Iterator[Record]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    start = 0
    try:
        for cells in reader:
            if cells and any("\n" in cell for cell in cells):
                # A stray quote would swallow the rows below it, so a long cell must be well formed.
                span = lines[start : reader.line_num]
                list(csv.reader(span, delimiter=delimiter, skipinitialspace=True, strict=True))
            yield Record(start + 1, [cell.strip() for cell in cells], lines[start])
            start = reader.line_num
    except csv.Error:
        raise InputError(
            f"line {start + 1}: a quote is not closed, or a cell is over "
            f"{csv.field_size_limit():,} characters long"
        ) from None


def split_records(text: str) -> tuple[list[Record], str]:
    """Every record that is not a blank line or a code fence, and the delimiter."""
    lines = ["" if line.startswith("```") else line for line in text.rstrip("\x1a").split("\n")]
    if declared := _DECLARATION.fullmatch(lines[0]):
        lines[0], delimiter = "", declared[1]
        if delimiter == '"':
            raise InputError("line 1: a quote cannot be the delimiter")
    else:
        delimiter = _guess_delimiter(lines)
    if delimiter == WHITESPACE:
        records = (Record(i, split_line(line, delimiter), line) for i, line in enumerate(lines, 1))
        return [record for record in records if record.text.strip()], delimiter
    kept = (record for record in _delimited(lines, delimiter) if record.text.strip(" "))
    return list(kept), delimiter
