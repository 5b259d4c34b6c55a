import numpy as np
from ethobook import calcium, validation
from ethobook.calcium import assemblies, lags, spots
from ethobook.calcium.discriminants import ShrinkageLDA
from scipy import linalg, stats
from sklearn.covariance import ledoit_wolf
from sklearn.model_selection import cross_val_score


def problem(n_epochs, n_spots):
    """Return z-scored features, labels, spots of 31 ROIs and ten purged folds."""
    rng = np.random.default_rng(n_epochs)
    y = rng.random(n_epochs) < 0.5
    X = rng.normal(size=(n_epochs, 300)) + 0.3 * np.outer(y, np.arange(300) < 30)
    neighbours = np.array([rng.choice(300, 31, replace=False) for _ in range(n_spots)])
    folds = validation.block_folds(np.arange(n_epochs), 10, gap=2)
    return (X - X.mean(axis=0)) / X.std(axis=0), y, neighbours, folds


def plain_map(X, y, neighbours, folds):
    svm = spots.paper_svm(31)
    return [
        cross_val_score(svm, X[:, s], y, cv=folds, scoring="roc_auc").mean() for s in neighbours
    ]


def searchlight_case(n_epochs, n_spots):
    arguments = problem(n_epochs, n_spots)
    return (
        f"Searchlight, {n_spots} spots of 31 ROIs, {n_epochs} epochs, 10 folds",
        "`cross_val_score(SVC)` for each spot",
        lambda: calcium.searchlight(*arguments),
        lambda: plain_map(*arguments),
        0.002,
    )


def corrected_case(n_spots):
    """The two classifiers differ, so their maps agree only roughly."""
    arguments = problem(400, n_spots)
    return (
        f"Least-squares map of {n_spots} spots, corrected by 200 rotations",
        "one uncorrected `cross_val_score(SVC)` map",
        lambda: calcium.corrected_searchlight(*arguments, n_rotations=200).scores,
        lambda: plain_map(*arguments),
        0.05,
    )


def generalisation_case(rois):
    task = calcium.movement_task(calcium.simulate(3, rois=rois, minutes=20))
    tensor, y = task.activity.isel(lag=slice(None, None, 3)), task.y
    values = tensor.values.astype(float)

    def plain():
        scores = []
        for train, test in task.folds:
            for seen in values[train].transpose(2, 0, 1):
                z = (seen - seen.mean(axis=0)) / seen.std(axis=0)
                means = np.array([z[~y[train]].mean(axis=0), z[y[train]].mean(axis=0)])
                noise = ledoit_wolf(z - means[y[train].astype(int)])[0]
                axis = linalg.solve(noise, means[1] - means[0]) / seen.std(axis=0)
                scores.append(validation.auroc(y[test], (axis @ values[test]).T))
        return np.reshape(scores, (len(task.folds), values.shape[2], -1)).mean(axis=0)

    return (
        f"Shrinkage LDA by training and test lag, {rois:,} ROIs",
        "scikit-learn's `ledoit_wolf` and a solver",
        lambda: lags.generalise(ShrinkageLDA(), tensor, y, task.folds)["auroc"].values,
        plain,
        0.002,
    )


def shifts_case(rois, n=39):
    raster = assemblies.frames(calcium.movement_task(calcium.simulate(4, rois=rois, minutes=20)))
    raster = raster[:, raster.any(axis=0)]

    def plain():
        z = stats.zscore(raster)
        copies = (assemblies.shifted(z, seed) for seed in range(n))
        return [linalg.eigvalsh(copy.T @ copy / len(copy))[-1] for copy in copies]

    def ours():
        return assemblies.shifted_tops(raster, np.arange(n))

    step = f"Null of the assemblies, {rois:,} ROIs, {n} shifts"
    return step, "SciPy's `eigvalsh` of each copy's correlations", ours, plain, 1e-3


def cases():
    calcium.searchlight(*problem(100, 1))  # compile
    yield searchlight_case(100, 20)
    yield searchlight_case(400, 20)
    yield searchlight_case(400, 200)
    for n_spots in (20, 200):
        yield corrected_case(n_spots)
    for rois in (300, 3000):
        yield generalisation_case(rois)
    for rois in (300, 3000):
        yield shifts_case(rois)
