"""Record results under `data/`: for the regression tests, the findings pages and calibration."""

import importlib
import json
import shutil
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from ethobook.book import folders
from ethobook.book.chapters import plan, select
from ethobook.book.run import run_chapters
from ethobook.resources import DATA

CALIBRATION_SEEDS = 200


def regression(name: str, out: Path) -> None:
    """Record the named results of a study's or a chapter's default run."""
    selected = select(name)
    for chapter, outcome in zip(selected, run_chapters(plan(selected, {}), out), strict=True):
        path = DATA / "recorded" / f"{chapter.name}.json"
        tolerances = json.loads(path.read_text("utf-8"))["tolerances"] if path.exists() else {}
        results = folders.read_record(outcome.folder)["results"]
        _write(path, {"tolerances": tolerances, "results": results})


def findings(study: str, out: Path) -> None:
    """Make the runs in `data/findings/<study>.toml`, and keep their results and listed files."""
    runs = tomllib.loads((DATA / "findings" / f"{study}.toml").read_text("utf-8"))
    for name, run in runs.items():
        jobs = plan(select(run.get("chapter", study)), run["parameters"])
        outcomes = run_chapters(jobs, out / name)
        target = DATA / "findings" / study / name
        shutil.rmtree(target, ignore_errors=True)
        results = [folders.read_record(outcome.folder)["results"] for outcome in outcomes]
        _write(target / "results.json", {k: v for part in results for k, v in part.items()})
        for kept in run.get("keep", ()):
            shutil.copyfile(out / name / kept, target / Path(kept).name)


def calibration(study: str, out: Path) -> None:
    """Count the rejections of each test in `<study>.calibration`, without and with an effect.

    That module has `rejections(seed, effect)`, which maps each test's description to whether it
    rejected (or its interval missed zero), and `PLANTED`, the effect that tests should detect.
    """
    module = importlib.import_module(f"ethobook.{study}.calibration")
    counts: dict[str, dict[str, int]] = {}
    for column, effect in {"false_positives": 0.0, "detections": module.PLANTED}.items():
        print(f"{study}: {CALIBRATION_SEEDS} seeds with effect {effect}", flush=True)
        runs = Parallel(-1)(delayed(module.rejections)(s, effect) for s in range(CALIBRATION_SEEDS))
        for test in runs[0]:
            counts.setdefault(test, {})[column] = sum(bool(run[test]) for run in runs)
    record = {"seeds": CALIBRATION_SEEDS, "planted": module.PLANTED, "tests": counts}
    _write(DATA / "calibration" / f"{study}.json", record)


def _write(path: Path, content: Mapping[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", "utf-8")
    print(f"Recorded {path}")
