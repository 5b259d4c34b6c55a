"""Screening, the stack, the older rules and the calls."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from ethobook import startle, validation
from ethobook.errors import InputError
from ethobook.startle import calling, energies, learners, rules, screening, stack, tasks
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.utils.estimator_checks import check_estimator


@pytest.fixture(scope="module")
def mice():
    return startle.simulate(2, animals=6, rate=1000, labelled=1)


def unlabelled(waveforms):
    return waveforms.assign_coords(label=("trial", np.full(len(waveforms), "", object)))


@pytest.mark.parametrize("step", dict(screening.screen().steps).values(), ids=str)
def test_screens_keep_the_scikit_learn_contract(step):
    check_estimator(step, on_skip=None)


def test_each_screen_drops_its_own_kind():
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, 200))
    rare, uneven = np.arange(200) < 9, np.arange(200) < 10  # ratios of 21.2 and exactly 19
    table = pd.DataFrame({"a": a, "b": b, "c": c, "constant": 1.0, "rare": rare, "uneven": uneven})
    table = table.assign(twin=c + 0.3 * a + 0.05 * noise, total=1e6 * (a - b) + 5)
    dropped = screening.dropped_by(table)
    assert dropped[dropped != ""].to_dict() == {
        "constant": "near-zero variance",
        "rare": "near-zero variance",
        "twin": "correlation",
        "total": "linear combination",
    }
    assert screening.variability(table).loc["uneven"].tolist() == [19, 1]


@given(st.integers(0, 999), st.integers(1, 5))
def test_screened_features_are_independent(seed, rank):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(30, rank)) @ rng.normal(size=(rank, 8))
    assert screening.LinearCombinations().fit_transform(X).shape[1] == rank
    kept = screening.CorrelationFilter().fit_transform(X)
    assert np.abs(np.triu(np.atleast_2d(np.corrcoef(kept.T)), 1)).max() <= 0.9


def test_weights_and_wald_tests_match_statsmodels():
    rng = np.random.default_rng(0)
    p = pd.DataFrame(rng.random((400, 3)), columns=[*"abc"])
    y = rng.random(400) < expit(p @ [4, -2, 0] - 1)
    ours, theirs = stack.weigh(p, y.to_numpy()), sm.Logit(y, sm.add_constant(p)).fit(disp=0)
    np.testing.assert_allclose(ours.T, [theirs.params, theirs.bse, theirs.pvalues], atol=1e-3)
    assert stack.weigh(p, (p["a"] > 0.5).to_numpy())["p"].isna().all()


def test_the_stack_cannot_learn_from_an_animals_signature():
    rng = np.random.default_rng(0)
    animal = np.repeat(np.arange(40), 8)
    X = pd.DataFrame(rng.normal(size=(40, 4))[animal] + 0.01 * rng.normal(size=(320, 4)), animal)
    y = animal % 2
    by_animal = stack.Stack(n_folds=3).fit(X, y)
    by_row = stack.Stack(n_folds=3).fit(X.reset_index(drop=True), y)
    assert validation.auroc(y, by_animal.out_of_fold_["rf"]) < 0.7
    assert validation.auroc(y, by_row.out_of_fold_["rf"]) > 0.99


def test_the_stack_tunes_prunes_and_ignores_n_jobs(monkeypatch):
    rng = np.random.default_rng(1)
    X = pd.DataFrame(rng.normal(size=(600, 3)), np.arange(600) % 12)
    y = (X[0] * X[1] + 0.3 * rng.normal(size=600) > 0).to_numpy()  # no straight line will do
    monkeypatch.setitem(learners.GRIDS["quick"], "svmPoly", {"degree": [1, 2], "gamma": [0.1]})
    fitted = stack.Stack(n_folds=3).fit(X[:400], y[:400])
    assert fitted.settings_["svmPoly"]["degree"] == 2
    assert 0 < len(fitted.kept_) < 9
    assert (fitted.weights_.loc[fitted.kept_, "p"] <= 0.05).all()
    scores = fitted.test(X[400:], y[400:])["auroc"]
    assert scores["pruned stack"] > 0.85 > 0.65 > scores["glm"]
    parallel = stack.Stack(n_folds=3, n_jobs=2).fit(X[:400], y[:400])
    np.testing.assert_allclose(parallel.predict_proba(X), fitted.predict_proba(X), atol=1e-6)


def test_only_the_svms_see_a_bounded_share_of_each_class(monkeypatch):
    monkeypatch.setattr(stack, "MAX_SVM_TRIALS", 40)
    y = np.arange(300) % 10 == 0
    X = pd.DataFrame(np.random.default_rng(2).normal(size=(300, 3)), np.arange(300) // 50)
    members = stack.Stack(n_folds=2).fit(X.add(y, axis=0), y).members_
    assert members["svmRadial"].calibrated_classifiers_[0].estimator.shape_fit_[0] == 40 + 30
    assert members["lda"].priors_ == pytest.approx([0.9, 0.1])


def test_the_full_grids_are_carets_and_can_be_fitted():
    sizes = [len(learners.grid(name, "paper")) for name in learners.NAMES]
    assert sizes == [1, 1, 1, 3, 108, 3, 1, 3, 27]
    X = np.random.default_rng(0).normal(size=(60, 4))
    y = np.arange(60) % 2
    X[:, 0] += 3 * y - 1.5
    for name in learners.NAMES:
        model = learners.learner(name, learners.grid(name, "paper")[-1], X).fit(X, y)
        assert validation.auroc(y, model.predict_proba(X)[:, 1]) > 0.9, name


def test_movements_fool_a_cut_off_on_the_peak():
    def false_alarms(movement):
        mice = startle.simulate(0, animals=8, rate=1000, labelled=1, movement=movement)
        peak, startled = startle.amplitude(mice), mice["label"].values == "startle"
        return (peak[~startled] > np.quantile(peak[startled], 0.1)).mean()

    assert false_alarms(0) < 0.02 < 0.1 < false_alarms(0.5)


def test_the_rms_rule_passes_half_of_pure_noise(mice):
    noise = mice.copy(data=np.random.default_rng(0).normal(size=mice.shape))
    scores = rules.scores(noise)
    assert (scores["rms"] > 1).mean() == pytest.approx(0.5, abs=0.07)
    assert (scores["threshold"] > 1).mean() < 0.1


def test_the_baseline_scores_exactly_as_the_raw_peak(mice):
    task = tasks.find(mice)["startle"]
    predictions = tasks.predict(tasks.simple_models(mice), task, mice["trial"].values)
    assert (predictions.groupby("unit")["fold"].nunique() == 1).all()
    rows = predictions[predictions["model"] == "baseline"]
    expected = validation.auroc(task.positive, startle.amplitude(mice))
    assert validation.auroc(rows["label"] == "startle", rows["p_startle"]) == pytest.approx(
        expected
    )


def test_three_animals_give_scores_but_no_verdict(mice):
    few = mice[mice["animal"].isin(["m01", "m02", "m03"])]
    models = tasks.simple_models(few)
    models = {"baseline": models["baseline"], "recommended": models["template"]}
    scores = tasks.score(tasks.predict(models, tasks.find(few)["startle"], few["trial"].values))
    assert scores["low"].isna().all()
    assert "too few animals" in tasks.verdict(scores)


def test_surprise_removes_a_rhythm_and_keeps_a_jolt(mice):
    rng = np.random.default_rng(0)
    x = np.sin(2 * np.pi * (20 * mice["time"].values + rng.random((len(mice), 1))))
    x += 0.01 * rng.normal(size=x.shape)
    x[:, 200:202] += 0.5
    left = np.abs(energies.surprise(energies.coarse(mice.copy(data=x))))
    assert left[:, 10:99].mean() < 0.05
    assert left[:, 100].mean() == pytest.approx(0.5, abs=0.05)


def test_calls_say_where_they_came_from(mice):
    truth, blank = mice["label"].values == "startle", unlabelled(mice)
    assert (calling.classify(mice)[0]["startled"] == truth).all()
    training = startle.simulate(9, animals=6, rate=1000, labelled=1)
    for (calls, how), words, accuracy in [
        (calling.classify(blank, training), "trained on training_data", 0.95),
        (calling.classify(blank), '"sound played"', 0.92),
        (calling.classify(blank[blank["type"] != "none"]), "the threshold rule", 0.9),
    ]:
        assert words in how
        assert (
            calls["startled"] == (mice["label"].sel(trial=calls.index) == "startle")
        ).mean() > accuracy
    with pytest.raises(InputError, match="same rate"):
        calling.classify(blank, startle.simulate(animals=2, rate=2000))


def test_a_handful_of_labels_stand_and_teach_but_are_not_scored(mice):
    few = mice.assign_coords(label=mice["label"].where(mice["number"] <= 10, ""))
    assert tasks.SOUND in tasks.find(few)["startle"].y
    assert "startle" in tasks.find(few[few["type"] != "none"])["startle"].y
    assert calling.classify(few)[1].startswith("59 trials keep their labels")
    assert set(np.flatnonzero(few["label"] != "")) < set(calling.teaching(few).rows)


def test_an_animals_own_labels_do_not_shape_its_calls(mice):
    own = mice["animal"].values == "m01"
    swapped = np.where(mice["label"] == "startle", "non-startle", "startle")
    changed = mice.assign_coords(label=("trial", np.where(own, swapped, mice["label"])))
    first, second = (calling.classify(w)[0]["p_startle"] for w in (mice, changed))
    np.testing.assert_allclose(first[own], second[own])
    assert not np.allclose(first[~own], second[~own])
