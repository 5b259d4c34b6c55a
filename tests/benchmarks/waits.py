"""Time what a reader waits for, on all cores: `python tests/benchmarks/waits.py`.

The commands run on a copy of the checkout with no caches. The results go to
`data/benchmarks/waits.csv`.
"""

import os
import shutil
import tempfile
from pathlib import Path

import pandas as pd
from ethobook.book.chapters import chapters
from ethobook.resources import DATA
from usage import in_shell

SOURCES = ("helpers", "notebooks", "jupyter_book", "data")

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch)
        for name in SOURCES:
            shutil.copytree(DATA.parent / name, copy / name, ignore=lambda *_: ["__pycache__"])
        os.environ["PYTHONPATH"] = str(copy / "helpers")
        rows = {"`build`, the first time": in_shell("build", "--out", copy / "book")}
        with (copy / "notebooks" / "maze_paths.py").open("a", encoding="utf-8") as source:
            source.write("\n# %% [markdown]\n# One more sentence.\n")
        rows["`build`, after editing a chapter's text"] = in_shell("build", "--out", copy / "book")
        rows |= {f"`{command}`": in_shell(command) for command in ("--help", "list")}
        for name in chapters():
            rows[f"`run {name}`"] = in_shell("run", name, "--out", copy / "results")
    table = pd.DataFrame(rows, ["seconds", "cpu_seconds", "gb"]).T.rename_axis("command")
    print(table.round(2).to_string())
    table.to_csv(DATA / "benchmarks" / "waits.csv", float_format="%.3g")
