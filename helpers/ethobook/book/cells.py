"""A chapter's cells and what their tags mean.

| tag | cell |
|---|---|
| `parameters` | the settings that a run may override |
| `setup` | imports, folded |
| `fold` | code that shows no method, folded; a cell that only calls `report` needs no tag |
| `lesson` | teaching on a fixed simulation, left out of reports on real data |
| `exercise`, `solution`, `check` | an exercise's question, answer and check; also lessons |
| `quiz`, `answer` | a quiz's questions and their answers, both Markdown; also lessons |
| `appendix` | an exhaustive table, folded |
"""

import ast
import re
from collections.abc import Iterator
from typing import Any

import jupytext
from nbformat import NotebookNode

from ethobook.book.chapters import Chapter

TEACHING = {"lesson", "exercise", "solution", "check", "quiz", "answer"}
ANSWER_MARK = "# Your answer:"


def tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", ()))


def read(chapter: Chapter, lessons: bool = True) -> NotebookNode:
    """Read a chapter's source as a notebook, with stable cell ids."""
    notebook = jupytext.read(chapter.source)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    notebook.cells = [cell for cell in notebook.cells if lessons or not tags(cell) & TEACHING]
    return notebook


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the code cells that come from the source, so not papermill's own."""
    return [
        cell
        for cell in notebook.cells
        if cell.cell_type == "code" and "injected-parameters" not in tags(cell)
    ]


def headings(cell: NotebookNode) -> list[str]:
    """Return the titles of the sections that begin in a cell."""
    return re.findall("^## (.+)", cell.source, re.MULTILINE) if cell.cell_type == "markdown" else []


def recorded(notebook: NotebookNode, key: str) -> Iterator[Any]:
    """Yield what `report` attached to an executed notebook's outputs under `key`."""
    for cell in code_cells(notebook):
        for output in cell.outputs:
            if key in output.get("metadata", {}):
                yield output.metadata[key]


def summary(notebook: NotebookNode) -> dict[str, list[str]]:
    """Gather the sentences that `report` marked for the summary, by part. Lessons add none."""
    analysis = NotebookNode(cells=[cell for cell in notebook.cells if not tags(cell) & TEACHING])
    parts: dict[str, list[str]] = {}
    for part, text in recorded(analysis, "summary"):
        if part and text not in parts.setdefault(part, []):
            parts[part].append(text)
    return parts


def only_reports(source: str) -> bool:
    """Say whether a cell does nothing but call `report`, perhaps under conditions."""

    def reports(node: ast.stmt) -> bool:
        if isinstance(node, ast.If):
            return all(map(reports, [*node.body, *node.orelse]))
        return ast.unparse(node).startswith("report.")

    return all(map(reports, ast.parse(source).body))


def exercises(notebook: NotebookNode) -> Iterator[list[NotebookNode]]:
    """Yield each exercise's three cells: the question, the solution and the check."""
    for position, cell in enumerate(notebook.cells):
        if "exercise" in tags(cell):
            yield notebook.cells[position : position + 3]


def asked(solution: str, check: str) -> list[str]:
    """Return the names that are assigned below `ANSWER_MARK` and that the check uses."""
    used = {node.id for node in ast.walk(ast.parse(check)) if isinstance(node, ast.Name)}
    assigned = (
        node.id
        for node in ast.walk(ast.parse(solution.rpartition(ANSWER_MARK)[2]))
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    )
    return [name for name in dict.fromkeys(assigned) if name in used]


def blank(solution: str, check: str) -> str:
    """Derive an exercise's starter code: what is given, and `...` for each name asked for."""
    given = solution.rpartition(ANSWER_MARK)[0]
    return "\n".join([given + ANSWER_MARK, *(f"{name} = ..." for name in asked(solution, check))])
