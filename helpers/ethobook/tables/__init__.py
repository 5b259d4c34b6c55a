"""The one reader and writer of tables, as people and spreadsheets save them.

Cells are read as text, so that `007` and `NA` stay as typed; `numbers` converts the columns that
need it. Columns named as `numeric` beforehand skip the text stage, unless a cell needs a closer
look. A table's index is the row number that a spreadsheet shows, for use in messages.
"""

from ethobook.tables.cells import (
    HEADER_ROWS,
    MISSING,
    as_cell,
    column_name,
    filled,
    holds_floats,
    is_number,
    name_key,
    natural_order,
    where,
    whole_numbers,
)
from ethobook.tables.grids import (
    MAX_BYTES,
    Grid,
    open_grid,
    open_grids,
    read_grid,
    require_file,
    worksheets,
)
from ethobook.tables.numeric import numbers
from ethobook.tables.reading import TOTALS, below, read_table, refuse_lone_dashes
from ethobook.tables.writing import write_table

__all__ = [
    "HEADER_ROWS",
    "MAX_BYTES",
    "MISSING",
    "TOTALS",
    "Grid",
    "as_cell",
    "below",
    "column_name",
    "filled",
    "holds_floats",
    "is_number",
    "name_key",
    "natural_order",
    "numbers",
    "open_grid",
    "open_grids",
    "read_grid",
    "read_table",
    "refuse_lone_dashes",
    "require_file",
    "where",
    "whole_numbers",
    "worksheets",
    "write_table",
]
