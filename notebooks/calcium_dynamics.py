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
# # When does a brain decide? Assemblies and their dynamics
#
# A larval zebrafish lies still under the microscope, but its brain does not. Groups of neurons
# flash together, fade, and flash again. Now and then the tail beats, sometimes gently and sometimes
# hard.
#
# [The previous chapter](calcium_maps.ipynb) averaged the seconds before each movement into one map.
# Here we keep the time. Following Selma Mehyaoui (2015, *How does neural activity encode
# spontaneous motor behavior in zebrafish larvae?*), we ask: **which neurons act as a team, how long
# before a movement does each team know of it, and does it know how big the movement will be?**

# %% [markdown] tags=["lesson"]
# **You will learn to** read principal components with care, find assemblies, decode at each lag,
# and compare four decompositions. **You need** [the previous chapter](calcium_maps.ipynb).
# **Allow** 90 minutes.

# %% tags=["parameters"]
data: str = "simulated"  # simulated, public, a data set name, or a folder with experiment.csv
animal: str = ""  # The animal to show in full; if empty, the first. All are summarised at the end
baseline: str = "running"  # F0 of raw signals: a low percentile, or the mean (running | mean)
threshold: float = 3.0  # Noise deviations that activity must exceed to enter the rasters
bout_threshold: float = 0.0  # Vigour that counts as movement; 0 finds it from the trace
window: float = -1.0  # Seconds in an epoch; -1 is 3, or a public set's own value
margin: float = -1.0  # Seconds left out just before the onset; -1 is 0.1, likewise
lead_in: float = -1.0  # Seconds of stillness before a preparation epoch; -1 is 6, likewise
rest_after: float = -1.0  # Seconds from a bout to an inert epoch; -1 is 6, likewise
rest_before: float = -1.0  # Seconds from an inert to a preparation epoch; -1 is 6, likewise
average: float = 1.5  # Seconds at the end of an epoch that are averaged into features
purge: float = 6.0  # Seconds kept clear between training epochs and a test block
n_folds: int = 5  # Blocks of time
spot_size: int = 31  # ROIs in a searchlight spot
assembly_frames: str = "still"  # Frames in which to find assemblies (still | preparation)
z_max: float = 2.0  # Standard deviations that a member's loading must stand out by
big_amplitude: float = 0.0  # Amplitude above which a bout is big; 0 takes the median
n_components: int = 8  # Components of ICA, and maps of the Tucker model
seed: int = 0  # Seed of the simulation, the nulls and the models
n_jobs: int = 1  # Processes to use; results do not depend on it
scheduler: str = ""  # A Dask scheduler to send the work to, such as tcp://node01:8786
effort: str = "quick"  # 39 shifts and 200 rotations for the nulls, or 199 and 999 (quick | paper)

# %% tags=["setup"]
import numpy as np
import pandas as pd
from ethobook import calcium, parallel, validation
from ethobook.book import report
from ethobook.calcium import (
    assemblies,
    components,
    dynamics_plots,
    epochs,
    exercises,
    lags,
    models,
    plots,
    simulation,
    summary,
)
from ethobook.calcium.discriminants import DirectLDA, ShrinkageLDA

report.start()
parallel.connect(scheduler)
n_shifts, n_rotations = (39, 200) if effort == "quick" else (199, 999)

# %% [markdown]
# ## The recording

# %%
animals = calcium.load(data, baseline=baseline, bout_threshold=bout_threshold, seed=seed)
recording = calcium.choose(animals, animal)
report.source(recording.attrs["provenance"])

# %% [markdown]
# Each row is one region of interest (ROI). Look for rows that brighten at the same moments. They
# need not be next to one another.

# %%
report.figure(
    plots.overview(recording),
    "recording",
    alt="The activity of every ROI at the start of the recording, above any behaviour.",
)

# %% [markdown]
# We cut the same preparation and inert epochs as before, in the same purged blocks of time. Now
# each epoch keeps its frames, so the data form a *tensor*, an array of epochs × ROIs × **lags**. A
# lag of −1 s is the frame that ends one second before the onset. An inert epoch has lags too,
# counted from a moment at which nothing happened.

# %%
durations = {"window": window, "margin": margin, "lead_in": lead_in, "average": average}
durations |= {"rest_after": rest_after, "rest_before": rest_before, "purge": purge}
timing = calcium.Timing.of(recording, **durations)
task = calcium.movement_task(recording, timing, n_folds, threshold)

# %% tags=["fold"]
report.describe(summary.describe(task, len(animals)))
if task:
    tensor, y = task.activity, task.y
    report.say(
        "The tensor holds {} epochs × {} ROIs × {} lags.".format(*tensor.shape),
        tensor_shape=tensor.shape,
    )
    cues = models.cue_scores(task)
    cued = cues.max() >= 0.7
    if cued:
        report.warn(
            f"One cue alone ({cues.idxmax()}) predicts the bouts with AUROC {cues.max():.2f}. "
            "Neurons that merely follow it can pass any test below."
        )
else:
    report.skip("every step that needs epochs", task.why_not)

# %% [markdown]
# ## Principal components
#
# If many neurons do the same thing, a few patterns can stand for them all. **Principal component
# analysis** (PCA) writes the activity of ROI $i$ at time $t$ as
#
# $$x_i(t) \approx \bar x_i + \sum_c s_c(t)\, v_{ci}.$$
#
# Each component has a *map* $v_c$ and a *score* $s_c(t)$. The first explains as much variance as
# one map can, and each later one explains the most of what is left.
#
# We have many preparation epochs and want one typical time course, so we must average at some
# point. **Method A** runs PCA on all their frames, and then averages the scores. Red and blue are
# opposite signs. Look for a component whose score climbs or falls towards the onset.

# %%
if task:
    method_a = components.method_a(tensor[y])

# %% tags=["fold"]
if task:
    report.figure(
        dynamics_plots.principal(recording, method_a),
        "pca_a",
        alt="Maps and mean time courses of the first principal components, by method A.",
    )

# %% [markdown]
# **Method B** averages the epochs first, and then runs PCA. Its percentages are often larger, since
# they are shares of only what survives the averaging.

# %% tags=["fold"]
if task and tensor.sizes["lag"] > 1:
    method_b = components.method_b(tensor[y])
    report.figure(
        dynamics_plots.principal(recording, method_b),
        "pca_b",
        alt="Maps and time courses of the first principal components, by method B.",
    )
    report.say(
        f"The first component explains {method_a['explained'][0]:.0%} of the variance by method A, "
        f"and {method_b['explained'][0]:.0%} by method B.",
        explained_a=method_a["explained"].values[0],
        explained_b=method_b["explained"].values[0],
    )
elif task:
    report.skip("method B", "An epoch holds one frame. Lengthen window.")

# %% [markdown] tags=["lesson"]
# ### Waves that are not there
#
# The paper saw waves in method B's third and fourth components, and rightly distrusted them. Give
# method B some ROIs that all make the same rise, each at its own time. Nothing oscillates, yet each
# component is a faster wave than the last. PCA can only add fixed maps, and it takes a series of
# waves to build a delay. Do not read a rhythm into them.

# %% tags=["lesson"]
ramps = components.staggered_ramps()
report.figure(
    dynamics_plots.artefact(ramps, components.method_b(ramps)),
    "pca_artefact",
    alt="Staggered ramps give principal components that look like sine waves.",
)

# %% [markdown]
# ### From when do the classes differ?
#
# *Project* both kinds of epoch on the first two maps, which means to score how much of each map a
# frame holds. Then run a Mann-Whitney test at each lag. There is a trap here. Maps fitted to the
# preparation epochs suit those very epochs best, so each block is projected on maps from the
# *other* blocks. The p-values are corrected over components and lags.

# %%
if task:
    projected = components.held_out_scores(tensor, y, task.folds)
    pc_tests = components.tests_by_lag(projected, y, seed)

# %% tags=["fold"]
if task:
    report.table(pc_tests, "pca_tests", show=False)
    report.figure(
        dynamics_plots.projections(projected, y, pc_tests),
        "pca_by_lag",
        alt="Held-out scores of both classes on two components, and the p-value at each lag.",
    )
    differ = (pc_tests["p"] <= 0.05).sum()
    report.say(f"The classes differ in {differ} of {len(pc_tests)} tests.", pc_tests_passed=differ)

# %% [markdown]
# ### Does preparation use patterns of its own?
#
# Perhaps the brain before a movement only does more of what it does at rest. If so, the maps found
# at rest should describe it just as well as its own. So take the maps, or *axes*, $u^a_c$ of class
# $a$, and ask what share of class $b$'s variance lies along each. With $S_b$ as the covariance
# matrix of class $b$, whose *trace* is its total variance, this **confusion coefficient** is
#
# $$CC_c(a, b) = \frac{(u^a_c)^\top S_b\, u^a_c}{\operatorname{trace} S_b}.$$
#
# If a class's own axes explain more than the other's do, it has patterns of its own. But on the
# epochs that they were fitted to, its own axes *always* win, by the definition of PCA. So ignore
# the gap between the dotted lines, and read the gap between the solid ones.

# %% tags=["fold"]
active = bool(task) and task.analog.values[y].any()
if active:
    shares = components.confusion_table(task.analog, y, task.folds)
    report.figure(
        dynamics_plots.confusion(shares),
        "confusion",
        alt="Variance of each class along its own and the other's axes, in sample and held out.",
    )
    total = shares.sum().xs("preparation", level=1).unstack()
    gap = total["preparation"] - total["inert"]
    report.say(
        f"Over {len(shares)} components, the preparation epochs' own axes lead by "
        f"{gap['in sample']:.2f} in sample, and by {gap['held out']:.2f} on held-out blocks.",
        confusion_gap_in_sample=gap["in sample"],
        confusion_gap_held_out=gap["held out"],
    )
elif task:
    report.skip("confusion, ICA and Tucker", "No preparation epoch passes threshold. Lower it.")

# %% [markdown]
# ## Assemblies
#
# An **assembly** is a set of neurons that tend to fire together. We find them as
# [Romano and colleagues (2015)](https://doi.org/10.1016/j.neuron.2015.01.027) did, from the analog
# raster. This needs no labels, so by default we use every frame outside the bouts. The paper used
# preparation epochs only, which `assembly_frames` can ask for.
#
# ### How many?
#
# Run PCA on the z-scored ROIs. Each component's variance is called its **eigenvalue**, and each
# assembly adds one large one. But how large is large? For $N$ unrelated ROIs and $T$ *independent*
# frames, the eigenvalues stay below about the Marchenko-Pastur bound,
#
# $$\lambda_{\max} = \left(1 + \sqrt{N / T}\right)^2.$$
#
# But calcium fades slowly, so frames are far from independent, and the bound is too low. Instead we
# **shift** each ROI in time by its own random amount. That keeps every trace's shape and destroys
# all synchrony. A component counts if it beats the top eigenvalue of 95% of such copies. The grey
# dots are one more copy, in which the true count is zero.

# %%
raster = assemblies.frames(task, assembly_frames)
members, no_assemblies = [], assemblies.why_not(raster)
if no_assemblies:
    report.skip("the assemblies", no_assemblies)
else:
    spectrum = assemblies.spectrum(raster, n_shifts, seed, n_jobs)
    shifted, control = assemblies.control(raster, spectrum, seed)

# %% tags=["fold"]
if not no_assemblies:
    report.figure(
        dynamics_plots.spectra(spectrum, control),
        "eigenvalues",
        alt="Eigenvalues of the recorded and the shifted raster, with both bounds.",
    )
    report.say(
        f"Components kept: {spectrum.count} by the shift null, and {spectrum.analytic_count} by "
        f"the bound. In the shifted copy: {control.count} and {control.analytic_count}.",
        components=spectrum.count,
        shifted_components=control.count,
    )

# %% [markdown]
# ### Which neurons?
#
# An ROI's weight in a component is its **loading**. PCA finds the right space but often the wrong
# axes, so that one component loads on several assemblies. A **promax rotation** turns the axes
# until each ROI loads heavily on few of them. It may also tilt them towards each other, so
# assemblies can be correlated. One change is ours: ROIs with weak loadings get less say in the
# turn, because most of them are noise.

# %% [markdown] tags=["lesson"]
# In this toy, two groups of ten ROIs are driven by related signals, and twenty more are noise. The
# first principal axis takes both groups, and the second is their difference. After promax, each
# group has an axis to itself.

# %% tags=["lesson"]
rng = np.random.default_rng(0)
group = np.repeat([0, 1, 2], [20, 10, 10])
drives = (rng.normal(size=(500, 3)) + rng.normal(size=(500, 1))) * [0, 1, 1]
toy = drives[:, group] * rng.uniform(0.5, 1.5, 40) + rng.normal(size=(500, 40))
loadings = np.linalg.svd(toy - toy.mean(axis=0), full_matrices=False)[2][:2].T

# %% tags=["lesson", "fold"]
report.figure(
    dynamics_plots.rotation(loadings, assemblies.promax(loadings), group),
    "promax_toy",
    alt="Two groups of ROIs lie between the principal axes, and along the promax axes.",
)

# %% [markdown]
# An ROI is a member if its loading stands `z_max` standard deviations above the rest; with 2, no
# assembly can hold more than a fifth of the ROIs. Near copies are merged. Last, a set is dropped
# unless its members are more synchronous than random sets of the same size. Positions play no part,
# so a compact or mirrored shape is good evidence. Distrust a scattered one: drift and shaking also
# move ROIs together.

# %%
if not no_assemblies:
    members = assemblies.find(raster, spectrum.count, z_max, seed)
    spurious = assemblies.find(shifted, control.count, z_max, seed)

# %% tags=["fold"]
if not no_assemblies:
    report.finding(
        f"Assemblies found in {recording.animal}: {len(members)}. In a copy with its ROIs shifted "
        f"in time, where the truth is none: {len(spurious)}.",
        assemblies=len(members),
        shifted_assemblies=len(spurious),
    )
    report.caveat(
        "Drift, shaking or a shared stimulus can also make an assembly, and one that foretells a "
        "movement need not cause it. Assemblies and lags are those of one animal."
    )
if len(members):
    report.figure(
        plots.members(recording, members),
        "assemblies",
        alt="The members of each assembly, up to twelve, on a map of all ROIs.",
    )

# %% tags=["fold"]
if len(members) and "planted" in recording:
    likeness = assemblies.jaccard(recording["planted"].values, members)
    matches = {"assembly": likeness.argmax(axis=1) + 1, "jaccard": likeness.max(axis=1)}
    matches = pd.DataFrame(matches, recording.indexes["assembly"].rename("planted"))
    report.table(matches, "recovery")
    worst, strays = matches["jaccard"].min(), np.flatnonzero(likeness.max(axis=0) < 0.5) + 1
    report.say(
        "In a simulation we know the true sets. The Jaccard index scores a match: the ROIs in both "
        f"sets, divided by the ROIs in either. The worst is {worst:.2f}. Found but not planted: "
        f"{', '.join(f'assembly {n}' for n in strays) or 'none'}.",
        worst_jaccard=worst,
    )

# %% [markdown]
# An assembly's **activation** is its overlap with the ROIs that are active in a frame. It is 1 when
# all the members are active, and no others. Colour marks an overlap that random ROIs would reach
# less than once in a thousand frames.

# %% tags=["fold"]
if len(members):
    start = task.raster.sel(time=slice(0, 180))
    overlap, overlap_p = assemblies.activation(start.values > 0, members)
    report.figure(
        dynamics_plots.activations(start["time"].values, overlap, overlap_p),
        "activation",
        alt="The activation of each assembly in the first three minutes.",
    )

# %% [markdown]
# ## Which assembly knows, and when?
#
# Now the searchlight moves through time instead of space. For each assembly and each lag, a
# quadratic SVM gets the members' mean activity in the 300 ms up to that lag. The assemblies are
# found afresh without each test block; a row is grey if no fold finds it again.
#
# Read each row from left to right, and see where it turns red. A dot marks a square that is
# significant, by the least-squares SVM and a max-statistic null over the whole table.

# %%
by_team = bool(task) and len(members) > 0
if by_team:
    refitted = assemblies.by_fold(task, members, spectrum.count, assembly_frames, z_max)
    windows = lags.rolling(tensor, width=0.3, reach=1.5)
    by_lag = lags.by_assembly(windows, y, task.folds, refitted, seed=seed)
    lag_p = lags.corrected_by_assembly(windows, y, task.folds, refitted, 2, n_rotations, seed)

# %% tags=["fold"]
if by_team:
    report.figure(
        dynamics_plots.by_lag({"Preparation against inert": by_lag}, lag_p),
        "assembly_by_lag",
        alt="AUROC of each assembly at each lag, with dots on the significant squares.",
    )
elif task:
    report.skip("decoding by assembly, and big against small", "There are no assemblies.")

# %% tags=["fold"]
if by_team:
    first = lags.first_lag(lag_p).dropna()
    found = [f"Assembly {n} is first significant at {lag:.1f} s." for n, lag in first.items()]
    if found and cued:
        found.append("Since a cue also predicts the bouts, this does not show preparation.")
    report.finding(
        f"Assemblies that tell preparation from rest at some lag, after correction: {len(first)} "
        f"of {len(members)}. " + " ".join(found),
        predictive_assemblies=len(first),
        earliest_lag=first.min(),
    )

# %% [markdown]
# It is tempting to call the first significant lag the moment of decision. But that is only when the
# signal grew strong enough to see, and more epochs would move it back. To date the start itself, we
# take each significant assembly's mean difference from inert epochs, and fit a curve that is flat
# and then bends away. Trust the date only if the dots follow the curve, and take its interval as
# rough.

# %% tags=["fold"]
if by_team and len(first) and tensor.sizes["lag"] >= 5:
    fits = {n: lags.ramp(tensor, y, members[n - 1]) for n in first.index}
    report.figure(
        dynamics_plots.ramps(fits),
        "ramps",
        alt="Each significant assembly's mean difference from inert epochs, with a fitted ramp.",
    )
    starts = pd.DataFrame([fit[["start", "low", "high"]].to_pandas() for fit in fits.values()])
    report.table(starts.set_axis(first.index), "ramp_starts")
    earliest = starts.loc[starts["start"].idxmin()]
    (report.say if cued else report.finding)(
        f"The earliest of their ramps starts {-earliest['start']:.2f} s before the onset "
        f"({-earliest['high']:.2f} to {-earliest['low']:.2f} s in 95% of resamples of the epochs).",
        ramp_start=earliest["start"],
    )
    if "planted" in recording:
        premotor, vigour = matches.loc[["premotor", "vigour"], "assembly"]
        report.say(
            f"The planted ramps start {simulation.LEAD} s before the onset in assembly {premotor}, "
            f"and {simulation.LEAD / 2} s before it in assembly {vigour}."
        )
elif by_team:
    report.skip("dating the ramps", "It needs a significant assembly, and five frames an epoch.")

# %% [markdown]
# ## The whole brain, lag by lag
#
# **Linear discriminant analysis** (LDA) looks for the one direction $w$ that best separates two
# classes. With class means $\mu_1$ and $\mu_0$, and the covariance $S$ of the noise within classes,
#
# $$w = S^{-1} (\mu_1 - \mu_0).$$
#
# Dividing by $S$ plays down the directions in which activity is noisy anyway. But with more ROIs
# than epochs, $S$ has no inverse. The paper's **direct LDA** first keeps only the directions in
# which the class means differ. Two classes have just one, so its axis is simply $\mu_1 - \mu_0$.
# **Shrinkage LDA** instead blends $S$ with the simplest guess, that every ROI has equal noise of
# its own. The blend has an inverse, and can still cancel noise that neurons share. That helps if
# $S$ is estimated well, and can hurt if not. We fit both at every frame.

# %%
if task:
    discriminants = {"direct LDA": DirectLDA(), "shrinkage LDA": ShrinkageLDA()}
    decoded = {name: lags.generalise(m, tensor, y, task.folds) for name, m in discriminants.items()}

# %% tags=["fold"]
if task:
    report.figure(
        dynamics_plots.curves(decoded),
        "lda_by_lag",
        alt="AUROC of direct and shrinkage LDA at each lag.",
    )
    direct, shrunk = (result["score"].values[-1] for result in decoded.values())
    report.say(
        f"At the last frame, direct LDA scores {direct:.2f} and shrinkage LDA {shrunk:.2f}.",
        direct_lda_auroc=direct,
        shrinkage_lda_auroc=shrunk,
    )

# %% [markdown]
# Here are the weights at the first and last lags, each map scaled to its largest. Direct LDA's show
# where activity differs. Shrinkage LDA's do not: an ROI can earn a weight just by cancelling
# another's noise.

# %% tags=["fold"]
if task:
    ends = tensor["lag"].values[[0, -1]]
    weights = {
        f"{name}, {lag:.1f} s": result["weight"].sel(lag=lag)
        / abs(result["weight"].sel(lag=lag)).max()
        for name, result in decoded.items()
        for lag in ends
    }
    report.figure(
        plots.maps(recording, weights, "Relative weight", 0),
        "lda_weights",
        alt="Maps of both discriminants' weights at the first and the last lag.",
    )

# %% [markdown]
# The paper does not make clear whether its LDA maps show weights or a searchlight's scores, so here
# are the scores too. They are not corrected, and the first shows what to expect far from a bout.

# %% tags=["fold"]
if task:
    neighbours = calcium.nearest(recording, spot_size)
    options = {"estimator": DirectLDA(), "standardise": True, "n_jobs": n_jobs}
    lights = {
        f"{lag:.1f} s": calcium.searchlight(
            tensor.sel(lag=lag), y, neighbours, task.folds, **options
        )
        for lag in ends
    }
    report.figure(
        plots.maps(recording, lights, "AUROC", 0.5),
        "lda_spots",
        alt="Searchlight maps of direct LDA at the first and the last lag.",
    )

# %% [markdown]
# ### One pattern, or a relay?
#
# Train at one lag, and test at all the others
# ([King and Dehaene 2014](https://doi.org/10.1016/j.tics.2014.01.002)). If one pattern simply
# grows, a decoder from any late lag works at the others, and the red is a square. If activity
# passes from group to group, only the diagonal is red. Slow calcium widens it in either case.

# %%
if task:
    report.figure(
        dynamics_plots.generalisation(decoded["shrinkage LDA"]),
        "generalisation",
        alt="AUROC of shrinkage LDA by the lag of training and the lag of testing.",
    )

# %% [markdown]
# ## Big and small movements
#
# Split the bouts by amplitude, and there are three classes. A linear SVM scores each pair: $s_1$
# for big against small, $s_2$ for big against inert, and $s_3$ for small against inert. The set of
# scores that beat chance says what an assembly encodes.
#
# | Hypothesis | The assembly tells apart | $s_1$ | $s_2$ | $s_3$ |
# |---|---|---|---|---|
# | h1 | nothing | | | |
# | h2 | any movement, from rest | | ✓ | ✓ |
# | h3 | big movements, from all else | ✓ | ✓ | |
# | h4 | small movements, from all else | ✓ | | ✓ |
# | h5 | all three | ✓ | ✓ | ✓ |
#
# One tick alone fits none of them, and we call it *undetermined*. The classes are thinned to the
# same size, so that no pair has more power than another.

# %% tags=["fold"]
by_kind = by_team
if by_team:
    kinds, divide = lags.sizes(task, big_amplitude)
    by_kind = not lags.why_no_sizes(kinds)
    if not by_kind:
        report.skip("big against small", lags.why_no_sizes(kinds))
if by_kind:
    sized = lags.by_size(windows, kinds, task.folds, refitted, seed)
    titled = {f"{s}: {a} / {b}": sized.scores[s] for s, (a, b) in lags.PAIRS.items()}
    report.figure(
        dynamics_plots.by_lag(titled),
        "sizes",
        alt="AUROC by assembly and lag for each pair of big, small and inert.",
    )

# %% [markdown]
# The verdicts come from the last lag, with p-values corrected over assemblies (see the appendix). A
# missing tick means "not shown", which with few bouts is far from "not there".

# %% tags=["fold"]
if by_kind:
    numbers = sized.verdicts.groupby("hypothesis").groups
    verdicts = [f"{name} ({', '.join(map(str, rows))})" for name, rows in numbers.items()]
    report.say(
        f"Bouts above {divide:.3g} are big. The verdicts, each with its assemblies, are "
        f"{'; '.join(verdicts)}.",
        hypotheses=[name[:2] for name in numbers if name.startswith(("h2", "h3", "h4", "h5"))],
    )

# %% [markdown]
# ## Two more ways to take activity apart
#
# ### Independent components
#
# PCA's scores are merely uncorrelated. **Independent component analysis** (ICA) asks for more: that
# one *source*, as it calls a component, tell nothing about another. One assembly is mostly silent,
# with rare large events, while a mixture of many looks like a Gaussian bell. So ICA seeks the least
# Gaussian directions. It judges that by a *contrast* function, and we try three: $\log \cosh u$
# (`logcosh`), $-e^{-u^2/2}$ (`exp`) and $u^4/4$ (`cube`).
#
# In the paper ICA failed. Its maps were diffuse, or each described a single event, which is after
# all very far from Gaussian. So check `one_epoch`, the share of a typical source's variance that
# lies in one epoch, and `stability`, the agreement between random starts. The `kurtosis` is 0 for a
# Gaussian, and large for a peaked source with rare events.

# %%
if active:
    ica = components.ica(task.analog[y], n_components, seed=seed)

# %% tags=["fold"]
if active:
    report.figure(
        dynamics_plots.independent(recording, ica),
        "ica",
        alt="The most and least peaked independent source for each contrast, with their maps.",
    )
    report.table(ica[["kurtosis", "one_epoch", "stability", "converged"]].to_dataframe(), "ica")

# %% [markdown]
# ### A non-negative Tucker model
#
# All these methods flatten the tensor of epochs × ROIs × lags into a table first. The paper
# proposes, as its next step, to decompose the tensor itself. A **Tucker model** has a few patterns
# along each direction, over epochs ($a$), ROIs ($b$) and lags ($c$), and a small *core* $g$ that
# says how they combine:
#
# $$x_{eit} \approx \sum_{p, q, r} g_{pqr}\, a_{ep}\, b_{iq}\, c_{tr}.$$
#
# We allow no negative numbers. Parts can then only add up, as firing does, and each map reads as a
# group of cells. The model never sees the labels. Under each map is its fitted activity, split by
# class afterwards. This is a description, not a test.

# %%
if active:
    model = components.tucker(task.analog, n_components)

# %% tags=["fold"]
if active:
    report.figure(
        dynamics_plots.tucker(recording, model, y),
        "tucker",
        alt="Each non-negative Tucker map, with its activity in preparation and inert epochs.",
    )
    separation = validation.auroc(y, model["strength"].values[:, :, -1].T)
    report.say(
        f"The model explains {1 - model['error'] ** 2:.0%} of the sum of squares. At the last lag, "
        f"map {separation.argmax() + 1} is the most raised before a bout (AUROC "
        f"{separation.max():.2f}, as the best of {len(separation)}).",
        tucker_error=model["error"].item(),
        tucker_auroc=separation.max(),
    )

# %% [markdown]
# ## Every animal
#
# With several animals, each is analysed by itself and gets a row here. `analytic` counts the
# components above the Marchenko-Pastur bound, and `components` those above the shift null. The
# `shifted` columns repeat the search on a shifted copy, where it should find nothing. The scores
# are shrinkage LDA's.

# %% tags=["fold"]
if len(animals) > 1:
    everyone = parallel.progress(animals.values(), "Animals", len(animals))
    tasks = (calcium.movement_task(other, timing, n_folds, threshold) for other in everyone)
    units = pd.DataFrame(summary.dynamics(t, assembly_frames, z_max, n_shifts, seed) for t in tasks)
    report.table(units, "units")
    if "last_lag_auroc" in units:
        overall = summary.over_animals(units, ["first_lag_auroc", "last_lag_auroc"])
        report.table(overall, "over_animals")
else:
    report.say("There is one animal, so there is nothing to summarise.")

# %% [markdown] tags=["lesson"]
# ## Take-aways
#
# - Every decomposition returns components, whatever it is given. Feed it data with a known answer,
#   such as staggered ramps or shifted traces, before you believe them.
# - Formulas for independent samples fail on calcium traces. Build the null from the traces.
# - Axes and assemblies are fitted too, so they belong inside the folds.
# - ICA finds assemblies that are nearly independent, as the simulator's are. It will just as gladly
#   spend a component on one rare event.
# - The earliest assembly is a candidate for a cause. Only an experiment can show that it is one.
#
# The [findings page](../findings/calcium.md) shows what real brains give.
#
# ## Quiz

# %% [markdown] tags=["quiz"]
# 1. For 100 unrelated ROIs and 10,000 independent frames, the Marchenko-Pastur bound is 1.21. If
#    slow calcium leaves only 400 independent frames, noise will reach about (a) 1.04 (b) 1.21
#    (c) 1.50 (d) 2.25.
# 2. An assembly tells big bouts from small ones and from rest, but not small ones from rest. That
#    is (a) h2 (b) h3 (c) h4 (d) undetermined.
# 3. You record the same larva for four times as long. An assembly's first significant lag will
#    probably (a) move earlier (b) stay put (c) move towards the onset.

# %% [markdown] tags=["answer"]
# 1. (d). $(1 + \sqrt{100 / 400})^2 = 2.25$, so many noise components would pass 1.21.
# 2. (b). $s_1$ and $s_2$ beat chance, and $s_3$ does not.
# 3. (a). More epochs reveal a weaker part of the same ramp. Its true start has not changed.

# %% [markdown] tags=["lesson"]
# ## Exercises
#
# They use a larva of their own, which changes with `seed`.

# %% [markdown] tags=["exercise"]
# ### 1. A stricter cut-off
#
# `strict` holds the assemblies found with a `z_max` of 3.5, one row of true and false for each.
# `truth` marks the planted premotor cells. What is its best Jaccard index (ROIs in both sets, over
# ROIs in either) with any row?

# %% tags=["solution"]
larva = calcium.simulate(seed + 2, rois=150, minutes=20)
lesson = calcium.movement_task(larva)
strict = assemblies.find(assemblies.frames(lesson), n_components=7, z_max=3.5)
truth = larva["planted"].sel(assembly="premotor").values
# Your answer:
match = ((strict & truth).sum(axis=1) / (strict | truth).sum(axis=1)).max()

# %% tags=["check"]
exercises.best_match(match, truth, strict)

# %% [markdown] tags=["exercise"]
# ### 2. A gap from nothing
#
# `odd` and `even` hold the frames of alternate *inert* epochs, so they are one class.
# `components.confusion(a, b)` gives the share of `b`'s variance along each of `a`'s first 20 axes.
# In total, how much more of `odd`'s variance do its own axes explain than `even`'s do? The paper
# reports gaps of 0.20 and 0.12 between its two classes.

# %% tags=["solution"]
inert = lesson.analog[~lesson.y]
odd, even = components.stacked(inert[::2]), components.stacked(inert[1::2])
# Your answer:
empty_gap = components.confusion(odd, odd).sum() - components.confusion(even, odd).sum()

# %% tags=["check"]
exercises.own_axes(empty_gap, odd, even)

# %% [markdown] tags=["exercise"]
# ### 3. How far does the axis turn?
#
# Find the cosine of the angle between shrinkage LDA's `axis` and the difference of the class means
# of `late` (preparation minus inert; `moves` is true for preparation). Then try it with
# `DirectLDA`.

# %% tags=["solution"]
late, moves = epochs.window_mean(lesson.activity, 0.5), lesson.y
axis = ShrinkageLDA().fit(late, moves).coef_
# Your answer:
difference = late[moves].mean() - late[~moves].mean()
cosine = axis @ difference / (np.linalg.norm(axis) * np.linalg.norm(difference))

# %% tags=["check"]
exercises.direct_axis(cosine, late, moves, axis)

# %% [markdown]
# ## Appendix
#
# The members of each assembly.

# %% tags=["appendix"]
if len(members):
    report.table(assemblies.listing(members, recording["roi"].values), "assemblies")

# %% [markdown]
# The score and the corrected p-value of each assembly at each lag.

# %% tags=["appendix"]
if by_team:
    report.table(pd.DataFrame({"auroc": by_lag.stack(), "p": lag_p.stack()}), "assembly_by_lag")

# %% [markdown]
# Big, small and inert: each pair's score and corrected p-value at the last lag.

# %% tags=["appendix"]
if by_kind:
    report.table(sized.verdicts, "hypotheses")

# %% [markdown]
# ## Methods

# %%
report.methods(
    summary.describe(task, len(animals)),
    summary.preparation(task, baseline),
    task.why_not,
    no_assemblies
    or f"Assemblies were found in {assembly_frames} frames by PCA and promax [@romano2015], with "
    f"weak loadings down-weighted in the rotation and members at z ≥ {z_max:g}. Components had to "
    f"beat the top eigenvalue of 95% of {n_shifts} copies whose ROIs were shifted independently.",
    by_team
    and "Each assembly, found afresh without each test block, was decoded at each lag by a "
    "quadratic SVM on 0.3 s means [@mehyaoui2015]. P-values came from the maximum of a "
    f"least-squares SVM over assemblies and lags, in {min(n_rotations, len(y) - 1)} rotations of "
    "the labels.",
    by_kind and f"Linear SVMs compared bouts above and below an amplitude of {divide:.3g}.",
    bool(task)
    and "All ROIs were decoded at each lag by direct LDA [@yu2001] and shrinkage LDA, and across "
    "lags [@king2014]. Held-out principal component scores were compared by Mann-Whitney tests, "
    "corrected by rotations.",
    active
    and f"FastICA [@pedregosa2011] and a non-negative Tucker model [@kossaifi2019] had up to "
    f"{n_components} components.",
    f"The seed was {seed}.",
)
