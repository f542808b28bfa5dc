"""Who can read what, as CSV: a row for each route, page or request, and a column for each persona."""

import csv
import io

from FeatureCrawl.model.entries import Run
from FeatureCrawl.model.text import visible
from FeatureCrawl.reports.grid import Grid, same_address

_BYTE_ORDER_MARK = "\ufeff"


def csv_text(grid: Grid, run: Run) -> str:
    rows = {(row.kind, row.name): {name: cell.state for name, cell in row.cells.items()} for row in grid.rows}
    by_address = {same_address(name): cells for (_, name), cells in rows.items()}
    for route in (
        countable for countable in run.countables if countable.kind == "routes" and countable.state == "done"
    ):
        if same_address(route.name) not in by_address:
            by_address[same_address(route.name)] = rows["route", route.name] = {}
        cells = by_address[same_address(route.name)]
        had = cells.setdefault(route.persona, "allowed")
        cells[route.persona] = "own only" if had == "refused" else had
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_as_text, ["kind", "name", *grid.personas]))
    for (kind, name), cells in sorted(rows.items()):
        writer.writerow(map(_as_text, [kind, name, *(cells.get(persona, "") for persona in grid.personas)]))
    return _BYTE_ORDER_MARK + visible(text.getvalue())


def _as_text(cell: str) -> str:
    """A spreadsheet takes these beginnings for a formula or a number."""
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@0123456789")) else cell
