"""Read a lab's folder as a run would, and say what is wrong with it."""

import importlib
import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ethobook.book.chapters import plan, select
from ethobook.errors import InputError
from ethobook.lab.draft import layout
from ethobook.provenance import Provenance

MAX_NAMED = 5


def load_options(study: str, folder: Path, given: Mapping[str, str]) -> dict[str, Any]:
    """Check parameters given as text, and return those that the study's `load` takes."""
    jobs = plan(select(study), {**given, "data": str(folder.resolve())})
    load = importlib.import_module(f"ethobook.{study}").load
    taken = inspect.signature(load).parameters.keys() - {"data"}
    return {name: values[name] for values in jobs.values() for name in taken & values.keys()}


def check(study: str, folder: Path, given: Mapping[str, str]) -> list[str]:
    """Return lines on what was found and left out, or raise one error that lists every fault."""
    options = load_options(study, folder, given)
    try:
        data = importlib.import_module(f"ethobook.{study}").load(folder.resolve(), **options)
    except InputError as error:
        count = len(str(error).splitlines())
        raise InputError(f"{count} problem{'s' * (count > 1)} to mend:\n{error}") from None
    provenance, counts, cautions = layout(study).contents(data)
    files = f"{len(set(provenance.files))} files"
    return [
        f"{files} were read, but look at this." if cautions else f"No problems in {files}.",
        *(f"Take care: {caution}" for caution in cautions),
        counts,
        *provenance.notes,
        *_left_out(provenance),
    ]


def _left_out(provenance: Provenance) -> list[str]:
    """Give each reason a line, with the first few things that it applies to."""
    alike: dict[str, list[str]] = {}
    for row in provenance.excluded:
        cells = (f"{name} {cell}" for name, cell in row.items() if cell and name != "reason")
        alike.setdefault(row["reason"], []).append(", ".join(cells))
    return [
        f"Left out, {len(items)} ({reason}): {'; '.join(items[:MAX_NAMED])}"
        + ("; …" if len(items) > MAX_NAMED else ".")
        for reason, items in alike.items()
    ]
