"""Write tables that stay text in a spreadsheet."""

import re
from pathlib import Path

import pandas as pd


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write a CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def as_text(cell: object) -> object:
        # Numbers, and genotypes made of signs alone such as +/-, compute nothing.
        formula = isinstance(cell, str) and re.match(r"(?![+-]?[\d.]+$|[+/-]+$)\s*[=+\-@]", cell)
        return f"'{cell}" if formula else cell

    def heading(name: object) -> object:
        is_class = isinstance(name, str) and name.startswith("p_")  # must still match its label
        return f"p_{as_text(str(name)[2:])}" if is_class else as_text(name)

    safe = table.rename(columns=heading)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].map(as_text)
    safe.to_csv(path, index=False)
