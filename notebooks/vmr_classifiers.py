# ---
# jupyter:
#   jupytext:
#     cell_metadata_filter: tags,-all
#     formats: ipynb,py:percent
#     notebook_metadata_filter: kernelspec,jupytext,-jupytext.text_representation
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which larva is the mutant? Selecting features and classifiers
#
# On average, larvae with poor sight respond less to a change of light. A drug screen needs more
# than an average: it must judge single larvae, on a plate that nobody has seen before. **How well
# can one larva's group be told from its swimming, and which seconds give it away?**
#
# [Wang and colleagues (2025)](https://doi.org/10.1016/j.compbiomed.2025.110959) crossed five ways
# of flattening the data with five ways of selecting features and seven classifiers. We rebuild that
# search, score it on unseen plates, and set it against one simple threshold and a model of our own.

# %% [markdown] tags=["lesson"]
# **You will learn to** select features with a test and with a forest, read a large grid of results
# with due suspicion, and nest a search inside cross-validation. **You need**
# [the previous chapter](vmr_tensors.ipynb). **Allow** 90 minutes.

# %% tags=["parameters"]
data: str = "simulated"  # simulated, public, a data set name, or a folder with experiment.csv
stimulus: str = "off"  # The light change to analyse (off | on)
before: float = 30.0  # Seconds to keep before the light change
after: float = 300.0  # Seconds to keep after it
group_by: str = "group"  # Column of the plate map or sheet that defines the groups
control: str = ""  # The reference group; if empty, a usual name such as WT or control
exclude_groups: list[str] = []  # Groups to leave out
repair: bool = True  # Undo constants that an earlier normalisation added to each larva
remove: list[str] = ["light", "batch", "baseline"]  # Effects to remove (light | batch | baseline)
cp_rank: int = 3  # Number of CP components
split: str = "plate"  # Keep plates whole in the grid, or mix them as the paper did (plate | larva)
seed: int = 0  # Seed of the simulation, the folds and the models
n_jobs: int = 1  # Processes to use; results do not depend on it
scheduler: str = ""  # A Dask scheduler to send the work to, such as tcp://node01:8786
effort: str = "quick"  # Small grids, or the published ones, which take hours (quick | paper)

# %% tags=["setup"]
import numpy as np
import pandas as pd
from ethobook import parallel, validation, vmr
from ethobook.book import report
from ethobook.validation import plots as score_plots
from ethobook.vmr import (
    correction,
    design,
    exercises,
    inference,
    matrices,
    model_plots,
    models,
    plots,
    search,
    selectors,
    tensor,
    windows,
)
from scipy import stats

report.start()
parallel.connect(scheduler)

# %% [markdown]
# ## The data

# %%
activity = vmr.load(
    data,
    stimulus=stimulus,
    before=before,
    after=after,
    group_by=group_by,
    control=control,
    exclude_groups=exclude_groups,
    repair=repair,
    seed=seed,
)

# %%
report.source(activity.attrs["provenance"])
report.describe(design.describe(activity))

# %% [markdown]
# Mean curves can look far apart, but a classifier gets one noisy larva at a time. Here is the
# median larva of each group. Could you tell them apart without the titles?

# %%
report.figure(
    plots.typical_larvae(activity),
    "typical_larvae",
    alt="Distance against time for one larva of each group.",
)

# %% [markdown]
# The models get the corrected tensor, stripped of group and well. Before looking any further, we
# lock away about a fifth of the larvae as a **holdout**. By default these are whole plates, for the
# reason given in [honest validation](honest_validation.ipynb).

# %%
usable, why_not = design.comparable(activity)
if why_not:
    report.skip("some larvae" if len(usable) else "every step below", why_not)

if len(usable):
    X = tensor.unlabelled(vmr.remove_effects(usable, remove))
    y, remark = design.classes(usable)
    reference = usable.attrs["groups"][0]
    train, test, inner_folds = design.holdout(usable, split, seed)

# %% tags=["fold"]
if len(usable):
    shared_plates = set(X["plate"].values[train]) & set(X["plate"].values[test])
    report.say(
        f"{len(train)} larvae for training, in {len(inner_folds)} folds, and {len(test)} held out. "
        f"Plates on both sides: {len(shared_plates)}.",
        holdout_larvae=len(test),
    )
    if spare := len(y) - len(train) - len(test):
        report.say(
            f"To bound its time, the search leaves out {spare} larvae, on plates drawn at random. "
            "The final comparison scores them all."
        )
    if remark:
        report.say(remark)

# %% [markdown]
# As in [the previous chapter](vmr_tensors.ipynb), we first make sure that nothing gives the groups
# away *before* the light changes.

# %% tags=["fold"]
if len(usable) and vmr.before(usable).size:
    check = inference.prestimulus_check(usable, seed, n_jobs)
    words, worrying = inference.prestimulus_verdict(check)
    (report.warn if worrying else report.say)(words, prestimulus_auroc=check["score"])

# %% [markdown]
# ## Selecting features with a test
#
# With thousands of features and a few hundred larvae, a classifier can fit noise. Most features are
# single seconds in which nothing special happens, so it may pay to keep only a few.
#
# The **filter** method judges each feature alone, and asks two things of it.
#
# 1. *Is the difference real?* A rank-sum (Mann-Whitney) test compares the groups. Among 2,700
#    tests, 27 would pass $p < 0.01$ by luck, so **Holm's correction** multiplies the smallest of
#    $F$ p-values by $F$, the next by $F - 1$, and so on, until one fails to stay below 0.01.
# 2. *Is it large?* The **fold change**, the control's mean over the other group's, must exceed 1.5
#    in either direction (1.3 for light-on).
#
# With more than two groups, we use the Kruskal-Wallis test and the largest mean over the smallest.
# A *volcano plot* shows both criteria at once: kept features lie in the upper corners.

# %%
if len(usable):
    fitted = {}
    for method in matrices.methods(X):
        selector = selectors.paper_selector(stimulus, effort, seed, reference)
        fitted[method] = selector.fit(vmr.matricize(X[train], method), y[train])

# %%
if len(usable):
    report.figure(
        model_plots.selections(fitted, "filter"),
        "volcano",
        alt="A volcano plot for each matricization, with the kept features in orange.",
    )

# %% [markdown]
# ## Selecting features with a forest
#
# A decision tree asks questions such as "was `lardist.2` above 0.1 cm?", each chosen to leave the
# larvae on either side as unmixed as possible. If a share $p_k$ of them belong to group $k$, their
# mixing is the *Gini impurity*
#
# $$G = 1 - \sum_k p_k^2.$$
#
# A **random forest** grows many trees on resampled larvae and random subsets of the features. A
# feature's *importance* is its share of all the impurity that the forest removed. Because selection
# comes out of fitting a model, this is called an **embedded** method.
#
# The authors drew each cut-off by eye. We need a rule that can run inside folds, so we keep
# features more than **three standard deviations above the mean importance** (the dotted line).

# %%
if len(usable):
    report.figure(
        model_plots.selections(fitted, "embedded"),
        "ranking",
        alt="The ten most important features of each matricization, with the cut-off.",
    )

# %% [markdown]
# The two selections can be combined: their **intersection** is cautious and their **union**
# generous. Keeping the *full* set is the fifth choice. Here is the number of features in each, as
# in the paper's Table 2.

# %% tags=["fold"]
if len(usable):
    masks = {method: selector.masks() for method, selector in fitted.items()}
    counts = pd.DataFrame(masks).map(np.sum).rename_axis("selection")
    report.table(counts, "table2_feature_counts")
    empty = (counts == 0).sum(axis=None)
    report.say(
        f"Empty sets: {empty} of {counts.size}. They get a dash in the figures below."
        if empty
        else "Every selection keeps at least one feature.",
        filter_counts=counts.loc["filter"].sum(),
        embedded_counts=counts.loc["embedded"].sum(),
    )

# %% [markdown]
# ## Seven classifiers
#
# | | Classifier | How it decides | Settings searched |
# |---|---|---|---|
# | SVM | support vector machine | the boundary with the widest margin | the boundary's shape |
# | NB | naive Bayes | multiplies the evidence of each feature | normal or smoothed densities |
# | KNN | nearest neighbours | a vote of the most similar larvae | the number of voters |
# | DT | decision tree | a chain of yes-or-no questions | the measure of impurity |
# | RF | random forest | a vote of many trees | trees, features per question |
# | XGB | gradient boosting | trees that mend each other's errors | step size, depth, pruning |
# | MLP | neural network | two layers of weighted sums | width, step size |

# %% [markdown] tags=["lesson"]
# With only two features we can draw what each one learns. Below, each classifier is given simulated
# larvae's early and late swimming, and the background shows the group that it would call. The
# larvae that did not move at first form one column on the left. Trees cut the plane into boxes, the
# SVM and naive Bayes draw smooth borders, and the forest fences off single larvae, which is a sign
# of fitting noise.

# %% tags=["lesson", "fold"]
report.figure(
    model_plots.boundaries(vmr.simulate(seed=2, plates=3)),
    "boundaries",
    alt="Seven classifiers' decision regions on the same two features.",
)

# %% [markdown]
# Settings that are not learnt from the data are **hyperparameters**. A *grid search* tries each
# combination in cross-validation on the training larvae, and we repeat the feature selection inside
# every fold. With `effort="quick"` each classifier tries one or two settings, forests have 40 to 60
# trees and the network trains briefly. `"paper"` tries all 196 published settings.

# %%
if len(usable):
    shared = {
        "selector": selectors.paper_selector(stimulus, effort, seed),
        "seed": seed,
        "cp_rank": cp_rank,
    }
    # A recipe is a matricization, a selection, a classifier and its settings.
    recipes = search.candidates([*search.feature_sets(X), ("CP", "full")], effort)
    validated = search.cross_validate(X[train], y[train], inner_folds, recipes, n_jobs, **shared)

    # Refit with the best settings on all training larvae, and only then open the holdout.
    trainer = search.Trainer(X[train], y[train], **shared)
    tested = trainer.score(search.recipes_of(validated), X[test], y[test], positive=reference)
    grid = search.with_holdout(validated, tested)

# %% [markdown]
# Here is the whole search, laid out as the paper's Table 3. Do not hunt for the darkest cell:
# neighbouring cells differ mostly by luck. Read it in bands. Which *rows* are dark whatever the
# classifier? Which *columns* cope with the full sets, where most features are noise?

# %%
if len(usable):
    report.figure(
        model_plots.grid(grid),
        "table3_cross_validation",
        alt="Cross-validated AUROC of every matricization, selection and classifier.",
    )

# %% [markdown]
# Now the holdout, as in the paper's Table 4. Each cell shows the index, or the concatenation, that
# did best *in cross-validation*. The holdout is small, so expect the order to change, and all the
# scores to rise or fall together if its larvae happen to be easy or hard.

# %% tags=["fold"]
if len(usable):
    report.figure(
        model_plots.holdout(grid),
        "table4_holdout",
        alt="Holdout AUROC by classifier and selection, for indices and for concatenations.",
    )
    matricized = grid[grid["strategy"] != "CP"]
    champion = matricized.loc[matricized["cv_auroc"].idxmax()]
    report.say(
        f"Cross-validation chooses {champion['classifier']} on {champion['matricization']} "
        f"({champion['selection']}), with AUROC {champion['cv_auroc']:.2f} there and "
        f"{champion['auroc']:.2f} on the holdout. Picking from the whole grid by the holdout "
        f"itself would have let us claim {matricized['auroc'].max():.2f}.",
        best_cv_auroc=champion["cv_auroc"],
        chosen_holdout_auroc=champion["auroc"],
        best_holdout_auroc=matricized["auroc"].max(),
    )

# %% [markdown]
# AUROC scores a ranking. A screen must also make a call on each larva, and
# [the other metrics](honest_validation.ipynb) score those calls. Following the paper's Table 5,
# here is each classifier on the feature set that cross-validation chose for it. As in the paper,
# *sensitivity* is the share of control larvae that were recognised; with more than two groups, the
# metrics are averages over groups.

# %% tags=["fold"]
if len(usable):
    best = search.winners(matricized, "classifier")
    report.figure(
        model_plots.metrics(best),
        "table5_metrics",
        alt="Six holdout metrics for each classifier on its best feature set.",
    )

# %% [markdown]
# ### CP scores as features
#
# CP squeezes each larva into a few scores without using labels. Does that beat a full matrix? The
# decomposition is fitted on the training larvae of each fold, and the others are projected onto it.
# Compare the last column of each panel with the others: compression should help most in the rows
# where the full matrices do worst.

# %% tags=["fold"]
if len(usable):
    report.figure(
        model_plots.cp_comparison(grid),
        "cp_comparison",
        alt="AUROC of each classifier on the full matrices and on CP scores.",
    )
    full = grid[grid["selection"] == "full"].pivot(
        index="classifier", columns="matricization", values="cv_auroc"
    )
    wins = (full["CP"] > full.drop(columns="CP").max(axis=1)).sum()
    report.say(
        f"In cross-validation, CP beats every full matrix for {wins} of {len(full)} classifiers.",
        cp_mean_auroc=full["CP"].mean(),
    )

# %% [markdown]
# ## Windows that widen with time
#
# Single seconds suit a startle, which is over in a moment. They suit a slow response badly: whether
# a larva happens to swim in second 147 is nearly a coin toss, though its mean over two minutes is
# steady. So our own features average over **windows** that start at one second and widen. We add a
# few summaries of the whole response, such as the distance per bout, and replace each value by its
# rank within the plate.
#
# The map shows how well each window, alone, separates the control from the rest. Above 0.5 the
# control has the higher values.

# %%
if len(usable):
    features = windows.features(usable, remove)

# %%
if len(usable):
    report.figure(
        model_plots.separation(windows.separation(features, y == reference), reference),
        "windows",
        alt="AUROC of each measurement in each time window, used alone.",
    )

# %% [markdown]
# ## The comparison
#
# The grid's best cell is [the best of many](honest_validation.ipynb), and one holdout is too small
# to settle much. So three models now meet on the same folds, each plate being held out in turn
# (with more than ten plates, a fifth of them at a time; with one, a fifth of its larvae).
#
# - **baseline**: one threshold on the distance swum in the first seconds.
# - **paper**: the search above, repeated *inside* every training fold. To save time, three cheap
#   classifiers screen all feature sets, and the other four compete on the best two.
# - **recommended**: the windows, given to a logistic regression and to a forest whose trees pick
#   their thresholds at random (*extra-random trees*). The two probabilities are averaged. Its
#   settings are fixed, so there is nothing to search.
#
# The recommended model alone has the time before the change as a window, which lets it judge each
# response against that larva's own habits. If the groups already differed then, part of its lead
# comes from there.

# %%
if len(usable):
    folds = design.plate_folds(X["plate"].values, y, seed=seed)
    units, pooled = design.units(X)
    contestants = {
        "baseline": (models.EarlyDistance(), X),
        "paper": (models.PaperWorkflow(stimulus, effort, seed), X),
        "recommended": (models.recommended(seed), features),
    }
    trained, parts = {}, []
    for name, (model, inputs) in contestants.items():
        trained[name] = validation.fit_folds(model, inputs, y, folds, n_jobs)
        copies = {name: trained[name]}  # one for each fold
        parts.append(validation.predict_folds(copies, inputs, y, units, folds, features.index))
    predictions = pd.concat(parts)
    report.table(predictions, "predictions_group", show=False)

# %% [markdown]
# Each small dot is one plate. Plates differ for all three models alike, so the intervals overlap
# even when one model wins on every plate. The fair test is the *paired* difference, in brackets
# below.

# %%
if len(usable):
    scores = validation.compare(predictions, pooled=pooled, seed=seed)
    per_plate = None if pooled else validation.unit_scores(predictions)

# %%
if len(usable):
    report.table(scores, "comparison", show=False)
    report.figure(
        score_plots.comparison(scores, per_plate),
        "comparison",
        alt="AUROC of the baseline, paper and recommended models, with intervals.",
    )
    report.finding(validation.verdict(scores), **scores["score"].add_suffix("_auroc"))
    report.caveat(
        "The scores say that the groups can be told apart, or not, but not why. "
        + design.scope(usable)
    )

# %% [markdown]
# ### What does the recommended model rely on?
#
# Shuffle one measurement, or one window, among the held-out larvae, and see how far the score
# falls. A short bar does not mean "unimportant": measurements that say the same thing cover for one
# another. Nor does a long bar for `before` mean that the groups differed then: it may serve as each
# larva's yardstick. The bar `whole` stands for all the summaries of the whole response.

# %%
if len(usable):
    drops = windows.importance(trained["recommended"], features, y, folds, seed)

# %% tags=["fold"]
if len(usable):
    report.table(drops, "importance", show=False)
    report.figure(
        model_plots.importance(drops),
        "importance",
        alt="The fall in AUROC when each measurement, or each window, is shuffled.",
    )
    top = drops.loc[drops.groupby("kind")["drop"].idxmax()].set_index("kind")["name"]
    report.say(
        f"The largest falls come from {top['measurement']} and from the window {top['window']}.",
        largest_drop=drops["drop"].max(),
    )

# %% [markdown] tags=["lesson"]
# ## Take-aways
#
# - How you summarise time usually matters more than which classifier you pick.
# - Selection rescues classifiers that cannot ignore useless features, but a filter on single
#   seconds misses most of a difference that is spread thinly over minutes.
# - A search is part of the model. Score it on plates that took no part in it, beside a baseline.
#
# The [findings page](../findings/vmr.md) shows how all this turns out on the authors' real larvae.
#
# ## Quiz

# %% [markdown] tags=["quiz"]
# 1. The smallest of 2,700 p-values is 0.00001. Does that feature pass the filter's test at 0.01?
#    (a) yes (b) no (c) it depends on the second smallest
# 2. A tree's node holds 30 wild types and 10 mutants. Its Gini impurity is about (a) 0.1 (b) 0.25
#    (c) 0.38 (d) 0.75.
# 3. You pick the best of 175 recipes by its holdout AUROC, which is 0.90. On a new plate you should
#    expect (a) less (b) about 0.90 (c) more.

# %% [markdown] tags=["answer"]
# 1. (b). Holm multiplies it by 2,700, which gives 0.027.
# 2. (c). $1 - 0.75^2 - 0.25^2 = 0.375$.
# 3. (a). The winner was partly the luckiest on those larvae, and its luck will not come along.

# %% [markdown] tags=["lesson"]
# ## Exercises
#
# They use larvae of their own, which change with `seed`.

# %% [markdown] tags=["exercise"]
# ### 1. What does Holm's correction buy?
#
# In these simulated larvae the groups are alike. Given the wild types' rows of `matrix` and the
# mutants', `stats.mannwhitneyu` tests every column at once. How many p-values fall below 0.05, and
# how many after `validation.holm`? Give the two counts as a list.

# %% tags=["solution"]
alike = vmr.simulate(seed + 3, effect=0, plates=3)
matrix, is_wild = vmr.matricize(alike, "Concat9Meas"), alike["group"].values == "WT"
# Your answer:
p = stats.mannwhitneyu(matrix[is_wild], matrix[~is_wild]).pvalue
alarms = [(p < 0.05).sum(), (validation.holm(p) < 0.05).sum()]

# %% tags=["check"]
exercises.false_alarms(alarms, matrix, is_wild)

# %% [markdown] tags=["exercise"]
# ### 2. A clue in a published table
#
# In the paper's Table 5, AUROC equals accuracy in every row. Find out how that can happen: call a
# larva wild type if its `distance` is *above* the median, and compute the AUROC *of the calls*.
# Compare it with their balanced accuracy.

# %% tags=["solution"]
fish = vmr.simulate(seed + 2, plates=3)
wild = fish["group"].values == "WT"
distance = vmr.total_distance(fish).sel(time=[1, 2]).sum("time").values
# Your answer:
called = distance > np.median(distance)
auroc_of_calls = validation.auroc(wild, called)

# %% tags=["check"]
exercises.hard_labels(auroc_of_calls, wild, distance)

# %% [markdown] tags=["exercise"]
# ### 3. Without the startle
#
# Suppose the camera is blinded for ten seconds after the change. Using `fish`, score the total
# distance from time 10 on: find its AUROC for wild types on each plate, and average over plates.
# Then think: would the filter have selected any of those seconds?

# %% tags=["solution"]
plates = fish["plate"].values
# Your answer:
late = vmr.total_distance(fish).sel(time=slice(10, None)).sum("time").values
by_plate = [validation.auroc(wild[plates == p], late[plates == p]) for p in np.unique(plates)]
late_auroc = np.mean(by_plate)

# %% tags=["check"]
exercises.late_score(late_auroc, fish)

# %% [markdown]
# ## Appendix
#
# The features that either method selected from the training larvae.

# %% tags=["appendix"]
if len(usable):
    report.table(selectors.selected_features(fitted), "selected_features")

# %% [markdown]
# Each classifier's best feature set and hyperparameters.

# %% tags=["appendix"]
if len(usable):
    chosen = best[["classifier", "matricization", "selection", "features"]]
    report.table(chosen.assign(hyperparameters=best["settings"].replace('[{}"]', "", regex=True)))

# %% [markdown]
# The numbers behind Tables 3 to 5, with the chosen hyperparameters. `cv_auroc` comes from
# cross-validation, and the other scores from the holdout.

# %% tags=["appendix"]
if len(usable):
    report.table(grid, "grid")
    report.table(best, "table5_metrics", show=False)

# %% [markdown]
# What the nested search chose in each fold. If the choice keeps changing, the data do not favour
# one recipe.

# %% tags=["appendix"]
if len(usable):
    report.table(pd.DataFrame(model.chosen_ for model in trained["paper"]), "nested_choices")

# %% [markdown]
# ## Methods

# %%
report.methods(
    f"We analysed the response to light-{stimulus}. {design.describe(activity)}",
    why_not,
    len(usable) > 0
    and f"Effects removed without using the groups: "
    f"{', '.join(correction.removable(usable, remove)) or 'none'}. Three models "
    f"[@pedregosa2011] were scored on the same {len(folds)} folds of held-out "
    f"{'larvae' if X['plate'].to_series().nunique() == 1 else 'plates'}: a threshold on early "
    f"distance; the published search over matricizations, selections and classifiers [@wang2025], "
    f"with {'reduced' if effort == 'quick' else 'its full'} grids, nested in each training fold "
    "[@varma2006]; and the mean of a logistic regression and extra-random trees on windowed "
    f"features. The seed was {seed}.",
    len(usable) > design.MAX_SEARCHED
    and f"Each search used random whole plates with about {design.MAX_SEARCHED:,} larvae at most. "
    "The winner of a nested search was then fitted on all training larvae, or on up to "
    f"{models.MAX_SVM_LARVAE:,} if it was an SVM.",
)
