"""Tests of groups and the models, against reference libraries and counting."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from ethobook import shoal
from ethobook.shoal import controls, design, inference, models
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from statsmodels.stats.anova import AnovaRM


def table(sizes, seed=0, repeated=False):
    group = np.repeat([*"abcde"[: len(sizes)]], sizes)
    shoals = np.concatenate([np.arange(n) for n in sizes]) if repeated else np.arange(len(group))
    noise = np.random.default_rng(seed).normal(size=len(group))
    value = noise + (group == "b") + repeated * 5 * shoals
    return pd.DataFrame({"group": pd.Categorical(group), "shoal": shoals, "speed": value})


@given(st.lists(st.integers(1, 3), min_size=2, max_size=3).filter(lambda sizes: sum(sizes) < 8))
def test_the_smallest_p_counts_the_groupings(sizes):
    labels = table(sizes)["group"].cat.codes
    groupings = {tuple(pd.factorize(np.array(order))[0]) for order in set(permutations(labels))}
    assert design.smallest_p(table(sizes)) == pytest.approx(1 / len(groupings))


def test_too_few_shoals_give_the_smallest_p_and_no_verdict():
    assert design.smallest_p(table([3, 3, 3])) == 1 / 280
    assert design.smallest_p(table([3] * 5, repeated=True)) == 1 / 120**2
    assert "smallest attainable p is 0.1," in design.why_no_test(table([3, 3]))
    filmed_twice = pd.concat([table([3, 3])] * 2, ignore_index=True)
    assert design.smallest_p(filmed_twice) == 0.1
    assert not design.why_no_test(table([4, 4]))


def test_repeated_measures_are_shuffled_and_held_out_by_shoal():
    rows = table([4, 4, 4], repeated=True)
    for shuffled in design.shuffles(rows, 20):
        assert (pd.crosstab(rows["shoal"], shuffled) == 1).all(axis=None)
    assert [set(rows["shoal"][test]) for _, test in design.folds(rows)] == [{0}, {1}, {2}, {3}]


def test_anova_and_tukey_agree_with_scipy():
    rows = table([3, 5, 4])
    parts = [part for _, part in rows.groupby("group", observed=True)["speed"]]
    assert inference.endpoint_tests(rows, ["speed"])["p"].item() == pytest.approx(
        stats.f_oneway(*parts).pvalue
    )
    expected = stats.tukey_hsd(*parts).pvalue[np.triu_indices(3, 1)]
    np.testing.assert_allclose(inference.pair_tests(rows, ["speed"])["p"], expected, 1e-6)


def test_repeated_measures_agree_with_statsmodels():
    rows = table([4, 4, 4], repeated=True)
    expected = AnovaRM(rows.astype({"group": str}), "speed", "shoal", ["group"]).fit().anova_table
    found = inference.endpoint_tests(rows, ["speed"])
    assert found["p"].item() == pytest.approx(expected["Pr > F"].item())


def test_dunn_on_two_groups_is_kruskal_wallis_even_with_ties():
    rows = table([6, 7]).assign(shoal_volume=lambda rows: rows["speed"].round())
    expected = stats.kruskal(rows["shoal_volume"][:6], rows["shoal_volume"][6:]).pvalue
    for test in (inference.endpoint_tests, inference.pair_tests):
        assert test(rows, ["shoal_volume"])["p"].item() == pytest.approx(expected)


def test_only_the_planted_measure_is_named():
    rows = table([8, 8])
    values = pd.DataFrame(np.random.default_rng(1).normal(size=(16, 20))).add_prefix("noise ")
    values = values.assign(planted=rows["speed"] + 4 * (rows["group"] == "b"), constant=1.0)
    found = inference.differences(values, rows)
    assert list(found.index[found["p_adjusted"] <= 0.05]) == ["planted"]
    assert inference.name_highest(found[:1], ["a", "b"]) == "planted (highest in b)"
    assert not inference.name_highest(found[:0], ["a", "b"])
    r = np.corrcoef(values["planted"], rows["group"] == "b")[0, 1]
    assert found.loc["planted", "explained"] == pytest.approx(r**2)


def test_with_no_ridge_the_classifier_is_fishers():
    X, y = np.random.default_rng(0).normal(size=(260, 4)), np.arange(60) % 2
    expected = LinearDiscriminantAnalysis().fit(X[:60], y).predict(X[60:])
    np.testing.assert_array_equal(models.NearestGroup(0).fit(X[:60], y).predict(X[60:]), expected)


def test_the_null_equals_refitting_the_whole_model(small):
    rows, X = small.recordings, models.recommended_input(small)
    shuffled = design.shuffles(rows, 3)
    test = models.accuracy_test(models.fit(models.model(), X, rows), X, rows, shuffled)
    for codes, score in zip(
        [rows["group"].cat.codes, *shuffled], [test.score, *test.null], strict=True
    ):
        other = rows.assign(group=pd.Categorical.from_codes(codes, small.groups))
        called = models.predict("m", models.fit(models.model(), X, other), X, other)
        assert (called["label"] == called["predicted"]).mean() == pytest.approx(score)
    assert test.score > 0.6


def test_the_controls_expose_a_score_that_rests_on_gaps(experiment):
    alike = shoal.simulate(0, effect=0, shoals=4, duration=40, fps=15)
    raw = [position.copy() for position in alike.positions.values()]
    rng = np.random.default_rng(0)
    for position in raw[:6]:
        position.values[rng.random(position.shape[:2]) < 0.6] = np.nan
    shoals = experiment(*raw[:6], *(position[:, :5] for position in raw[6:]))
    shoals.recordings["group"] = pd.Categorical(np.repeat(["a", "b"], 6))

    equal = controls.equalise(shoals).recordings
    assert set(equal["fish"]) == {5}
    assert np.ptp(equal["missing"]) < 1e-3 < 0.59 < equal["missing"].min()
    found = controls.table(shoals, models.recommended_input(shoals), draws=2)
    assert found.loc["share missing alone", "accuracy"] == 1
    assert found.loc["recommended, other random starts of the motifs", "p"] < 0.05
    assert found.loc["recommended, fish and gaps made equal", "p"] > 0.05
    assert found.loc["recommended, shuffled among like recordings", "p"] == 1


@pytest.mark.parametrize(("shoals", "n_folds"), [(50, 50), (51, 10)])
def test_very_many_shoals_share_folds_that_ignore_the_groups(shoals, n_folds):
    rows = pd.DataFrame({"shoal": np.arange(shoals).repeat(2)})
    first, second = (
        [test.tolist() for _, test in design.folds(rows.assign(group=rows["shoal"] % groups))]
        for groups in (2, 3)
    )
    assert first == second
    assert len(first) == n_folds
    assert sum(rows["shoal"][test].nunique() for test in first) == shoals
