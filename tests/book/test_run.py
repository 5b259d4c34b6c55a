"""The runner, on a tiny chapter."""

import itertools
import shutil
from pathlib import Path

import pytest
from ethobook.book import cells, folders
from ethobook.book.chapters import Chapter, plan
from ethobook.book.run import run_chapter
from ethobook.cli import main
from ethobook.errors import InputError
from joblib import Parallel, delayed

SOURCE = """\
# %% [markdown]
# # Tiny
#
# Old prose, with $x^2$.

# %% tags=["parameters"]
path: str = ""  # A file with a divisor
scale: float = 1.0  # A factor
names: list[str] = []  # Some names (a | b)

# %%
from pathlib import Path
import pandas as pd
from ethobook.book import report
from ethobook.provenance import Provenance

report.source(Provenance("A <b>file</b>.", [Path(path)]))
report.table(pd.DataFrame({"name": ["<script>"]}), "names")
if scale == 0:
    raise SystemExit(0)
report.say("<i>Done</i>", value=scale / int(Path(path).read_text()))
"""


@pytest.fixture
def chapter(tmp_path):
    (tmp_path / "tiny.py").write_text(SOURCE)
    return Chapter(tmp_path / "tiny.py")


def test_a_run_is_reused_until_something_changes_and_survives_failure(chapter, tmp_path):
    (divisor := tmp_path / "divisor.txt").write_text("4")
    out = tmp_path / "{out}"

    def run(**given):
        return run_chapter(chapter, cells.read(chapter), {"path": str(divisor)} | given, out)

    def results():
        return folders.read_record(out / "tiny")["results"]

    assert run().executed
    assert results() == {"value": 0.25}

    chapter.source.write_text(SOURCE.replace("Old prose", "New prose"))
    assert not run().executed
    report = (out / "tiny" / "report.html").read_text("utf-8")
    assert "New prose" in report
    assert "<math" in report
    assert "&lt;i&gt;Done" in report
    assert not any(markup in report for markup in ("<script>", "<i>", "<b>"))

    divisor.write_text("0")
    error = run().error
    assert "ZeroDivisionError" in error
    assert str(out / "tiny.failed" / "tiny.ipynb") in error
    assert "ZeroDivisionError" in (out / "tiny.failed" / "tiny.ipynb").read_text()
    assert run(scale=0.0).error
    assert results() == {"value": 0.25}

    divisor.write_text("4")
    assert run(scale=2.0).executed
    assert results() == {"value": 0.5}
    assert folders.read_record(out / "tiny.previous")["results"] == {"value": 0.25}
    assert not (out / "tiny.failed").exists()
    chapter.source.write_text(SOURCE.replace("value=scale", "value=3 * scale"))
    assert run(scale=2.0).executed
    assert results() == {"value": 1.5}


def test_publishing_loses_nothing_of_the_users(tmp_path):
    folder = tmp_path / "chapter"

    def publish(**files):
        with folders.staging_for(folder) as staging:
            for name, text in files.items():
                (staging / f"{name}.csv").write_text(text)
            folders.publish(staging, folder, {"format_version": 1})

    publish(stale="1", table="1")
    (folder / "mine.csv").write_text("my notes")
    (folder / "table.csv").write_text("my edit")
    (killed := tmp_path / ".chapter.unfinished" / "run").mkdir(parents=True)
    folder.rename(killed.with_name(folders.REPLACED))  # as if killed in mid-swap
    publish(table="2")
    expected = {"mine.csv": "my notes", "table.edited.csv": "my edit", "table.csv": "2"}
    assert {path.name: path.read_text() for path in folder.glob("*.csv")} == expected
    with pytest.raises(InputError, match="no run wrote it"):
        publish(mine="3")
    assert {path.name: path.read_text() for path in folder.glob("*.csv")} == expected


def test_parameters_are_typed(chapter):
    assert plan([chapter], {"scale": "1e-3", "names": "a, b", "path": "007"}) == {
        chapter: {"scale": 0.001, "names": ["a", "b"], "path": "007"}
    }
    assert plan([chapter], {"names": '["b"]'})[chapter] == {"names": ["b"]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("vmr -p stimulis on", "Did you mean 'stimulus'?"),
        ("vmr -p stimulus -/-", "Unknown stimulus '-/-'"),
        ("vmr -p stimulus dim", "Choose from: off, on"),
        ("vmr -p seed 1.5", "seed must be of type int"),
        ("vmr -p after -3", "0 or more"),
        ("vmr -p repair perhaps", "repair must be of type bool"),
        ("vmr --data nowhere", "is no folder"),
        ("vmx", "Did you mean 'vmr'?"),
        ("honest_validation --data public", "Leave out --data"),
    ],
)
def test_bad_commands_are_refused_before_anything_runs(arguments, message, tmp_path, capsys):
    assert main(["run", *arguments.split(), "--out", str(tmp_path / "out")]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_list_and_example(tmp_path, capsys):
    assert main(["list"]) == main(["list", "vmr_tensors"]) == 0
    listing = capsys.readouterr().out
    assert "wang2025 *" in listing
    assert 'stimulus: str = "off"' in listing
    (tmp_path / "experiment.csv").write_text("mine")
    assert main(["example", "vmr", str(tmp_path)]) == 1
    assert (tmp_path / "experiment.csv").read_text() == "mine"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("stop", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_full_disk_or_an_interruption_at_any_write_leaves_the_last_run(
    stop, tmp_path, monkeypatch
):
    folder = tmp_path / "chapter"

    def publish(text):
        with folders.staging_for(folder) as staging:
            (staging / "table.csv").write_text(text)
            folders.publish(staging, folder, {"format_version": 1})

    publish("good")
    (folder / "mine.txt").write_text("notes")
    before = snapshot(folder)
    steps = [(Path, "write_text", 1), (Path, "write_text", 2), (shutil, "copy2", 1)]
    for owner, name, at in [*steps, (Path, "rename", 1), (Path, "rename", 2)]:
        real, calls = getattr(owner, name), itertools.count(1)

        def failing(*arguments, real=real, calls=calls, at=at, **options):
            if next(calls) == at:
                raise stop
            return real(*arguments, **options)

        with monkeypatch.context() as patch, pytest.raises(type(stop)):
            patch.setattr(owner, name, failing)
            publish("new")
        assert snapshot(folder) == before


def test_two_runs_into_one_folder_take_turns(chapter, tmp_path):
    (divisor := tmp_path / "divisor.txt").write_text("4")
    out = tmp_path / "out"

    def run(scale):
        return run_chapter(
            chapter, cells.read(chapter), {"path": str(divisor), "scale": scale}, out
        )

    assert not any(outcome.error for outcome in Parallel(2)(map(delayed(run), [1.0, 2.0])))
    values = [folders.read_record(out / name)["results"] for name in ("tiny", "tiny.previous")]
    assert sorted(value["value"] for value in values) == [0.25, 0.5]
