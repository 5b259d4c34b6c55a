"""Every chapter, executed once: its results, its exercises and its report."""

import json
import math
import re

import nbformat
import pytest
from ethobook.book import cells, folders
from ethobook.book.chapters import chapters
from ethobook.book.run import run_chapter
from ethobook.resources import DATA

TOLERANCE = 0.02  # absolute below 1 and relative above, unless a recorded file sets its own


def differences(chapter, results):
    """List how a run's results depart from the recorded ones."""
    recorded = json.loads((DATA / "recorded" / f"{chapter.name}.json").read_text("utf-8"))

    def agree(name, old, new):
        if isinstance(old, int | float) and isinstance(new, int | float):
            default = TOLERANCE * max(1, abs(old)) if isinstance(old, float) else 0
            return math.fabs(new - old) <= recorded["tolerances"].get(name, default)
        return old == new

    pairs = {
        name: (recorded["results"].get(name, "absent"), results.get(name, "absent"))
        for name in sorted({*recorded["results"], *results})
    }
    return [
        f"{name}: recorded {old}, now {new}"
        for name, (old, new) in pairs.items()
        if not agree(name, old, new)
    ]


def test_the_regression_check_notices_changed_and_missing_results():
    chapter = chapters()["honest_validation"]
    results = json.loads((DATA / "recorded" / f"{chapter.name}.json").read_text())["results"]
    assert not differences(chapter, results)
    results["accuracy_by_row"] -= 0.1
    del results["detector_auroc"]
    assert len(differences(chapter, results)) == 2


@pytest.mark.parametrize("name", chapters())
def test_chapter(name, tmp_path, stray_outputs):
    chapter = chapters()[name]
    outcome = run_chapter(chapter, cells.read(chapter), {}, tmp_path)
    assert not outcome.error, outcome.error
    assert not differences(chapter, folders.read_record(outcome.folder)["results"])

    executed = nbformat.read(outcome.folder / f"{name}.ipynb", 4)
    assert not stray_outputs(executed)
    checks = [cell for cell in executed.cells if "check" in cells.tags(cell)]
    assert len(checks) >= 3
    assert all("".join(out.text for out in cell.outputs).startswith("Correct.") for cell in checks)

    report = (outcome.folder / "report.html").read_text("utf-8")
    assert "<script" not in report
    assert "[@" not in "".join(str(cell.outputs) for cell in cells.code_cells(executed))
    if chapter.study:
        assert {"data", "finding", "caveat"} <= set(cells.summary(executed))
        assert "ethobook-methods" in executed.cells[-1].outputs[0].data["text/html"]
    assert not re.findall(r'(?:src|href)="(?!data:|https://doi|https://github)', report)
    assert 'alt=""' not in report
    assert len(list((outcome.folder / "figures").glob("*.png"))) == report.count("<img")
