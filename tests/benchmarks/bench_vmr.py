import json
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from ethobook import validation, vmr
from ethobook.validation import classifiers
from ethobook.vmr import cp, design, search, selectors, windows
from scipy import stats
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.stats.multitest import multipletests
from tensorly.decomposition import parafac


def filter_case(plates):
    fish = vmr.simulate(11, plates=plates)
    X, y = vmr.matricize(fish, "Concat9Meas").to_numpy(), fish["group"].values

    def plain():
        wild = y == "WT"
        p = [stats.mannwhitneyu(x[wild], x[~wild], method="asymptotic").pvalue for x in X.T]
        return multipletests(np.nan_to_num(p, nan=1), method="holm")[1]

    def ours():
        return selectors.RankSumFilter().fit(X, y).pvalues_

    return (
        f"Filter, {len(X)} larvae × 2,700 features",
        "SciPy, feature by feature",
        ours,
        plain,
        1e-9,
    )


def permutation_case(plates, n=99):
    fish = vmr.simulate(12, plates=plates, after=60)
    keep = vmr.larvae(fish).groupby("plate").cumcount().to_numpy() < 44  # equal training sets
    X, y, plate = (
        windows.features(fish[keep]),
        fish["group"].values[keep],
        fish["plate"].values[keep],
    )
    folds = validation.unit_folds(plate.astype(int) % 4, y)
    shuffled = validation.permutations(y, n, within=plate)

    def plain():
        ridge = make_pipeline(StandardScaler(), RidgeClassifier(alpha=len(folds[0][0])))
        score = partial(cross_val_score, ridge, X.to_numpy(), cv=folds, scoring="roc_auc")
        return [score(y=labels).mean() for labels in shuffled]

    def ours():
        return validation.ridge_permutation_test(X, y, folds, shuffled).null

    return (
        f"Group test, {len(X)} larvae, {n} shuffles",
        "a loop of cross_val_score",
        ours,
        plain,
        1e-9,
    )


def cp_case(plates, rank=5):
    tensor = np.ascontiguousarray(vmr.simulate(15, plates=plates).values)

    def plain():
        options = {"tol": cp.TOLERANCE, "l2_reg": cp.RIDGE, "random_state": 0}
        return np.vstack(parafac(tensor, rank, 50, "random", **options).factors)

    def ours():
        return np.vstack(cp.factorise(tensor, rank, 50, 0))

    return f"CP of rank {rank}, {len(tensor)} larvae", "TensorLy's `parafac`", ours, plain, 1e-5


def grid_case(plates):
    fish = vmr.simulate(13, plates=plates, after=40)
    y = np.unique(fish["group"].values, return_inverse=True)[1]
    folds, selector = (
        design.plate_folds(fish["plate"].values, y),
        selectors.paper_selector("off", "quick"),
    )
    sets = [(m, s) for m in ("TotalDistance", "Concat9Meas") for s in search.SELECTIONS]
    recipes = search.candidates(sets, "quick")

    def ours():
        return search.cross_validate(fish, y, folds, recipes, selector=selector)["auroc"]

    def plain():
        steps = {"full": "passthrough", "filter": selector.first, "embedded": selector.second}
        steps |= {
            how: selectors.Combined(selector.first, selector.second, how)
            for how in selectors.COMBINATIONS
        }
        grid = [
            {
                "flatten": [vmr.Matricize(r.matricization)],
                "select": [steps[r.selection]],
                "model": [classifiers.classifier(r.classifier, json.loads(r.settings), (140, 16))],
            }
            for r in recipes
        ]
        pipeline = Pipeline([(name, options[0]) for name, options in grid[0].items()])
        with warnings.catch_warnings(action="ignore"):
            found = GridSearchCV(
                pipeline, grid, scoring="roc_auc", cv=folds, error_score=0.5, refit=False
            )
            scores = found.fit(fish, y).cv_results_["mean_test_score"]
        return pd.DataFrame(recipes).assign(s=scores).groupby(search.KEYS, sort=False)["s"].max()

    return (
        f"Grid of {len(recipes)} recipes, {len(fish)} larvae, {len(folds)} folds",
        "a Pipeline in GridSearchCV",
        ours,
        plain,
        0.02,
    )


def reading_case(folder, plates):
    vmr.write_example(folder, seed=14, plates=plates)

    def plain():
        tables = (pd.read_csv(folder / f"plate{n + 1}.xls", sep="\t") for n in range(plates))
        tensors = [
            t.set_index(["location", "start"])[vmr.tensor.MEASUREMENTS].to_xarray() for t in tables
        ]
        return tensors[0].to_array().values[:, 0, 331]

    def ours():
        return vmr.load(folder).loc["1:A01", :, 1]

    return f"Reading {plates} plates", "pandas and xarray, with no checks", ours, plain, 0


def cases():
    for plates in (6, 60):
        yield filter_case(plates)
    for plates in (4, 40):
        yield permutation_case(plates)
    for plates in (4, 40):
        yield grid_case(plates)
    for plates in (6, 60):
        yield cp_case(plates)
    with tempfile.TemporaryDirectory() as scratch:
        for plates in (3, 30):
            yield reading_case(Path(scratch, str(plates)), plates)
