"""Time every feature at two sizes: `python tests/benchmarks/features.py [STUDY...]`.

The chapters use every reader, measure, model, null and plot, so they are the list of features. Each
is run on a lab's folder of a usual size and of ten times it: section by section in plain Python,
and whole through the command. The results go to `data/benchmarks/<study>_features.csv`.
"""

import contextlib
import importlib
import io
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import nbformat
import pandas as pd
from ethobook.book import cells, folders
from ethobook.book.chapters import select
from ethobook.book.execute import THREAD_LIMITS
from ethobook.book.page import render_report
from ethobook.resources import DATA
from usage import in_process, in_shell

SEED = 41
SIZES = {  # what may grow, and its usual number
    "vmr": {"plates": 4},
    "maze": {"animals": 12},
    "shoal": {"shoals": 3, "duration": 60},
    "startle": {"animals": 8},
    "calcium": {"rois": 150, "minutes": 20},
}


def sections(chapter, data, results):
    """Run a chapter's code, and time it by section. Cells that draw count as `Figures`."""
    os.environ["ETHOBOOK_OUTPUT"] = str(results / "python")
    names, section, rows = {}, "Imports", []
    with contextlib.redirect_stdout(io.StringIO()):
        for cell in cells.read(chapter, lessons=False).cells:
            section = [section, *cells.headings(cell)][-1]
            if cell.cell_type == "code":
                step = "Figures" if "report.figure(" in cell.source else section
                rows.append((step, *in_process(exec, cell.source, names)))
                names |= {"data": str(data)} if "parameters" in cells.tags(cell) else {}
    run = results / chapter.name
    executed = nbformat.read(run / f"{chapter.name}.ipynb", 4)
    rows.append(("Report", *in_process(render_report, chapter, executed, folders.read_record(run))))
    table = pd.DataFrame(rows, columns=["step", "seconds", "gb"])
    return table.groupby("step", sort=False).agg({"seconds": "sum", "gb": "max"})


def measure(study, folder, sizes):
    write = importlib.import_module(f"ethobook.{study}").write_example
    data, results = write(folder / "data", SEED, **sizes), folder / "results"
    rows = {("", f"check {study}"): in_shell("check", study, data)[1:]}
    for chapter in select(study):
        options = ["--data", data, "--out", results, "-p", "n_jobs", 1]
        rows["", f"run {chapter.name}"] = in_shell("run", chapter.name, *options)[1:]
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
            timed = fresh.submit(sections, chapter, data, results).result()
        rows |= {(chapter.name, step): tuple(row) for step, row in timed.iterrows()}
    return pd.DataFrame(rows, ["seconds", "gb"]).T.rename_axis(["chapter", "step"])


if __name__ == "__main__":
    os.environ |= dict.fromkeys(THREAD_LIMITS, "1") | {"MPLBACKEND": "Agg"}
    for study in sys.argv[1:] or SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            table = measure(study, Path(scratch, "usual"), SIZES[study])
            for grows, usual in SIZES[study].items():
                large = measure(study, Path(scratch, grows), SIZES[study] | {grows: 10 * usual})
                table = table.join(large.add_suffix(f"_{grows}"))
        print(table.round(2).to_string(), flush=True)
        table.to_csv(DATA / "benchmarks" / f"{study}_features.csv", float_format="%.3g")
