"""``geomdepth median``."""

from __future__ import annotations

from typing import Annotated

import typer

from geomdepth.cli.describe import Describer, depth_json, polytope_json
from geomdepth.cli.inputs import (
    ColumnsOption,
    FileArgument,
    FullOption,
    HullOption,
    is_polytope_file,
    read_body,
    tolerance,
)
from geomdepth.cli.output import (
    Field,
    JsonOption,
    exit_if_wide,
    print_fields,
    print_json,
    showing_progress,
)
from geomdepth.depth.median import tukey_median
from geomdepth.io.tables import read_table


def median(
    file: FileArgument,
    hull: HullOption = False,
    columns: ColumnsOption = None,
    tol: Annotated[str, typer.Option(help="The width of the depth in a polytope.")] = "1e-6",
    full: FullOption = False,
    as_json: JsonOption = False,
) -> None:
    """The Tukey median, its depth, and the region of the deepest points."""
    width, say = tolerance(tol), Describer(full)
    with showing_progress():
        table = None if hull or is_polytope_file(file) else read_table(file, columns)
        found = tukey_median(read_body(file, columns) if table is None else table.rows, width)
    rows = None if table is None else len(table.rows)
    count = None if rows is None else int(found.depth.value * rows)
    if as_json:
        document = {"point": found.point, "rows": rows, "count": count}
        print_json(
            document | {"depth": depth_json(found.depth), "region": polytope_json(found.region)}
        )
    else:
        fields: list[Field] = [("median", say.point(found.point))]
        if table is not None:
            fields = [
                ("columns", ", ".join(table.names)),
                *fields,
                ("count", f"{count:,} of {rows:,}"),
            ]
        meaning = "holds every deepest point" if table is None else "the deepest points"
        fields += [
            ("depth", say.depth(found.depth)),
            ("region", f"dimension {found.region.dim}: {meaning}"),
            ("vertices", say.vertices(found.region)),
        ]
        print_fields(fields)
    exit_if_wide([found.depth], width)
