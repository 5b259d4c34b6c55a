"""The searchlight and its null, against scikit-learn and plain refits."""

import tracemalloc

import numpy as np
import pytest
import xarray as xr
from ethobook import calcium, validation
from ethobook.calcium import smo, spots
from ethobook.errors import InputError
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def problem(n=200, seed=0, sparse=False):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.4
    X = rng.normal(size=(n, 40)) + 0.5 * np.outer(y, np.arange(40) < 8)
    X = np.where(X > 1, X, 0) * 2 if sparse else X
    neighbours = np.array([rng.choice(40, 31, replace=False) for _ in range(4)])
    return X, y, neighbours, validation.block_folds(np.arange(n), 5, gap=3)


def plain(model, X, y, neighbours, cv):
    return [cross_val_score(model, X[:, s], y, cv=cv, scoring="roc_auc").mean() for s in neighbours]


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("degree", [1, 2, 3])
def test_the_fast_svm_scores_as_libsvm_does(degree, sparse):
    arguments = problem(sparse=sparse)
    svm = SVC(kernel="poly", degree=degree, gamma=1 / 31, coef0=1, C=1)
    scores = calcium.searchlight(*arguments, degree=degree)
    np.testing.assert_allclose(scores, plain(svm, *arguments), atol=0.002)


@given(st.integers(0, 10_000), st.integers(4, 70))
def test_the_solver_reaches_libsvms_optimum(seed, n):
    rng = np.random.default_rng(seed)
    x, sign = rng.normal(size=(n, 3)).round(), np.r_[1, -1, rng.choice([1, -1], n - 2)]
    kernel = (x @ x.T / 3 + 1) ** 2  # rounding gives duplicate rows, some with opposite labels
    weights, converged = smo.solve(*(a.astype(np.float32) for a in (kernel, sign, np.ones(n))))
    svm, theirs = SVC(kernel="precomputed").fit(kernel, sign), np.zeros(n)
    theirs[svm.support_] = svm.dual_coef_[0]
    ours, best = (w @ sign - w @ kernel @ w / 2 for w in (weights, theirs))
    assert converged
    assert ours == pytest.approx(best, abs=0.01)
    assert weights.sum() == pytest.approx(0, abs=1e-5)
    assert np.all((weights * sign > -1e-6) & (weights * sign < 1 + 1e-6))


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_the_solver_converges_on_epochs_that_differ_by_rounding_error(degree):
    for seed in range(100):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(12, 5))[rng.integers(12, size=60)] + rng.normal(0, 1e-4, (60, 5))
        kernel, sign = (x @ x.T / 5 + 1) ** degree, np.resize([1, -1], 60)
        weights, converged = smo.solve(*(a.astype(np.float32) for a in (kernel, sign, np.ones(60))))
        assert converged
        svm, theirs = SVC(kernel="precomputed").fit(kernel, sign), np.zeros(60)
        theirs[svm.support_] = svm.dual_coef_[0]
        ours, best = (w @ sign - w @ kernel @ w / 2 for w in (weights, theirs))
        assert ours == pytest.approx(best, abs=0.02)


def test_scaling_is_fitted_on_training_rows():
    X, y, neighbours, folds = problem()
    X = X * np.arange(1, 41) + 100
    X[:40] += 30  # a drift that global scaling would see
    model = make_pipeline(StandardScaler(), spots.paper_svm())
    scores = calcium.searchlight(X, y, neighbours, folds, standardise=True)
    np.testing.assert_allclose(scores, plain(model, X, y, neighbours, folds), atol=0.002)


def test_any_estimator_splitter_and_labels():
    X, y, neighbours, _ = problem()
    labels, cv = np.where(y, "go", "stay"), StratifiedKFold(3)
    scores = calcium.searchlight(X, labels, neighbours, cv.split(X, y), estimator=GaussianNB())
    np.testing.assert_allclose(scores, plain(GaussianNB(), X, y, neighbours, cv))


def test_jobs_do_not_change_the_map(monkeypatch):
    arguments = problem()
    expected = calcium.searchlight(*arguments)
    monkeypatch.setattr(spots, "CHUNK", 1)
    np.testing.assert_array_equal(calcium.searchlight(*arguments, n_jobs=2), expected)


def test_a_fold_of_one_class_is_left_out():
    X, y, neighbours, folds = problem()
    y[:40] = False
    assert np.isnan(spots.fold_scores(X, y, neighbours, folds)[:, 0]).all()
    np.testing.assert_allclose(
        calcium.searchlight(X, y, neighbours, folds),
        calcium.searchlight(X, y, neighbours, folds[1:]),
    )


def test_silent_rois_score_chance_exactly():
    X, y, neighbours, folds = problem()
    assert (calcium.searchlight(0 * X, y, neighbours, folds, standardise=True) == 0.5).all()
    test = calcium.corrected_searchlight(0 * X, y, neighbours, folds)
    assert (test.scores == 0.5).all()
    assert (test.p == 1).all()


def test_the_closed_form_equals_refitting_for_every_rotation():
    X, y, neighbours, folds = problem(80)
    labels = np.vstack([y, validation.rotations(y, 3)])
    x = X[:, neighbours[0]]
    kernel = (x @ x.T / 31 + 1) ** 2

    def refit(target, train, test):
        system = np.pad(
            kernel[np.ix_(train, train)] + 3 * np.eye(len(train)), (0, 1), constant_values=1
        )
        system[-1, -1] = 0
        weights = np.linalg.solve(system, np.r_[2.0 * target[train] - 1, 0])[:-1]
        return roc_auc_score(target[test], kernel[np.ix_(test, train)] @ weights)

    expected = [np.mean([refit(target, *fold) for fold in folds]) for target in labels]
    np.testing.assert_allclose(
        spots.least_squares_scores(X, labels, neighbours, folds)[:, 0], expected
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({0: np.full((200, 40), np.nan)}, "missing"),
        ({0: np.zeros((9000, 40)), 1: np.arange(9000) % 2}, "up to 8000"),
        ({1: np.zeros(200)}, "two classes"),
        ({1: np.zeros(3)}, "one label each"),
        ({2: [[0, 40]]}, "from 0 to 39"),
        ({2: [[0, -1]]}, "from 0 to 39"),
        ({3: [(np.arange(100), np.arange(90, 200))]}, "twice"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        calcium.searchlight(*(dict(enumerate(problem())) | change).values())


def test_neighbours_by_place_and_by_correlation():
    rng = np.random.default_rng(0)
    activity = rng.normal(size=(500, 2))[:, [0, 1, 0, 1, 0, 1]] + 0.3 * rng.normal(size=(500, 6))
    brain = xr.Dataset({"activity": (("time", "roi"), activity)})
    assert [sorted(spot) for spot in calcium.nearest(brain, 3)] == [[0, 2, 4], [1, 3, 5]] * 3
    brain["position"] = ("roi", "space"), np.c_[[0, 0, 5, 7, 20, 21], np.zeros(6)]
    assert calcium.nearest(brain, 2).tolist() == [[0, 1], [1, 0], [2, 3], [3, 2], [4, 5], [5, 4]]
    assert calcium.nearest(brain, 31).shape == (6, 6)


def test_memory_does_not_grow_with_the_number_of_spots():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 50_000)), np.arange(60) % 2
    brain = xr.Dataset({"position": (("roi", "space"), rng.random((50_000, 3)))})
    neighbours, folds = calcium.nearest(brain), validation.block_folds(np.arange(60), 2)

    def peak(n_spots):
        tracemalloc.start()
        calcium.searchlight(X, y, neighbours[:n_spots], folds)
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    calcium.searchlight(X, y, neighbours[:1], folds)  # compile
    assert peak(2560) < peak(512) + 1e6  # all their values at once would take 30 MB more


@given(st.lists(st.floats(0, 1000), min_size=6, max_size=40), st.integers(2, 6), st.floats(0, 50))
def test_blocks_are_unbroken_and_purged(times, n_folds, gap):
    times = np.array(times)
    folds = validation.block_folds(times, n_folds, gap)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(times)))
    for train, test in folds:
        low, high = times[test].min(), times[test].max()
        others = np.setdiff1d(np.arange(len(times)), test)
        assert not ((times[others] > low) & (times[others] < high)).any()
        assert set(train) == {i for i in others if not low - gap <= times[i] <= high + gap}


def test_balancing_thins_training_rows_only():
    _, y, _, folds = problem()
    for (train, test), (even, same) in zip(
        folds, validation.balance_training(folds, y), strict=True
    ):
        assert set(even) <= set(train)
        assert y[even].sum() == (~y[even]).sum() == y[train].sum()
        np.testing.assert_array_equal(test, same)


def test_the_max_statistic_by_hand():
    test = validation.max_statistic_test([[5, 2.5, np.nan], [1, 2, 0], [3, np.nan, 1], [0, 4, 1]])
    np.testing.assert_array_equal(test.null, [2, 3, 4])
    np.testing.assert_array_equal(test.p, [0.25, 0.75, 1])
    assert (test.best.score, test.best.p) == (5, 0.25)
