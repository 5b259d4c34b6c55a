"""Execute every chapter and render the book with Jupyter Book."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import nbformat
from filelock import FileLock
from nbformat import NotebookNode

from ethobook.book import cells, folders
from ethobook.book.chapters import Chapter, chapters, plan
from ethobook.book.manual import fill_pages
from ethobook.book.run import run_chapters
from ethobook.errors import InputError
from ethobook.resources import BOOK, DATA

FOLDS = {  # our tag -> MyST-NB's tag, and what its button shows
    "fold": ("hide-input", "the code"),
    "parameters": ("hide-input", "the parameters"),
    "setup": ("hide-input", "the imports"),
    "solution": ("hide-cell", "the solution"),
    "appendix": ("hide-cell", "the table"),
}


def build(out: Path, data: str = "simulated") -> Path:
    """Build the book under `out`, and return its front page."""
    jobs: dict[Chapter, dict[str, Any]] = {}
    for chapter in chapters().values():
        jobs |= plan([chapter], {"data": data} if chapter.study else {})
    run_chapters(jobs, out, lessons=True)

    print("Rendering the book", flush=True)
    source = out / "_build" / "source"
    with FileLock(out / ".book.lock"):
        shutil.rmtree(source, ignore_errors=True)
        _copy(BOOK, source)
        _copy(DATA / "findings", source / "findings")
        fill_pages(source)
        (source / "notebooks").mkdir()
        for chapter in jobs:
            page = _as_page(chapter, out / chapter.name)
            nbformat.write(page, source / "notebooks" / f"{chapter.name}.ipynb")
        command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
        command += ["--all", "-W", "-n", "--keep-going", "-q"]
        command += [str(source), "--path-output", str(out)]
        rendering = subprocess.run(
            command, capture_output=True, encoding="utf-8", env=os.environ | {"PYTHONUTF8": "1"}
        )
    if rendering.returncode:
        raise InputError(f"The book did not render:\n{rendering.stdout}{rendering.stderr}")
    return (out / "_build" / "html" / "index.html").resolve()


def _copy(folder: Path, target: Path) -> None:
    """Copy contents alone, since an installed package may be read-only."""
    for path in folder.rglob("*"):
        if path.is_file():
            copy = target / path.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


def _as_page(chapter: Chapter, folder: Path) -> NotebookNode:
    """Turn an executed chapter into a page: its data named on top, folds, starters, alt text."""
    notebook = nbformat.read(folder / f"{chapter.name}.ipynb", 4)
    notebook.cells = [c for c in notebook.cells if "injected-parameters" not in cells.tags(c)]
    title, _, rest = notebook.cells[0].source.partition("\n")
    data = folders.read_record(folder)["data"]["source"]
    note = f"```{{admonition}} Data on this page\n{data}\n```"
    notebook.cells[0].source = f"{title}\n\n{note}\n{rest}"

    page = []
    for cell, following in zip(notebook.cells, [*notebook.cells[1:], None], strict=True):
        tags = cells.tags(cell)
        options: dict[str, Any] = {}
        if "solution" in tags and following:
            starter = cells.blank(cell.source, following.source)
            page.append(nbformat.v4.new_markdown_cell(f"```python\n{starter}\n```"))
        if "answer" in tags:
            cell.source = f"````{{admonition}} Answers\n:class: dropdown\n\n{cell.source}\n````"
        if "check" in tags:
            cell.outputs = []
        if cell.cell_type == "code":
            if not tags & FOLDS.keys() and cells.only_reports(cell.source):
                tags.add("fold")
            for tag, what in (FOLDS[tag] for tag in tags & FOLDS.keys()):
                cell.metadata.tags = [*tags, tag]
                options |= {"code_prompt_show": f"Show {what}", "code_prompt_hide": f"Hide {what}"}
            for output in cell.outputs:
                if image := output.get("metadata", {}).pop("image/png", None):
                    width = f"{round(image['width'] * 1.08)}px"  # a full figure fills the column
                    options["image"] = {"alt": image["alt"], "align": "center", "width": width}
            cell.metadata["mystnb"] = options
        page.append(cell)
    notebook.cells = page
    return notebook
