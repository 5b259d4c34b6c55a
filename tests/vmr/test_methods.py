import numpy as np
import pandas as pd
import pytest
from ethobook import validation, vmr
from ethobook.vmr import correction, design, inference, models, search, selectors, tensor, windows
from ethobook.vmr.cp import CP, factorise
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from tensorly.decomposition import parafac


@pytest.fixture(scope="module")
def fish():
    return vmr.simulate(0, plates=3, after=20)


def test_matricizations_match_their_definitions(fish):
    second = fish.sel(time=1).to_pandas()
    z = stats.zscore(second, ddof=1)
    expected = {
        ("TotalDistance", "distance.2"): second["inadist"] + second["smldist"] + second["lardist"],
        ("L1Norm", "L1Norm.2"): np.abs(z).sum(axis=1),
        ("L2Norm", "L2Norm.2"): np.sqrt((z**2).sum(axis=1)),
        ("Concat3Dist", "smldist.2"): second["smldist"],
        ("Concat9Meas", "larct.2"): second["larct"],
    }
    for (method, feature), values in expected.items():
        np.testing.assert_allclose(vmr.matricize(fish, method)[feature], values)
    names = list(vmr.matricize(fish, "Concat3Dist"))
    assert (names[:4], len(names)) == (["inadist.1", "smldist.1", "lardist.1", "inadist.2"], 60)


def test_correction_recovers_planted_gains_and_ignores_groups(fish):
    same = fish.copy(data=np.broadcast_to(fish.values.mean(axis=0), fish.shape))
    gain = np.exp(0.4 * fish["plate"].astype(int) + 0.01 * fish["light"])
    corrected = vmr.remove_effects(same * gain / gain.mean(), ["light", "batch"])
    np.testing.assert_allclose(vmr.after(corrected), vmr.after(same), rtol=0.005)

    corrected = vmr.remove_effects(fish)
    np.testing.assert_array_equal(vmr.remove_effects(fish.drop_vars("group")), corrected)
    assert ((corrected == 0) == (fish == 0)).all()


def test_correction_removes_the_link_to_baseline():
    fish = vmr.simulate(0, effect=0, stimulus="on")
    baseline = vmr.total_distance(vmr.before(fish)).mean("time")

    def link(activity):
        return np.corrcoef(baseline, vmr.total_distance(vmr.after(activity)).mean("time"))[0, 1]

    assert link(fish) > 0.5
    assert abs(link(vmr.remove_effects(fish, "baseline"))) < 0.15


@parametrize_with_checks(
    [
        selectors.RankSumFilter(),
        selectors.GiniSelector(5),
        selectors.Combined(selectors.RankSumFilter(), selectors.GiniSelector(5)),
    ]
)
@pytest.mark.filterwarnings("ignore:No features were selected")
def test_selectors_keep_the_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_groups", [2, 3])
def test_selectors_find_planted_features(n_groups):
    y = np.arange(180) % n_groups
    X = np.random.default_rng(0).gamma(4, size=(180, 100))
    X[:, 0] *= 1 + 2 * y  # significant and large
    X[:, 1] += 100 + 9 * y  # significant, but a small fold change
    X[:, 2] = 0
    both = selectors.Combined(selectors.RankSumFilter(), selectors.GiniSelector(100, tune=True))
    kept = {name: np.flatnonzero(mask).tolist() for name, mask in both.fit(X, y).masks().items()}
    assert kept["filter"] == [0]
    assert 1 in kept["embedded"]
    assert kept["union"] == [0, 1]
    assert kept["intersection"] == [i for i in kept["embedded"] if i == 0]


def test_cp_recovers_planted_components_and_projects_new_larvae(fish):
    frame, rng = vmr.after(fish), np.random.default_rng(0)
    a, b, c = (rng.normal(size=(n, 2)) for n in frame.shape)
    planted = frame.copy(data=np.einsum("nr,mr,tr->nmt", a, b, c))
    model = CP(rank=2, max_iter=200).fit(planted[:100])
    assert model.error_ < 1e-3
    for found, truth in [(model.time_factors_, c), (model.transform(planted[100:]), a[100:])]:
        match = abs(np.corrcoef(found, truth, rowvar=False)[:2, 2:])
        assert match.max(axis=0) == pytest.approx(1, abs=1e-3)


@given(st.tuples(*[st.integers(4, 9)] * 3), st.integers(1, 3), st.integers(0, 99))
def test_factors_are_those_of_tensorly(shape, rank, seed):
    values = np.random.default_rng(seed).gamma(1, size=shape)
    expected = parafac(values, rank, 30, "random", tol=1e-6, l2_reg=1e-9, random_state=seed).factors
    for found, factor in zip(factorise(values, rank, 30, seed), expected, strict=True):
        assert found == pytest.approx(factor, abs=1e-6)


def test_the_shared_search_equals_a_plain_pipeline(fish):
    y = fish["group"].values
    folds = design.plate_folds(fish["plate"].values, y)
    selector = selectors.paper_selector("off", "quick")
    recipes = search.candidates([("L2Norm", "union"), ("Concat3Dist", "union")], "quick", ["NB"])
    table = search.cross_validate(fish, y, folds, recipes, selector=selector)
    for method, score in zip(table["matricization"], table["auroc"], strict=True):
        pipeline = make_pipeline(vmr.Matricize(method), selector, GaussianNB())
        fits = [(pipeline.fit(fish[a], y[a]).predict_proba(fish[b])[:, 1], y[b]) for a, b in folds]
        assert score == pytest.approx(np.mean([roc_auc_score(truth, p) for p, truth in fits]))


def test_on_noise_selections_are_empty_and_every_model_is_near_chance():
    alike = vmr.simulate(0, effect=0, plates=4, after=10)
    X, y, plates = tensor.unlabelled(alike), alike["group"].values, alike["plate"].values
    assert set(X.coords) == {"larva", "plate", "measurement", "time", "bin_width", "unit"}
    folds, selector = design.plate_folds(plates, y), selectors.paper_selector("off", "quick")
    recipes = search.candidates([("TotalDistance", "filter")], "quick")
    assert search.cross_validate(X, y, folds, recipes, selector=selector)["auroc"].isna().all()

    both = {"baseline": models.EarlyDistance(), "paper": models.PaperWorkflow()}
    scores = [*validation.compare(validation.out_of_fold(both, X, y, plates, folds))["score"]]
    features = windows.features(alike)
    scores += [
        cross_val_score(models.recommended(), features, y, cv=folds, scoring="roc_auc").mean()
    ]
    assert scores == pytest.approx([0.5] * 3, abs=0.12)


@given(st.sampled_from([0.5, 1.0, 7.0, 60.0]), st.integers(0, 5), st.integers(1, 15))
def test_windows_tile_any_binning(fish, width, n_before, n_after):
    part = fish[:2, :, : n_before + n_after]
    part = part.assign_coords(time=np.arange(-n_before, n_after) * width, bin_width=width)
    spans = windows.spans(part)
    assert [i for span in spans.values() for i in range(span.start, span.stop)] == [
        *range(part.shape[2])
    ]
    assert spans.get("before") == (slice(0, n_before) if n_before else None)


def test_importance_finds_a_planted_measurement_and_second():
    fish = vmr.simulate(0, effect=0, plates=3)
    y = fish["group"].values
    fish.loc[y == "WT", "smlct", 2] += 1
    features, folds = windows.features(fish), design.plate_folds(fish["plate"].values, y)
    fitted = validation.fit_folds(models.recommended(), features, y, folds)
    drops = windows.importance(fitted, features, y, folds)
    assert drops.set_index("name").groupby("kind")["drop"].idxmax().tolist() == ["smlct", "2–3 s"]


def test_the_prestimulus_check_finds_a_mark_that_differs_by_plate():
    fish = vmr.simulate(0, effect=0, plates=4)
    table = vmr.larvae(fish)
    mark = 0.01 * pd.factorize(table["plate"] + table["group"])[0]
    assert inference.prestimulus_check(fish)["score"] < 0.62
    assert inference.prestimulus_check(fish + mark[:, None, None])["score"] > 0.95


def test_a_lost_control_is_never_replaced(fish):
    relabelled = fish.assign_coords(group=fish["group"].where(fish["plate"] != "1", "DMSO"))
    usable, why = design.comparable(relabelled.assign_attrs(groups=["DMSO", "WT", "mutant"]))
    assert len(usable) == 0
    assert "no control (DMSO)" in why


def test_a_screen_with_a_drug_per_plate_is_control_against_the_rest(fish):
    drugs = fish["group"].where(fish["group"] == "WT", "drug " + fish["plate"])
    labels, remark = design.classes(fish.assign_coords(group=drugs))
    assert set(labels) == {"WT", "not WT"}
    assert "drug 1, drug 2, drug 3" in remark


def test_an_effect_stays_whole_where_a_group_sits_in_dim_wells(fish):
    dim = fish["light"] < fish["light"].median()
    level = 1 + fish["light"] / 100 - 0.5 * dim * (fish["time"] >= 0)
    planted = fish.copy(data=(0 * fish + level / 3).values)
    planted = planted.assign_coords(group=("larva", np.where(dim, "mutant", "WT")))
    assert inference.effects(planted)["effect"].tolist() == pytest.approx([0, -0.5, -0.5], abs=1e-6)
    assert correction.light_follows_group(planted)
    assert not correction.light_follows_group(fish)


def test_a_high_prestimulus_score_is_not_cleared_by_a_wide_interval():
    assert inference.prestimulus_verdict(pd.Series({"score": 0.9, "low": 0.37, "high": 1}))[1]
    assert not inference.prestimulus_verdict(pd.Series({"score": 0.55, "low": 0.4, "high": 0.7}))[1]


def test_the_paper_workflow_survives_a_group_of_one(fish):
    y = np.array(["mutant"] + ["WT"] * 19, dtype=object)
    assert models.PaperWorkflow().fit(fish[:20], y).predict_proba(fish[20:25]).shape == (5, 2)


def test_groups_that_are_plates_cannot_be_compared(fish):
    usable, why = design.comparable(fish.assign_coords(group=fish["plate"]))
    assert len(usable) == 0
    assert "cannot be told from the plate" in why


@pytest.mark.parametrize(("split", "mixed"), [("plate", False), ("larva", True)])
def test_the_holdout_is_a_fifth(split, mixed):
    fish = vmr.simulate(0, plates=10, after=1)
    train, test, folds = design.holdout(fish, split)
    plates = fish["plate"].values
    assert len(test) / len(fish) == pytest.approx(0.2, abs=0.02)
    assert bool(set(plates[train]) & set(plates[test])) == mixed
    assert len(folds) == (10 if mixed else 8)


@given(
    st.lists(st.tuples(st.integers(0, 11), st.sampled_from("aaabbc")), min_size=1),
    st.integers(0, 40),
)
def test_some_plates_are_whole_and_keep_every_group(rows, most):
    table = pd.DataFrame(rows, columns=["plate", "group"])
    kept = table.iloc[design.some_plates(table["plate"].values, table["group"].values, most)]
    assert kept.equals(table[table["plate"].isin(kept["plate"])])
    had, has = (part.groupby("group")["plate"].nunique() for part in (table, kept))
    assert (has >= had.clip(upper=2)).all()
    assert len(table) > most or len(kept) == len(table)


@pytest.mark.parametrize("split", ["plate", "larva"])
def test_a_large_screen_is_searched_on_a_bounded_share(split):
    screen = vmr.simulate(plates=40, before=1, after=2)
    train, test, folds = design.holdout(screen, split)
    assert 950 < len(train) <= 1000
    assert len(test) == pytest.approx(len(screen) / 5, rel=0.05)
    assert not set(train) & set(test)
    assert len(folds) == (5 if split == "plate" else 10)
