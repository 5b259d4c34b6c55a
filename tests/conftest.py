import csv
import html
import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

matplotlib.use("Agg")
settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    """Tests run side by side, so each keeps to one thread."""
    with threadpool_limits(1):
        yield


@pytest.fixture
def real_data():
    """Return a function that gives a path under `ETHOBOOK_DATA`, or skips the test."""

    def find(name):
        if "ETHOBOOK_DATA" not in os.environ:
            pytest.skip("needs real recordings: set ETHOBOOK_DATA")
        path = Path(os.environ["ETHOBOOK_DATA"], name)
        if not path.exists():
            pytest.skip(f"needs {name} under ETHOBOOK_DATA")
        return path

    return find


@pytest.fixture
def stray_outputs():
    """Return a function that lists what no page should show: warnings, errors and bare objects."""
    return lambda notebook: [
        output
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        if output.output_type in ("error", "execute_result") or output.get("name") == "stderr"
    ]


@pytest.fixture
def run(tmp_path, stray_outputs):
    """Return a function that runs a study or chapter as the command does, and gives its results.

    It also fails if a page shows a warning, or the repr of an object.
    """
    import nbformat
    from ethobook.book import cells, folders
    from ethobook.book.chapters import plan, select
    from ethobook.book.run import run_chapter

    def run(name, **parameters):
        results = {}
        given = {key: str(value) for key, value in parameters.items()}
        for chapter, values in plan(select(name), given).items():
            notebook = cells.read(chapter, lessons=values.get("data", "simulated") == "simulated")
            outcome = run_chapter(chapter, notebook, values, tmp_path / "results")
            assert not outcome.error, outcome.error
            assert not stray_outputs(nbformat.read(outcome.folder / f"{chapter.name}.ipynb", 4))
            results |= folders.read_record(outcome.folder)["results"]
        return results

    return run


@pytest.fixture
def names_stay(tmp_path):
    """Return a check that these names are text, and as typed, in all that a chapter wrote.

    Those that are `unshown` appear in its tables, but not in its report.
    """

    def check(chapter, *names, unshown=()):
        folder = tmp_path / "results" / chapter
        report = (folder / "report.html").read_text("utf-8")
        cells = {
            cell
            for path in folder.glob("tables/*.csv")
            for row in csv.reader(path.read_text("utf-8").splitlines())
            for cell in row
        }
        assert not any(cell.startswith("=") for cell in cells)
        assert "$ <b>" not in report
        for name in (*names, *unshown):
            assert "'" * name.startswith("=") + name in cells
            assert name in unshown or html.escape(name) in report
        for figure in folder.glob("figures/*.pdf"):  # maths would bring in the slanted font
            assert b"DejaVuSans-Oblique" not in figure.read_bytes(), figure

    return check
