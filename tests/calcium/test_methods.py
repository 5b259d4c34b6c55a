"""Each method against a closed form, a reference library or the simulator's truth."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from ethobook import calcium, validation
from ethobook.calcium import (
    assemblies,
    bouts,
    components,
    epochs,
    lags,
    models,
    recording,
    signals,
    simulation,
    univariate,
)
from ethobook.calcium.discriminants import DirectLDA, ShrinkageLDA
from ethobook.errors import InputError
from ethobook.provenance import Provenance
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.calibration import CalibratedClassifierCV
from sklearn.covariance import ledoit_wolf
from sklearn.frozen import FrozenEstimator
from statsmodels.multivariate.factor_rotation import rotate_factors


@pytest.fixture(scope="module")
def task():
    return calcium.movement_task(calcium.simulate(7, rois=200))


def scripted(onsets, seconds=100, rate=10.0):
    """Return a recording whose every value is its frame's start, with bouts of one second."""
    clock = np.arange(round(seconds * rate)) / rate
    fish = recording.from_traces(np.c_[clock, clock], rate, "dff", "fish", Provenance(""))
    onsets = np.array(onsets, dtype=float)
    return recording.with_bouts(
        fish, pd.DataFrame({"onset": onsets, "offset": onsets + 1, "amplitude": 1})
    )


def test_dff_by_the_mean():
    np.testing.assert_allclose(
        signals.dff(np.array([[1.0, -1], [3, 1]]), 1, "mean"), [[-0.5, np.nan], [0.5, np.nan]]
    )


def test_the_running_baseline_follows_bleaching_and_never_looks_ahead():
    raw = 100 * np.exp(-np.arange(6000) / 30_000)[:, None]
    assert np.abs(signals.dff(raw, 10)).max() < 0.025 < np.abs(signals.dff(raw, 10, "mean")).max()
    changed = raw * np.where(np.arange(6000) < 3010, 1, 0.5)[:, None]
    np.testing.assert_array_equal(signals.dff(raw, 10)[:3010], signals.dff(changed, 10)[:3010])


def test_transients_do_not_inflate_the_noise():
    rng = np.random.default_rng(0)
    activity = rng.normal(2, 0.1, (20_000, 5)) + (rng.random((20_000, 5)) < 0.2) * 3
    centre, sigma = signals.noise(activity)
    np.testing.assert_allclose(centre, 2, atol=0.03)
    np.testing.assert_allclose(sigma, 0.1, rtol=0.15)
    fish = recording.from_traces(activity, 10, "dff", "fish", Provenance(""))
    assert (signals.analog(fish) > 0).mean() == pytest.approx(0.2, abs=0.01)


def test_bouts_are_found_where_they_were_planted():
    larva = simulation.simulate_larva(1, rois=20, minutes=10)
    found = bouts.detect(larva.tail, 200)
    np.testing.assert_allclose(found["onset"], larva.bouts["onset"], atol=0.03)
    np.testing.assert_allclose(found["amplitude"], larva.bouts["amplitude"], rtol=0.12)


def test_short_pauses_are_bridged_and_twitches_dropped():
    trace = np.zeros(3000)
    for start, stop in ((500, 600), (720, 800), (1500, 1504), (2500, 2600)):
        trace[start:stop:2] = 10
    found = bouts.detect(trace, 1000, threshold=1)
    np.testing.assert_allclose(found[["onset", "offset"]], [[0.5, 0.8], [2.5, 2.6]], atol=0.03)
    assert found.attrs["too_short"] == 1
    assert bouts.detect(np.zeros(100), 100).empty


def test_epochs_and_losses_by_hand():
    fish = scripted([2, 24, 28, 47, 64.9, 150])
    table, counts = epochs.find(fish, calcium.Timing())
    assert table["onset"][table["moves"]].tolist() == [24, 47, 64.9]
    # Pauses of 21 s and exactly 18 s hold two epochs and one; 16.9 s holds none.
    np.testing.assert_allclose(
        table["onset"][~table["moves"]], [12, 15, 38, *(74.9 + 3 * np.arange(6))]
    )
    assert counts["lost: epoch outside the recording"] == 2
    assert counts["lost: no quiet lead-in"] == 1
    assert epochs.find(fish, calcium.Timing(lead_in=0))[1]["preparation epochs"] == 4


def test_lost_tracking_is_not_rest():
    trace = np.where((np.arange(1000) >= 440) & (np.arange(1000) < 450), np.nan, 0)
    table, _ = epochs.find(recording.with_trace(scripted([50]), trace, 10), calcium.Timing())
    assert not table["moves"].any()
    assert not table["onset"].between(36, 53).any()


@given(
    st.lists(st.floats(0, 200), max_size=10),
    st.sampled_from([1.66, 5.81, 10, 30]),
    st.floats(0, 0.5),
)
def test_no_epoch_sees_a_bout(onsets, rate, margin):
    fish, timing = scripted(onsets, 200, rate), calcium.Timing(margin=margin)
    table, counts = epochs.find(fish, timing)
    starts = epochs.cut(fish["activity"], table["onset"].to_numpy(), rate, timing).values[:, 0]
    early = table["onset"] - margin - (starts[:, -1] + 1 / rate)
    assert early.between(-1e-4, 1 / rate + 1e-4).all()
    assert bouts.still(fish)[(starts[:, :-1] * rate).round().astype(int)].all()
    assert (table["since"] > 9 - 1e-4).all()
    assert counts["bouts"] == counts.iloc[1:4].sum() == len(onsets)


def test_too_few_epochs_give_advice():
    task = calcium.movement_task(scripted(np.arange(10, 300, 10), 300))
    assert not task
    assert "29 preparation and 0 inert" in task.why_not
    assert "rest_before 0 there would be 29 and" in task.why_not
    assert (
        "cannot be told from drift"
        in calcium.movement_task(scripted(np.arange(10, 150, 10), 500)).why_not
    )
    with pytest.raises(InputError, match="longer than margin"):
        calcium.Timing(window=0.1)


def test_one_sided_tests_agree_with_scipy(task):
    X = task.means.iloc[:, 130:135].assign(flat=0.0)
    table, first, second = (
        univariate.one_sided(X, task.y),
        X[task.y].iloc[:, 0],
        X[~task.y].iloc[:, 0],
    )
    assert table["t_lower"].iloc[0] == pytest.approx(
        stats.ttest_ind(first, second, alternative="less").pvalue
    )
    u = stats.mannwhitneyu(first, second, alternative="greater")
    assert table["u_higher"].iloc[0] == pytest.approx(u.pvalue)
    assert (table.loc["flat"] == 1).all()
    corrected = univariate.corrected(X, task.y)
    assert corrected["auroc"].iloc[0] == pytest.approx(u.statistic / len(first) / len(second))
    assert corrected.loc["flat"].tolist() == [0.5, 1]


def test_the_map_finds_the_planted_region(task):
    fish, neighbours = task.recording, calcium.nearest(task.recording, 15)
    light = calcium.corrected_searchlight(
        task.means, task.y, neighbours, task.folds, standardise=True
    )
    planted = fish["planted"].sel(assembly=["premotor", "vigour", "left tectum"]).values
    assert fish["region"][light.scores.argmax()] == "hindbrain"
    assert (light.p[planted[0]] <= 0.05).all()
    assert planted.any(axis=0)[neighbours[light.p <= 0.05]].any(axis=1).all()


def test_no_model_predicts_without_an_effect():
    scores = []
    for seed in range(3):
        task = calcium.movement_task(calcium.simulate(seed, 0, rois=50))
        scores.append(
            validation.compare(models.predictions(task, calcium.nearest(task.recording, 9)))[
                "score"
            ]
        )
    np.testing.assert_allclose(np.mean(scores, axis=0), 0.5, atol=0.08)
    assert models.after_onset(task) > 0.95


def test_platt_agrees_with_scikit_learn(task):
    X = task.means.to_numpy()
    model = DirectLDA().fit(X[::2], task.y[::2])
    theirs = CalibratedClassifierCV(FrozenEstimator(model)).fit(X[1::2], task.y[1::2])
    f = model.decision_function(X[1::2])
    slope, offset = models.platt(f, task.y[1::2])
    np.testing.assert_allclose(
        1 / (1 + np.exp(slope * f + offset)), theirs.predict_proba(X[1::2])[:, 1], atol=1e-3
    )


@pytest.mark.parametrize("shape", [(40, 90), (90, 12)])
def test_the_discriminants_against_their_definitions(shape):
    rng = np.random.default_rng(0)
    y = np.arange(shape[0]) % 3 == 0
    X = (
        rng.normal(size=shape)
        + rng.normal(size=(shape[0], 1))
        + np.outer(y, rng.normal(size=shape[1]))
    )
    means = np.array([X[~y].mean(axis=0), X[y].mean(axis=0)])
    residuals, difference = X - means[y.astype(int)], means[1] - means[0]
    expected = np.linalg.solve(ledoit_wolf(residuals)[0], difference)
    np.testing.assert_allclose(ShrinkageLDA().fit(X, y).coef_, expected, atol=1e-8)

    # Yu and Yang's steps: whiten the between-class scatter, then sphere the within-class scatter.
    values, vectors = np.linalg.eigh(np.cov(means[y.astype(int)].T))
    z = vectors[:, -1] / np.sqrt(values[-1])
    projected = X @ z / (residuals @ z).std()
    nearer = np.abs(projected - projected[y].mean()) < np.abs(projected - projected[~y].mean())
    direct = DirectLDA().fit(X, y)
    np.testing.assert_array_equal(direct.predict(X), nearer)
    assert abs(np.corrcoef(direct.decision_function(X), projected)[0, 1]) == pytest.approx(1)


def test_a_relay_decodes_on_the_diagonal_only():
    rng, y = np.random.default_rng(0), np.arange(300) % 2 == 0
    values = rng.normal(size=(300, 3, 3)) + 3 * y[:, None, None] * np.eye(3)
    tensor = xr.DataArray(values, {"epoch": np.arange(300), "roi": [0, 1, 2], "lag": [-3, -2, -1]})
    result = lags.generalise(DirectLDA(), tensor, y, validation.block_folds(np.arange(300)))
    np.testing.assert_allclose(result["auroc"], 0.5 + 0.48 * np.eye(3), atol=0.15)


def test_method_b_makes_cosines_of_staggered_ramps():
    courses = components.method_b(components.staggered_ramps())["course"].values
    cosines = np.cos(np.pi * np.outer([1, 2, 3, 4], np.arange(30) + 0.5) / 30)
    assert (np.abs(np.diag(np.corrcoef(courses, cosines), 4)) > 0.95).all()


@given(st.integers(0, 1000))
def test_confusion_coefficients_obey_their_identities(seed):
    rng = np.random.default_rng(seed)
    a, b = (rng.normal(size=(50, 6)) @ rng.normal(size=(6, 6)) for _ in range(2))
    across, own = components.confusion(a, b, 6), components.confusion(b, b, 6)
    eigenvalues = np.linalg.eigvalsh(np.cov(b.T))[::-1]
    assert across.sum() == pytest.approx(1)
    np.testing.assert_allclose(own, eigenvalues / eigenvalues.sum(), atol=1e-9)
    assert (across.cumsum() <= own.cumsum() + 1e-9).all()


def test_holding_out_closes_the_confusion_gap_of_noise():
    rng, y = np.random.default_rng(0), np.arange(60) % 3 == 0
    tensor = xr.DataArray(rng.normal(size=(60, 80, 6)), dims=("epoch", "roi", "lag"))
    total = components.confusion_table(tensor, y, validation.block_folds(np.arange(60))).sum()
    gap = total[:, "preparation", "preparation"] - total[:, "preparation", "inert"]
    assert gap["in sample"] > 0.2
    assert abs(gap["held out"]) < 0.02


def test_ica_and_tucker_find_the_premotor_assembly(task):
    premotor = task.recording["planted"].sel(assembly="premotor").values
    ica = components.ica(task.analog[task.y], 6)
    model = components.tucker(task.analog, 7)
    for maps in (*ica["map"].values, model["map"].values):
        assert np.corrcoef(premotor, maps)[0, 1:].max() > 0.85
    assert min(model[name].min() for name in ("map", "course", "strength")) >= 0


def test_varimax_agrees_with_statsmodels():
    loadings = np.random.default_rng(0).normal(size=(30, 3)) ** 3
    length = np.linalg.norm(loadings, axis=1, keepdims=True)
    length = np.maximum(length, np.sqrt((length**2).mean()))
    expected = rotate_factors(loadings / length, "varimax")[0] * length
    likeness = np.abs(np.corrcoef(assemblies.varimax(loadings).T, expected.T)[:3, 3:])
    np.testing.assert_allclose(likeness.max(axis=1), 1, atol=1e-4)


def test_promax_undoes_an_oblique_mixture():
    truth = np.kron(np.eye(3), np.linspace(0.5, 1, 8)[:, None])
    truth /= np.linalg.norm(truth, axis=0)
    mixed = truth @ np.array([[1, 0.4, 0.2], [0.1, 1, 0.4], [0.3, 0.1, 1]])
    np.testing.assert_allclose((truth.T @ assemblies.promax(mixed)).max(axis=1), 1, atol=0.005)


@pytest.mark.parametrize("source", ["still", "preparation"])
def test_planted_assemblies_are_recovered(task, source):
    raster = assemblies.frames(task, source)
    members = assemblies.find(raster, assemblies.spectrum(raster).count)
    wanted = slice(None) if source == "still" else ["premotor", "vigour"]
    planted = task.recording["planted"].sel(assembly=wanted).values
    assert assemblies.jaccard(planted, members).max(axis=1).min() >= 0.8


@given(st.integers(20, 60), st.integers(2, 80), st.floats(0, 1), st.integers(0, 99))
def test_shifted_tops_are_those_of_the_dense_correlations(frames, rois, density, seed):
    rng = np.random.default_rng(seed)
    raster = rng.gamma(2, size=(frames, rois)) * (rng.random((frames, rois)) < density)
    raster[0] += 1
    dense = [np.corrcoef(assemblies.shifted(raster, s).T) for s in range(3)]
    expected = np.linalg.eigvalsh(dense)[:, -1]
    assert assemblies.shifted_tops(raster, np.arange(3)) == pytest.approx(expected, rel=1e-4)


def test_shifted_traces_fool_the_bound_but_not_the_null(task):
    raster = assemblies.frames(task)
    _, spectrum = assemblies.control(raster, assemblies.spectrum(raster))
    assert spectrum.count == 0
    assert spectrum.analytic_count > 10


def test_assemblies_with_more_rois_than_frames():
    rng = np.random.default_rng(0)
    truth = np.arange(400) // 30 == np.arange(2)[:, None]
    raster = ((rng.random((200, 2)) < 0.1) @ truth | (rng.random((200, 400)) < 0.02)) * 1.0
    np.testing.assert_array_equal(assemblies.find(raster, assemblies.spectrum(raster).count), truth)


def test_a_fold_never_sees_its_test_block(task):
    marked = task.recording.copy(deep=True)
    first, last = task.onsets[task.folds[2][1][[0, -1]]]
    marked["activity"].loc[first - 3 : last] = 99
    again = calcium.movement_task(marked, threshold=0)
    again.raster.values[:] = marked["activity"].values
    for source in ("still", "preparation"):
        assert (
            assemblies.frames(again, source, 2).max()
            < 99
            == assemblies.frames(again, source, 0).max()
        )


def test_activation_by_hand():
    overlap, p = assemblies.activation(
        np.array([[1, 1, 0, 0], [0, 0, 1, 0]]) > 0, np.array([[1, 1, 0, 0]]) > 0
    )
    np.testing.assert_allclose(overlap[:, 0], [1, 0])
    np.testing.assert_allclose(p[:, 0], [1 / 6, 1])


@pytest.mark.parametrize("lead", [1.0, 2.5])
def test_the_planted_lag_is_found(lead):
    task = calcium.movement_task(calcium.simulate(3, rois=200, lead=lead))
    members = assemblies.find(assemblies.frames(task), 7)
    refitted = assemblies.by_fold(task, members, 7)
    p = lags.corrected_by_assembly(
        lags.rolling(task.activity, reach=3), task.y, task.folds, refitted
    )
    premotor = assemblies.jaccard(task.recording["planted"].values[[4]], members).argmax()
    assert -lead <= lags.first_lag(p).iloc[premotor] < 0
    start = lags.ramp(task.activity, task.y, members[premotor])["start"].item()
    assert start == pytest.approx(-lead, abs=0.25)


def test_the_planted_hypotheses_are_found(task):
    members = np.tile(task.recording["planted"].values, (5, 1, 1))
    sized = lags.by_size(
        lags.rolling(task.activity, reach=0), lags.sizes(task, 40)[0], task.folds, members
    )
    verdicts = sized.verdicts["hypothesis"].str[:2].set_axis(list(simulation.ASSEMBLIES))
    assert verdicts[["forebrain", "premotor", "vigour", "motor"]].tolist() == [
        "h1",
        "h2",
        "h3",
        "h1",
    ]
