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
# # Larvae in the dark: behaviour as a tensor
#
# A week-old zebrafish is about four millimetres long, and it can already see. Put one in each well
# of a plate, switch off the light, and within two seconds many of them dart away; then they keep
# swimming, as if searching. This is the **visual-motor response**. A larva with a failing retina
# responds less, so the assay can screen for drugs that save sight.
#
# [Wang and colleagues (2025)](https://doi.org/10.1016/j.compbiomed.2025.110959) compared wild-type
# larvae with *Q344X* larvae, a model of the blinding disease retinitis pigmentosa. Their tracker
# gave nine numbers per larva per second. Most statistical methods want a flat table, so the
# question of this chapter is: **how do we turn such a block of numbers into a table without losing
# the biology, or smuggling in the answer?**

# %% [markdown] tags=["lesson"]
# **You will learn to** read a tensor, remove nuisance effects safely, flatten it in five ways, and
# decompose it. **You need** [honest validation](honest_validation.ipynb). **Allow** 75 minutes.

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
covariates: list[str] = []  # Columns to adjust the group effects for
seed: int = 0  # Seed of the simulation, the folds and the models
n_jobs: int = 1  # Processes to use; results do not depend on it
scheduler: str = ""  # A Dask scheduler to send the work to, such as tcp://node01:8786
effort: str = "quick"  # Try CP ranks up to 8, or up to 50 as the authors did (quick | paper)

# %% tags=["setup"]
import numpy as np
import pandas as pd
from ethobook import groups, parallel, validation, vmr
from ethobook.book import report
from ethobook.validation import plots as score_plots
from ethobook.vmr import (
    apparatus,
    correction,
    cp,
    design,
    exercises,
    inference,
    matrices,
    model_plots,
    plots,
    tensor,
)
from sklearn.linear_model import LogisticRegression

report.start()
parallel.connect(scheduler)

# %% tags=["lesson"]
report.figure(
    apparatus.draw(),
    "apparatus",
    alt="A camera looks down on a plate of 48 wells, one larva in each, lit from below in a box.",
)

# %% [markdown]
# ## The recording
#
# Loading says where the data came from, and what was repaired or left out. A well in which the
# tracker found no animal is left out: its zeros would otherwise pass for a paralysed larva.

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
report.source(activity.attrs["provenance"])

# %% [markdown]
# ZebraLab, the tracker, sorts each moment into one of three speeds: inactive (`ina`), small (`sml`)
# and large (`lar`) movement. In the paper the limits were 0.6 and 1 cm/s, so even "inactive" covers
# slow swimming. For each speed and each time bin it reports a count of episodes (`ct`), their
# duration (`dur`) and the distance covered (`dist`). So `larct` counts large movements.
#
# Here is the control larva whose total distance is the median. Larvae swim in short bouts, so with
# fine bins expect spikes and many zeros.

# %% tags=["fold"]
larvae = vmr.larvae(activity)
typical = tensor.median_larva(activity, activity.attrs["groups"][0])
report.figure(
    plots.recording(activity, typical),
    "one_larva",
    alt="Each measurement of one larva against time, around the light change.",
)

# %% [markdown]
# Stack one such sheet for every larva and you have a **tensor**, a table with more than two
# directions. We write $x_{nmt}$ for larva $n$, measurement $m$ and time $t$. In Python it is an
# xarray `DataArray`, which lets us pick by name: `activity.sel(time=0)`.

# %% tags=["fold"]
n_larvae, n_measurements, n_bins = vmr.after(activity).shape
report.describe(
    f"From light-{stimulus} on, the tensor is {n_larvae} larvae × {n_measurements} measurements × "
    f"{n_bins} time bins, and {(activity == 0).mean().item():.0%} of all values are zero.",
    shape=[n_larvae, n_measurements, n_bins],
    groups=activity.attrs["groups"],
)
report.table(pd.crosstab(larvae["group"], "plate " + larvae["plate"]), "larvae_per_plate")

# %% [markdown]
# Look at all larvae before you average them. In this picture each row is one larva. A vertical
# stripe is a response that they share; horizontal stripes are individuals, or plates.

# %%
report.figure(
    plots.raster(activity), "raster", alt="Distance against time for every larva, by group."
)

# %% [markdown]
# ## Removing what is not biology
#
# Three things change how much a larva swims, whatever its group:
#
# - **light**: wells in the middle of a plate are lit more brightly than those at the edge;
# - **batch**: each plate has its own day, temperature and handling;
# - **baseline**: some larvae were more restless before anything happened.
#
# For each measurement we predict a larva's mean response from these three alone, and divide by the
# resulting *gain*, which is 1 for an average larva:
#
# $$g_n = \exp(a_{\text{plate}(n)} + b\,\text{light}_n + c\,\text{baseline}_n),
# \qquad x'_{nt} = x_{nt} / g_n.$$
#
# A regression finds $a$, $b$ and $c$, and the groups play no part in it. After correction, the
# plates' means should line up.

# %%
corrected = vmr.remove_effects(activity, remove)

# %% tags=["fold"]
report.figure(
    plots.plate_levels(activity, corrected),
    "correction",
    alt="Each larva's mean distance by plate, before and after correction.",
)
removed = correction.removable(activity, remove)
report.say(f"Effects removed: {', '.join(removed) or 'none'}.", removed=removed)
if absent := [effect for effect in groups.as_list(remove) if effect not in removed]:
    report.skip(
        " and ".join(absent),
        "Light needs a light map, batch two plates, and baseline some time before the change.",
    )
if "light" in removed and correction.light_follows_group(activity):
    report.warn(
        "The groups sit under different light, so removing its effect also removes part of their "
        "difference from the curves and the models. The group effects below are not affected."
    )

# %% [markdown]
# Correction has a price. If one group is always restless, removing the baseline removes part of
# that difference, and if a plate holds one group only, removing the batch removes all of it.

# %% [markdown] tags=["lesson"]
# ### How a correction can give the answer away
#
# Here is a tempting way to remove baselines: on each plate, subtract each *group's* mean activity
# before the light change. We try it on simulated larvae whose two groups are **the same in every
# way**.

# %% tags=["lesson"]
alike = vmr.simulate(seed=1, effect=0, plates=4)

table = vmr.larvae(alike)
baselines = vmr.before(alike).mean("time").to_pandas()
group_baselines = baselines.groupby([table["plate"], table["group"]]).transform("mean")
leaky = alike.copy(data=alike.values - group_baselines.to_numpy()[:, :, None])

# %% [markdown] tags=["lesson"]
# It looks harmless. But most seconds were exactly zero, and zero minus a group's baseline is a
# number that only that group has. Each dot below is 24 larvae or so, lying on top of one another.

# %% tags=["lesson"]
report.figure(
    plots.resting_values(leaky),
    "leak",
    alt="After the subtraction, each group on each plate has a resting value of its own.",
)

# %% [markdown] tags=["lesson"]
# Every resting larva now wears its genotype like a badge. The gap may be tiny, but it has no noise.
# A simple check finds such marks: **try to tell the groups apart before the stimulus**, when there
# should be little to see. We give only the 30 seconds before the light change to a *random forest*,
# a classifier built from thresholds that [the next chapter](vmr_classifiers.ipynb) opens up.

# %% tags=["lesson"]
clean_score = inference.prestimulus_check(alike)["score"]
leaky_score = inference.prestimulus_check(leaky)["score"]

# %% tags=["lesson"]
report.say(
    f"AUROC before the stimulus: {clean_score:.2f} as recorded, and {leaky_score:.2f} after "
    "subtracting group baselines.",
    lesson_clean_auroc=clean_score,
    lesson_leaky_auroc=leaky_score,
)

# %% [markdown] tags=["lesson"]
# Identical groups are now told apart perfectly, and cross-validation did not protect us, because
# the labels got into the data before the folds were made. This is no invented danger: the tensors
# published with the paper [carry such a mark](../findings/vmr.md).
#
# The check breaks our usual rule on purpose: its folds *split* each plate. The badge differs from
# plate to plate, so a model tested on a whole new plate would often miss it.

# %% [markdown]
# ## Can the groups be told apart before the stimulus?
#
# Now for the data of this run. A random forest sees only the time before the light change, and an
# AUROC near 0.5 is reassuring. From here on we compare the `usable` larvae: those that share a
# plate with another group.

# %% tags=["fold"]
usable, why_not = design.comparable(activity)
if why_not:
    report.skip("comparing some larvae" if len(usable) else "comparing groups", why_not)

if len(usable) and vmr.before(usable).size:
    check = inference.prestimulus_check(usable, seed, n_jobs)
    words, worrying = inference.prestimulus_verdict(check)
    (report.warn if worrying else report.say)(words, prestimulus_auroc=check["score"])
elif len(usable):
    report.skip("the check", "Nothing was recorded before the light change.")

# %% [markdown]
# ## The response
#
# Now average the corrected larvae of each group. Look for two things: a sharp peak in the first
# seconds, the *startle*, and a slower change that lasts for minutes.

# %%
report.figure(
    plots.responses(corrected),
    "response",
    alt="Mean distance of each group against time, with standard errors.",
)

# %% [markdown]
# How large is the difference? We compare each group's recorded speeds with the control's *on the
# same plates*, in three periods: before the change, its first three seconds (or first bin), and the
# rest. With five or more plates, the interval comes from leaving out one plate at a time, so it
# speaks of new plates. With fewer it is over larvae, and speaks of these plates alone.

# %%
if len(usable):
    effects = inference.effects(usable, covariates, remove)

# %% tags=["fold"]
report.table(inference.summarise(activity), "units", show=False)
if len(usable):
    report.figure(
        model_plots.effects(effects, activity),
        "effects",
        alt="Each group's difference in speed from the control, with intervals, in each period.",
    )
    report.finding(
        inference.effects_verdict(effects, usable),
        early_effect=effects.set_index("outcome").loc[["speed_early"], "effect"].iloc[0],
    )
    if untested := effects["p"].isna().sum():
        report.skip(f"{untested} comparisons", "Too few larvae have values, or none of them moved.")

# %% [markdown] tags=["lesson"]
# The simulator makes the groups exactly alike before light-off. So if a run on simulated larvae
# lists "before", as seed 0 does, you are looking at a false alarm. Notice how small it is beside
# the others.

# %% [markdown]
# Three periods are a coarse summary. The **group test** asks the wider question of whether the
# groups differ in *any* measurement or window. A linear classifier is scored on held-out plates,
# then refitted and scored 999 more times with the labels
# [shuffled within each plate](honest_validation.ipynb).

# %%
if len(usable):
    test = inference.group_test(usable, seed=seed, remove=remove, n_jobs=n_jobs)

# %% tags=["fold"]
if len(usable):
    report.figure(
        score_plots.null(test, "AUROC on held-out larvae"),
        "group_test",
        alt="The classifier's score with the real labels, against its scores with shuffled labels.",
    )
    finding = "The groups differ" if test.p <= 0.05 else "No difference between the groups is shown"
    report.finding(
        f"{finding} in the group test (AUROC {test.score:.2f}, p = {test.p:.3f}).",
        group_p=test.p,
        group_test_auroc=test.score,
    )
    report.caveat(
        "A weaker response need not mean worse sight: larvae that swim poorly give one too. "
        + design.scope(usable)
    )

# %% [markdown]
# ## Flattening the tensor
#
# Classifiers want one row per larva. Making that table is called **matricization**, and there are
# two ways to do it. An *index* merges the measurements of each second into one number.
# *Concatenation* keeps them all, side by side.

# %% tags=["lesson"]
report.figure(
    plots.unfolding(),
    "unfolding",
    alt="Three coloured sheets, merged into one grey sheet or interleaved into a wide one.",
)

# %% [markdown]
# The paper tries three indices. **Total distance** adds the three distances. The **L1** and **L2
# norms** use all measurements, first turned into z-scores $z$ across larvae, so that counts,
# seconds and centimetres can be mixed:
#
# $$\text{L1}_{nt} = \sum_m |z_{nmt}|, \qquad \text{L2}_{nt} = \sqrt{\sum_m z_{nmt}^2}.$$
#
# A z-score counts standard deviations from the mean, so a norm measures how *unusual* a second is,
# not how active. The two concatenations keep the three distances (**Concat3Dist**) or everything
# (**Concat9Meas**). A feature's name ends with the second that it closes, so `distance.1` covers
# the first second after the change.

# %%
flat = {method: vmr.matricize(corrected, method) for method in matrices.methods(corrected)}

# %% tags=["fold"]
overview = pd.DataFrame(
    {"matricization": method, "features": table.shape[1], "the first": ", ".join(table.columns[:4])}
    for method, table in flat.items()
)
report.table(overview, "matricizations")

# %% [markdown]
# An index may lose the one measurement that matters; concatenation may bury it among thousands that
# do not. [The next chapter](vmr_classifiers.ipynb) lets classifiers decide.
#
# ## Decomposing the tensor
#
# There is a third way, which keeps the tensor's shape. **CP decomposition** approximates it as a
# sum of $R$ components. Each is a pattern over measurements $b$, times a time course $c$, times a
# score $a$ that says how strongly each larva shows it:
#
# $$x_{nmt} \approx \sum_{r=1}^{R} a_{nr}\, b_{mr}\, c_{tr}.$$

# %% [markdown] tags=["lesson"]
# To see what it can do, we build a tensor from two known patterns: a brief burst of large
# movements, weak in mutants, and a slow rise in small movements, alike in both groups. Then we bury
# them in noise, and ask CP to dig them out. In the code, `np.einsum` multiplies three lists into
# one tensor, as the formula does.

# %% tags=["lesson"]
frame = vmr.after(vmr.simulate(seed=0, plates=2, after=60))  # for its shape and labels
time, names, rng = frame["time"], frame["measurement"], np.random.default_rng(0)
strength = np.where(frame["group"] == "WT", 3, 1) * rng.gamma(6, 1 / 6, len(frame))

burst = np.einsum("n,m,t->nmt", strength, names.str.startswith("lar"), np.exp(-time / 3))
rise = np.einsum("n,m,t->nmt", rng.random(len(frame)), names.str.startswith("sml"), time / 60)
planted = frame.copy(data=burst + rise + rng.normal(0, 0.5, frame.shape))

# %% tags=["lesson"]
report.figure(
    plots.factors(cp.CP(rank=2).fit(planted), planted),
    "cp_planted",
    alt="Two components: a burst of large movements that is weak in mutants, and a slow rise.",
)

# %% [markdown] tags=["lesson"]
# Each row reads as one sentence: *this* mix of measurements, following *this* time course, is shown
# *this* much by each group. Both patterns come back, though CP never saw the groups. Real swimming
# is less tidy.

# %% [markdown]
# How many components does our tensor need? The *scree plot* shows the error left with each number
# of components, or *rank*: 1 if nothing is rebuilt, and 0 if all is. Look for an elbow, after which
# more components buy little. Bouts that fall at random times share no time course, so for single
# seconds expect a high error and no sharp elbow.

# %%
errors = cp.scree(corrected, range(1, 9 if effort == "quick" else 51), seed)

# %%
report.table(errors.to_frame(), "cp_scree", show=False)
report.figure(plots.scree(errors, cp_rank), "scree", alt="Reconstruction error against CP rank.")

# %% [markdown]
# Each row below is one component. Trust one whose time course has a shape that you can name. One
# that wanders about zero is fitting a few larvae's restless spells. Do not be surprised if the
# startle is missing: it fills one or two of hundreds of seconds, so leaving it out costs CP little.

# %%
decomposition = cp.CP(cp_rank, random_state=seed).fit(corrected)

# %%
report.figure(
    plots.factors(decomposition, corrected),
    "cp_factors",
    alt="For each CP component, its measurement weights, time course and scores by group.",
)
report.say(
    f"Rank {cp_rank} leaves an error of {decomposition.error_:.2f}, so it accounts for "
    f"{1 - decomposition.error_**2:.0%} of the sum of squares (1 − error²).",
    cp_error=decomposition.error_,
)

# %% [markdown] tags=["lesson"]
# ### Scoring a new larva
#
# To use the scores as features, we must be able to score larvae that the decomposition has not
# seen. Keep the patterns fixed, and ask how much of each would best rebuild the new larva. That is
# an ordinary regression, with the scores as its slopes. With the larva laid out as one long row
# $x$, and each pattern $b_{mr}c_{tr}$ as a column of a matrix $K$, the *pseudoinverse* $K^{+}$
# gives them in one step:
#
# $$a = x\,(K^{+})^{\top}.$$

# %% tags=["lesson"]
fish = vmr.simulate(seed=2)
old, new = fish[fish["plate"] <= "4"], fish[fish["plate"] > "4"]
model = cp.CP(rank=3).fit(old)

rows = (vmr.after(new).values / model.scale_).reshape(len(new), -1)
scores = rows @ np.linalg.pinv(model.patterns()).T  # what model.transform(new) does

classifier = LogisticRegression().fit(model.transform(old).to_numpy(), old["group"] == "WT")
area = validation.auroc(new["group"] == "WT", classifier.decision_function(scores))

# %% tags=["lesson"]
report.say(
    f"{rows.shape[1]:,} numbers per larva became {scores.shape[1]}. A classifier trained on "
    f"the old plates' scores reaches AUROC {area:.2f} on two new plates.",
    lesson_projection_auroc=area,
)

# %% [markdown] tags=["lesson"]
# ## Take-aways
#
# - Look at single larvae and at the raster before any average. Bouts and zeros shape every later
#   step.
# - Correct for nuisance effects without the labels, and check by classifying before the stimulus.
# - An index is compact and a concatenation is complete. Both keep names that a biologist can read.
# - CP compresses far more, but it keeps what is *large*, which need not be what differs between
#   groups.
#
# ## Quiz

# %% [markdown] tags=["quiz"]
# 1. A plate of 96 larvae is recorded for 120 one-second bins. How many features has Concat3Dist?
#    (a) 120 (b) 360 (c) 1,080 (d) 34,560
# 2. Plate 1 holds only wild types and plate 2 only mutants. After removing the batch effect, the
#    groups' mean distances are (a) as far apart as before (b) further apart (c) about equal.
# 3. In one second, a larva's nine z-scores are all −2, and its neighbour's are all +2. Their L2
#    norms are (a) −6 and 6 (b) 6 and 6 (c) 18 and 18.

# %% [markdown] tags=["answer"]
# 1. (b). Three distances for each of 120 bins. The larvae are the rows.
# 2. (c). Group and plate are the same thing here, so removing one removes the other.
# 3. (b). Both are $\sqrt{9 \times 4}$: a norm cannot tell a still larva from a frantic one.

# %% [markdown] tags=["lesson"]
# ## Exercises
#
# They use larvae of their own, which change with `seed`.

# %% [markdown] tags=["exercise"]
# ### 1. Does every larva startle?
#
# The mean curve suggests one stereotyped response. What share of the *wild types* in `fish` make at
# least one large movement (`larct` above zero) in the three bins at times 0, 1 and 2?

# %% tags=["solution"]
fish = vmr.simulate(seed + 2, plates=3, after=60)
wild_types = fish[fish["group"] == "WT"]
# Your answer:
early_counts = wild_types.sel(measurement="larct", time=[0, 1, 2])
share = (early_counts > 0).any("time").mean().item()

# %% tags=["check"]
exercises.responders(share, fish)

# %% [markdown] tags=["exercise"]
# ### 2. Would one-minute bins do?
#
# Many labs export one bin per minute to keep files small. The code below scores the first second
# after light-*on*. What AUROC would you get from the total distance in the first 60 seconds?

# %% tags=["solution"]
lit = vmr.simulate(seed + 2, plates=3, stimulus="on")
distance, is_wild = vmr.total_distance(lit), lit["group"] == "WT"
print(f"First second: {validation.auroc(is_wild, distance.sel(time=0)):.2f}")
# Your answer:
minute_auroc = validation.auroc(is_wild, distance.sel(time=slice(0, 59)).sum("time"))

# %% tags=["check"]
exercises.coarse_bins(minute_auroc, lit)

# %% [markdown] tags=["exercise"]
# ### 3. Do the components carry over?
#
# `model.transform(new)` gives the scores of a new plate's larvae, and `scores @ model.patterns().T`
# rebuilds their `rows`. Find the error: the size of what is missed over the size of `rows`, both by
# `np.linalg.norm`. Compare it with `model.error_`, that of the training larvae. Then go further:
# how do the two errors part as the rank grows to 20?

# %% tags=["solution"]
model, new = cp.CP(rank=3).fit(fish[fish["plate"] != "3"]), fish[fish["plate"] == "3"]
rows = (vmr.after(new).values / model.scale_).reshape(len(new), -1)
# Your answer:
scores = model.transform(new).to_numpy()
rebuilt = scores @ model.patterns().T
new_error = np.linalg.norm(rows - rebuilt) / np.linalg.norm(rows)

# %% tags=["check"]
exercises.projection_error(new_error, model, new)

# %% [markdown]
# ## Appendix
#
# The group effects in full, in distance units per second. `interval_over` says what the interval
# treats as independent.

# %% tags=["appendix"]
if len(usable):
    report.table(effects, "effects")

# %% [markdown]
# ## Methods

# %%
report.methods(
    f"We analysed the visual-motor response [@wang2025] of {n_larvae} larvae on "
    f"{larvae['plate'].nunique()} plates to light-{stimulus}, in {n_bins} bins of "
    f"{float(activity['bin_width']):g} s from the change on.",
    removed and f"Effects of {', '.join(removed)} were divided out, without using the groups.",
    len(usable) > 0
    and f"Each group's uncorrected mean speed was compared with that of {usable.attrs['groups'][0]}"
    f" by least squares, adjusted for {', '.join(['plate', *effects.attrs['covariates']])}, with "
    "jackknife intervals and Holm's correction [@holm1979]. A ridge classifier's AUROC on held-out "
    f"larvae was tested against {len(test.null)} shuffles within plates [@ojala2010].",
    f"The tensor was decomposed by CP at rank {cp_rank}, with TensorLy's alternating least "
    f"squares scheme [@kossaifi2019] and seed {seed}.",
)
