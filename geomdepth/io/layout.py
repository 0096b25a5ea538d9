"""Which records of a table are titles, the header, row names and data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from geomdepth.arithmetic.text import quoted
from geomdepth.errors import InputError
from geomdepth.io.cells import is_missing, is_number
from geomdepth.io.records import WHITESPACE, Record, split_line

_SAMPLE_ROWS = 200
_UNIT = re.compile(r"[-:]*|[(\[].*[)\]]|%|°.?|[kcmµμn]?(m|g|s|l)[23²³]?(/\w+)?|in|ft|lbs?|h|min")
_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)
_INDEX_NAME = re.compile(r"|Unnamed: 0|\.\.\.1|rownames|row\.names")


@dataclass(frozen=True)
class Layout:
    """The data by columns, as text. ``lines`` holds each row's line in the file."""

    header: Sequence[str] | None
    columns: Sequence[Sequence[str]]
    lines: Sequence[int]
    row_names: Sequence[str] | None


def is_numeric(column: Sequence[str]) -> bool:
    """Whether a column is meant to hold numbers. A typo must not turn it into text."""
    numbers = 0
    for cell in column:
        numbers += is_number(cell)
        if 4 * numbers >= len(column):
            return True
    return numbers > 0 and 4 * numbers >= sum(not is_missing(cell) for cell in column)


def is_count(column: Sequence[str]) -> bool:
    """Whether the cells count up from 0 or from 1."""
    first = int(column[0] == "1")
    return all(cell == str(i) for i, cell in enumerate(column, first))


def _used(cells: Sequence[str]) -> int:
    """How many cells there are without the empty ones at the end."""
    count = len(cells)
    while count and not cells[count - 1]:
        count -= 1
    return count


def _has_number(record: Record) -> bool:
    return any(map(is_number, record.cells))


def _is_title(cells: Sequence[str]) -> bool:
    """Whether the cells begin with a word and hold one number at most."""
    return not (is_number(cells[0]) or is_missing(cells[0])) and sum(map(is_number, cells)) <= 1


def _skipped(records: Sequence[Record], what: str, notices: list[str]) -> None:
    if records:
        more = f" and {len(records) - 1:,} more" if len(records) > 1 else ""
        first = records[0]
        notices.append(f"skipped {what}: line {first.line} ({quoted(first.text.strip())}){more}")


def _is_comment(record: Record) -> bool:
    """``# note`` is a comment. ``#7,1,2`` and ``#N/A,1,2`` are rows, and ``#,x,y`` is a header."""
    text = record.text.lstrip()
    if not text.startswith("#"):
        return False
    if text[1:2] in ("", " ", "#"):
        return True
    return record.cells[0] != "#" and not (is_missing(record.cells[0]) or _has_number(record))


def _shape(records: Sequence[Record]) -> tuple[int, list[int]]:
    """The usual number of cells in a row, and the columns that hold numbers."""
    sample = records[:: len(records) // _SAMPLE_ROWS + 1]
    rows = [record.cells for record in sample if _has_number(record)]
    rows = rows or [record.cells for record in records if _has_number(record)]
    if not rows:
        raise InputError(f"found no numbers; line {records[0].line} is {quoted(records[0].text)}")
    # Lines such as "Year,2024" vote only if the table has nothing better.
    voters = [cells for cells in rows if not _is_title(cells)]
    voters = voters if 4 * len(voters) >= len(rows) else rows
    width = Counter(map(len, voters)).most_common(1)[0][0]
    columns = list(zip(*(cells for cells in rows if len(cells) == width), strict=True))
    numeric = [j for j, column in enumerate(columns) if is_numeric(column)]
    return width, numeric or list(range(width))


def _is_data(record: Record, numeric: Sequence[int]) -> bool:
    """Whether the record is a row of data, perhaps a faulty one."""
    cells = [record.cells[j] for j in numeric if j < len(record.cells)]
    if any(map(is_number, cells)):
        return True
    if len(numeric) == 1 and cells and re.match(r"[+-]?\.?\d", cells[0]):
        return True
    return any(cell.strip("-") for cell in cells) and all(map(is_missing, cells))


def _is_units(record: Record, numeric: Sequence[int]) -> bool:
    cells = [record.cells[j] for j in numeric if j < len(record.cells)]
    return any(cells) and all(map(_UNIT.fullmatch, cells))


def _data_start(records: Sequence[Record], width: int, numeric: Sequence[int]) -> int:
    """The first row of data. Lines such as ``Year,2024`` above the table are not data."""
    start, only_titles = None, True
    for i, record in enumerate(records):
        cells = record.cells
        if _is_data(record, numeric):
            if len(cells) == width and all(is_number(cells[j]) for j in numeric):
                if start is None or (only_titles and len(records[start].cells) != width):
                    return i
                return start
            start = i if start is None else start
            only_titles = (
                only_titles and _is_title(cells) and not _follows_header(records, i, width)
            )
        elif only_titles and len(cells) >= width and all(cells[j] for j in numeric):
            start = None
    return start or 0


def _follows_header(records: Sequence[Record], i: int, width: int) -> bool:
    return i > 0 and _used(records[i - 1].cells) == width and not _has_number(records[i - 1])


def _has_numbered_header(rows: Sequence[Record]) -> bool:
    """pandas names columns 0, 1, ... by default, and leaves the name of its index empty."""
    first = rows[0].cells
    if len(rows) < 2 or len(first) < 2 or first[0] or not all(first[1:]):
        return False
    index = [row.cells[0] for row in rows[1:]]
    return is_count(index) or (first[1] == "0" and is_count(first[1:]) and not is_numeric(index))


def _split_top(
    records: list[Record], width: int, numeric: Sequence[int], names: Collection[str]
) -> tuple[list[Record], list[Record], list[Record]]:
    """The lines down to the header, the lines of units below it, and the rows."""
    start = _data_start(records, width, numeric)
    above, rows = records[:start], records[start:]
    if not any(len(record.cells) >= width - 1 and _used(record.cells) > 1 for record in above):
        is_named = any(cell in names and not is_number(cell) for cell in rows[0].cells)
        if is_named or _has_numbered_header(rows):
            return records[: start + 1], [], rows[1:]
    if len(above) < 2:
        return above, [], rows
    upper, lower = above[-2:]
    could_be_header = len(upper.cells) >= width and all(upper.cells[j] for j in numeric)
    if could_be_header and upper.line + 1 == lower.line:
        if _is_units(lower, numeric):
            return above[:-1], [lower], rows
        # A row with a name and no values, or with a typo for its only number, is still a row.
        is_row = len(numeric) == 1 or not all(j < _used(lower.cells) for j in numeric)
        if is_row and len(lower.cells) >= width:
            return above[:-1], [], [lower, *rows]
    return above, [], rows


def _without_footer(rows: list[Record], width: int, notices: list[str]) -> list[Record]:
    end = len(rows)
    while end > 1 and width > 1 and _is_title(rows[end - 1].cells):
        last = rows[end - 1].cells
        if len(last) == width and _used(last) > 1:
            break
        end -= 1
        if rows[end].line > rows[end - 1].line + 1:
            _skipped(rows[end:], "text below the table", notices)
            rows = rows[:end]
    first_cell = next(cell for cell in rows[-1].cells if cell)
    is_total = len(rows) > 1 and _TOTAL.fullmatch(first_cell)
    if is_total and not any(first_cell in row.cells for row in rows[:-1]):
        _skipped(rows[-1:], "the totals", notices)
        return rows[:-1]
    return rows


def _starts_with_row_names(rows: Sequence[Record]) -> bool:
    """Whether a header that is one name short is that of R's ``write.table``."""
    first = [row.cells[0] for row in rows]
    if len(set(first)) < len(first):
        return False
    return is_count(first) or not is_numeric(first) or all(row.text[0] == '"' for row in rows)


def _header(record: Record, rows: Sequence[Record], width: int, delimiter: str) -> list[str] | None:
    """The names in the line above the rows, or ``None`` if that line is a title."""
    count = _used(record.cells)
    if count == 1 and width == 2 and delimiter == "," and len(record.cells) == 1:
        is_one_number = (is_number(row.text.strip()) for row in rows)
        if all(is_one_number):
            raise InputError(
                f"line {rows[0].line}: {quoted(rows[0].text)} is ambiguous below a single name; "
                "name both columns, or for decimal commas make 'sep=;' the first line"
            )
    if count == width or (count < width <= len(record.cells) and count > 1):
        return record.cells[:width]
    if count == width - 1 and record.line + 1 == rows[0].line and _starts_with_row_names(rows):
        is_title = count == 1 and not record.text.startswith('"') and is_numeric(rows[0].cells[:1])
        if not is_title:
            return ["", *record.cells[:count]]
    if count <= 1 or delimiter == WHITESPACE or record.line + 1 < rows[0].line:
        return None
    raise InputError(
        f"line {rows[0].line} has {width} cells, but the header in line {record.line} has {count}"
    )


def _commented_header(comments: Sequence[Record], first: Record, delimiter: str) -> Record | None:
    """The header that ``numpy.savetxt`` writes as a comment just above the first row."""
    for comment in comments:
        if comment.line + 1 == first.line:
            header = comment._replace(cells=split_line(comment.text.lstrip("# "), delimiter))
            if len(header.cells) == len(first.cells) and not _has_number(header):
                return header
    return None


def _check_widths(rows: Sequence[Record], width: int) -> None:
    for row in rows:
        if len(row.cells) != width and not _used(row.cells) <= width < len(row.cells):
            cells = f"{len(row.cells)} cell{'s' * (len(row.cells) != 1)}"
            raise InputError(
                f"line {row.line} has {cells}, but other rows have {width}: {quoted(row.text)}"
            )


def find_layout(
    records: list[Record], delimiter: str, names: Collection[str], notices: list[str]
) -> Layout:
    """The table in ``records``. ``names`` are header names that the caller asks for.

    Whatever is skipped and could be taken for a row is told in ``notices``.
    """
    comments = [record for record in records if "#" in record.text and _is_comment(record)]
    comment_lines = {comment.line for comment in comments}
    empty = [record for record in records if not any(record.cells)]
    records = [r for r in records if any(r.cells) and r.line not in comment_lines]
    if not records:
        raise InputError("the file holds no rows")
    width, numeric = _shape(records)
    above, units, rows = _split_top(records, width, numeric, names)
    if not rows:
        raise InputError("there are no rows below the header")
    rows = _without_footer(rows, width, notices)
    width = min(width, max(_used(record.cells) for record in above[-1:] + rows))
    _check_widths(rows, width)

    header = _header(above[-1], rows, width, delimiter) if above else None
    if header is not None:
        above.pop()
    elif commented := _commented_header(comments, rows[0], delimiter):
        header = commented.cells[:width]
        comments = [comment for comment in comments if comment.line != commented.line]
    _skipped(above, "text above the table", notices)
    _skipped([line for line in units if line.text.strip("-:|, ;\t")], "the units", notices)
    _skipped([c for c in comments if c.line > rows[0].line or _has_number(c)], "a comment", notices)
    _skipped([r for r in empty if rows[0].line < r.line < rows[-1].line], "an empty row", notices)

    columns = list(zip(*(row.cells[:width] for row in rows), strict=True))
    lines = [row.line for row in rows]
    if not any(columns[0]) and not (header and header[0]):  # A margin, as in a Markdown table.
        header, columns = header and header[1:], columns[1:]
    if header and len(header) > 1 and _INDEX_NAME.fullmatch(header[0]):
        return Layout(header[1:], columns[1:], lines, columns[0])
    return Layout(header, columns, lines, None)
