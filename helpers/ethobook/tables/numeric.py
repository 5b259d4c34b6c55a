"""Numbers from cells, whichever decimal mark they have."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ethobook.errors import InputError
from ethobook.tables.cells import MISSING, holds_floats, where

THOUSANDS = r"[+-]?[1-9]\d{0,2}(,\d{3})+"  # a comma that need not be a decimal mark


def numbers(table: pd.DataFrame, columns: Iterable[str], *, gaps: bool = False) -> pd.DataFrame:
    """Convert columns to floats, accepting a decimal comma.

    Empty cells and marks such as `NA` or `-` become NaN when `gaps` is true. Anything else that
    is no number, and `1,234` when no other cell settles what its comma means, is an error.
    """
    chosen = table[list(columns)]
    if not holds_floats(chosen).all():
        return _from_text(chosen, gaps)
    if not gaps and chosen.isna().any(axis=None):
        name = chosen.isna().any().idxmax()
        row = chosen[name].isna().idxmax()
        raise InputError(f"{where(table, row)}: {name} has no number. Fill in that cell.")
    return chosen


def _from_text(table: pd.DataFrame, gaps: bool) -> pd.DataFrame:
    converted, coded = {}, {}
    for name in table:
        codes, cells = pd.factorize(table[name].to_numpy(object))
        values = pd.to_numeric(cells, errors="coerce").astype(float)
        converted[name] = values[codes]
        if not all(gaps and cell.casefold() in MISSING for cell in cells[~np.isfinite(values)]):
            coded[name] = codes, cells  # only these columns need a closer look
    texts = {name: pd.Series(uniques, dtype=object) for name, (_, uniques) in coded.items()}
    commas = {name: text[text.str.contains(",", regex=False)] for name, text in texts.items()}
    decimal_comma = any((~text.str.fullmatch(THOUSANDS)).any() for text in commas.values())

    def refuse(name: str, code: int, problem: str) -> InputError:
        row = table.index[np.argmax(coded[name][0] == code)]
        return InputError(f"{where(table, row)}: {name} is {texts[name][code]!r}, {problem}")

    for name in converted if decimal_comma else ():
        cells = table[name].drop_duplicates()
        if len(cells := cells[cells.str.fullmatch(THOUSANDS.replace("(,", r"(\.") + r"(,\d+)?")]):
            raise InputError(
                f"{where(table, cells.index[0])}: {name} is {cells.iloc[0]!r}, but other numbers "
                "have a decimal comma. Use one decimal mark, and none for thousands."
            )
    for name, text in texts.items():
        if len(commas[name]) and not decimal_comma:
            problem = "and the comma may mark decimals or thousands. Write it with no comma."
            raise refuse(name, commas[name].index[0], problem)
        if len(commas[name]) and (dotted := text.str.contains(".", regex=False)).any():
            problem = "but its column has commas too. Use one decimal mark, and none for thousands."
            raise refuse(name, dotted.idxmax(), problem)
        plain = text.str.replace(",", ".", regex=False).str.replace("−", "-", regex=False)
        values = pd.to_numeric(plain, errors="coerce").to_numpy(float)
        bad = ~np.isfinite(values)
        if gaps:
            bad &= ~text.str.casefold().isin(MISSING).to_numpy()
        if bad.any():
            raise refuse(name, int(bad.argmax()), "which is not a number. Correct that cell.")
        converted[name] = values[coded[name][0]]
    return pd.DataFrame(converted, index=table.index)
