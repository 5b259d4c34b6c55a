import os

import numpy as np
import pytest
from distributed import LocalCluster
from ethobook import calcium, parallel, validation, vmr
from ethobook.calcium import assemblies
from ethobook.errors import InputError
from ethobook.vmr import search, selectors
from joblib import cpu_count
from sklearn.model_selection import KFold
from threadpoolctl import threadpool_info, threadpool_limits


@pytest.fixture
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        parallel.connect(cluster.scheduler_address)
        yield cluster
        parallel.connect("")


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(cluster, tmp_path):
    rows, here = list(np.arange(12_000.0).reshape(12, -1)), os.getpid()

    def total(row):
        if row[0] == 5000 and not (tmp_path / "killed").exists() and os.getpid() != here:
            (tmp_path / "killed").touch()
            os._exit(1)
        return sum(parallel.each(float, row)), os.getpid()

    sums, processes = zip(*parallel.each(total, rows), strict=True)
    assert list(sums) == [row.sum() for row in rows]
    assert (tmp_path / "killed").exists()
    assert here not in processes
    with pytest.raises(ZeroDivisionError):
        parallel.each(lambda n: 1 / n, [2, 1, 0])


def test_searchlights_grids_and_permutations_are_the_same_on_a_cluster(cluster):
    rng = np.random.default_rng(0)
    X, y, spots = rng.normal(size=(40, 30)), np.arange(40) % 2, rng.integers(30, size=(600, 5))
    quarters = list(KFold(4).split(X))
    fish = vmr.simulate(plates=2, after=10)
    wild = (fish["group"].values == "WT").astype(int)
    folds = validation.unit_folds(fish["plate"].values, wild, n_folds=2)
    recipes = search.candidates([("TotalDistance", "full")], "quick")[:3]

    def scores():
        selector = selectors.paper_selector("off", "quick")
        grid = search.cross_validate(fish, wild, folds, recipes, selector=selector)
        return grid["auroc"]

    steps = [
        scores,
        lambda: calcium.searchlight(X, y, spots, quarters),
        lambda: validation.ridge_permutation_test(X, y, quarters, validation.permutations(y)).null,
        lambda: [assemblies.spectrum(X).shifted],
    ]
    on_cluster = []
    for step in steps:
        before = cluster.scheduler.n_tasks
        on_cluster.append(list(step()))
        assert cluster.scheduler.n_tasks > before
    parallel.connect("")
    assert on_cluster == [list(step()) for step in steps]


def test_an_address_that_is_no_address_is_refused():
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        parallel.connect("nonsense://")


@pytest.mark.parametrize(("n_jobs", "threads"), [(1, False), (2, False), (2, True)])
def test_only_the_outermost_step_reports_progress(n_jobs, threads, tmp_path, monkeypatch):
    monkeypatch.setenv("ETHOBOOK_PROGRESS", str(tmp_path / "progress"))
    monkeypatch.setattr(parallel, "QUIET", -1)

    def outer(n):
        return sum(parallel.each(abs, range(-n, 0), what="Inner"))

    assert parallel.each(outer, [1, 2, 3], n_jobs, "Outer", threads) == [1, 3, 6]
    assert (tmp_path / "progress").read_text() == "Outer, 3 of 3\n"


@pytest.mark.parametrize("threads", [False, True])
def test_workers_do_not_start_more_threads_than_there_are_cores(threads):
    def blas_threads(_):
        np.ones((2, 2)) @ np.ones(2)
        return max(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")

    with threadpool_limits(cpu_count()):
        assert parallel.each(blas_threads, range(2), cpu_count(), threads=threads) == [1, 1]
