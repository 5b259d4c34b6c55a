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
# # Letting the tracks speak: clusters, an autoencoder and motifs
#
# A fish that has lost its tail fin, or swum in weak alcohol, may move in a way that no endpoint was
# made to catch. So why not let a computer find the kinds of movement by itself?
#
# The Fish 3D Clustering App ([F3DCA, 2026](https://doi.org/10.3390/biology15191768)) cuts 3D tracks
# into short windows, squeezes each through a neural network, and sorts them into clusters. We
# rebuild that pipeline and ask two things of it. **What do the clusters actually capture? And can
# they tell us how the groups differ?**

# %% [markdown] tags=["lesson"]
# **You will learn to** cluster in four ways, train an autoencoder, see through two flattering
# results, and describe behaviour by motifs. **You need**
# [the previous chapter](shoal_tracks.ipynb). **Allow** 90 minutes.

# %% tags=["parameters"]
data: str = "simulated"  # simulated, public, a data set name, or a folder with experiment.csv
design: str = "ethanol"  # To simulate (species | sex | amputation | habituation | ethanol)
group_by: str = "group"  # Column of the sheet that defines the groups
control: str = ""  # The reference group; if empty, a usual name such as control
exclude_groups: list[str] = []  # Groups to leave out
max_gap: float = 0.5  # The longest gap to fill, in seconds
max_speed: float = 50.0  # A faster step, in cm/s, is a tracking fault; 0 keeps all
window: int = 100  # Frames in a window
clusters: int = 0  # Clusters of windows; 0 gives one for each group, or 3 if there is one group
validation_share: float = 0.2  # Share of the shoals held out to validate the autoencoder
sharpen: bool = False  # Add the two sharpening stages of the authors' code
n_motifs: int = 8  # Motifs in the recommended model
seed: int = 0  # Seed of the simulation, the samples and the models
n_jobs: int = 1  # Processes to use; results do not depend on it
effort: str = "quick"  # A small network and samples, or the published recipe (quick | paper)

# %% tags=["setup"]
import numpy as np
import pandas as pd
from ethobook import shoal, validation
from ethobook.book import report
from ethobook.shoal import (
    cluster_plots,
    clustering,
    controls,
    endpoints,
    exercises,
    inference,
    models,
    motif_plots,
    motifs,
    representations,
    windows,
)
from ethobook.shoal.design import is_repeated, shuffles, why_no_prediction, why_no_test
from ethobook.validation import plots as score_plots
from sklearn.metrics import adjusted_rand_score, silhouette_score

report.start()

# %% [markdown]
# ## The data

# %%
shoals = shoal.load(
    data,
    design=design,
    group_by=group_by,
    control=control,
    exclude_groups=exclude_groups,
    max_gap=max_gap,
    max_speed=max_speed,
    seed=seed,
)
report.source(shoals.provenance)
recordings, k = shoals.recordings, clustering.count(shoals, clusters)
report.describe(shoals.describe())

# %% [markdown]
# We cut each fish's track into **windows** that overlap by half. A window has up to seven
# *channels*: three for the position, and for each frame the speed, its change, the turn and the
# vertical step `dz`. Here is one. At quick effort we keep at most 12,000 windows.

# %%
cut = windows.cut_enough(shoals, window, 12_000 if effort == "quick" else None, seed)

# %% tags=["fold"]
report.figure(cluster_plots.window(cut, shoals.unit), "window", alt="The channels of one window.")
report.say(
    f"{len(cut):,} windows of {cut.shape[1]} frames ({cut.shape[1] / shoals.fps:.1f} s) and "
    f"{cut.shape[2]} channels. Gaps ruled out {cut.attrs['gapped']:.0%} of all windows.",
    window_shape=cut.shape[1:],
)

# %% [markdown]
# ## Four ways to cluster
#
# To **cluster** is to sort points into $k$ sets of similar ones, with no labels. The paper sets $k$
# to the number of groups, and tries four methods.
#
# | Method | Idea | Suits which clusters |
# |---|---|---|
# | k-means | give each point to its nearest centre, move the centres, repeat | round ones |
# | BIRCH | gather near points into small clumps, then merge the clumps | large ones |
# | GMM | fit a mixture of $k$ Gaussian bells, each with its own shape | stretched or nested ones |
# | spectral | link neighbours into a graph, and cut it where links are few | curved ones |
#
# Before it turns to windows, the paper gives them *single frames*: bare positions, as z-scores,
# less any beyond three standard deviations. Every method returns $k$ clusters, whether or not the
# cloud has any. Do the four agree on where to cut?

# %%
frames = windows.single_frames(shoals, clustering.SAMPLE[effort], seed)
positions = {"positions": frames.values}
regions = clustering.cluster_all(positions, k, effort, seed, single_frames=True)

# %% tags=["fold"]
report.figure(
    cluster_plots.scatters(
        frames["place"].values,
        clustering.by_method(regions, "positions"),
        [f"{axis} ({shoals.unit})" for axis in frames["channel"].values],
    ),
    "frame_clusters",
    alt="Single positions in the tank, coloured by cluster, for each of four methods.",
)
report.say(f"{len(frames):,} positions. Outliers dropped: {frames.attrs['outliers']}.")

# %% [markdown]
# A single frame holds nothing but a position, so these clusters can only be regions of the tank.
# Windows are meant to capture *movement*. Do they?
#
# ## The first trap: windows that cluster by place
#
# We hold out some shoals (a fifth, by default), turn each channel into z-scores using the rest, and
# lay each window out as one long row. K-means then sorts a sample of the rows (1,000 at quick
# effort, and 3,000 in the paper). To see what it has found, we sort the same windows again, knowing
# only where in the tank each one lies.
#
# To compare two sortings we use the **adjusted Rand index** (ARI). It counts the pairs of windows
# that both put together, and rescales the count so that luck gives 0 and full agreement 1:
#
# $$\text{ARI} = \frac{\text{shared pairs} - \text{luck}}{\text{most possible} - \text{luck}}.$$

# %%
held_out, kind = windows.hold_out(cut, seed, validation_share)
scaled = windows.standardise(cut, held_out)
rows = clustering.sample(len(cut), effort, seed)
raw_clusters = clustering.cluster(scaled[rows].reshape(len(rows), -1), "k-means", k, effort, seed)
by_place = clustering.agreement_with_place(raw_clusters, windows.places(cut[rows]))

# %% tags=["fold"]
report.figure(
    cluster_plots.place_and_speed(cut[rows], raw_clusters, shoals.unit, shoals.fps),
    "place",
    alt="The mean position and the speed of raw windows, coloured by cluster.",
)
report.finding(
    "Knowing only where in the tank each window lies, we can rebuild the clusters of raw windows "
    f"with ARI {by_place:.2f} (1 is exactly, and 0 no better than luck).",
    raw_place_ari=by_place,
)

# %% [markdown] tags=["lesson"]
# A value near 1 means that the clusters are still a map of the tank. Why, when four of the seven
# channels describe movement? Position hardly changes within a window, so its hundred values all
# push the same way. Bursts fall on different frames in every window, so two windows of the *same*
# behaviour are far apart frame by frame. To k-means, movement looks like noise.

# %% [markdown]
# ## Squeezing a window into eight numbers
#
# An **autoencoder** is two networks. The *encoder* $E$ squeezes a window into a few *latent*
# numbers, and the *decoder* $D$ tries to rebuild it from them. Both are trained to make the
# **reconstruction error** small:
#
# $$L = \operatorname{mean}\,\big(\mathbf x - D(E(\mathbf x))\big)^2.$$
#
# Its layers are *convolutions*: small filters that slide along time. PCA solves the same problem
# with weighted sums alone. The paper sets 3 components against 8 latents, so we add PCA with 8, to
# make it a fair contest.
#
# With `effort="paper"` the network has a million weights and trains for up to 150 *epochs*, or
# passes through the data. The quick one takes longer strides along time, and trains briefly on at
# most 2,500 windows. Both keep the epoch that did best on the held-out windows, which flatters them
# a little.

# %%
fitted = representations.fit(scaled, held_out, effort, k if sharpen else 0, seed)

# %% tags=["fold"]
report.figure(
    cluster_plots.training(fitted, held_out),
    "reconstruction_error",
    alt="Training and held-out error by epoch, and the final errors of PCA and the autoencoder.",
)
errors = fitted.errors.groupby(np.where(held_out, "held out", "training")).mean()
report.table(errors.rename_axis("windows"), "reconstruction_error", show=False)
linear, network = errors.loc["held out", ["PCA 8", "autoencoder"]]
report.say(
    f"On held-out {kind} the error is {network:.2f} for the autoencoder and {linear:.2f} for PCA "
    "with 8 components. Guessing the mean would give about 1.",
    autoencoder_error=network,
    pca8_error=linear,
)

# %% [markdown]
# What survives the squeeze? This is a held-out window with a typical error. See which channels are
# followed closely, and which are flattened.

# %% tags=["fold"]
typical = fitted.errors["autoencoder"][held_out].sort_values().index[held_out.sum() // 2]
report.figure(
    cluster_plots.rebuilt(cut, scaled, typical, fitted),
    "rebuilt",
    alt="One window's channels, with their reconstructions by PCA and by the autoencoder.",
)

# %% [markdown]
# We now have several *representations* of a window: the raw row, its principal components and its
# latents. All four methods cluster each of them. Here are the autoencoder's latents, seen along
# their three main axes, as in the paper's figures. Look for empty space between the colours.

# %%
spaces = {name: points[rows] for name, points in fitted.spaces.items()}
labels = clustering.cluster_all(spaces, k, effort, seed)

# %% tags=["fold"]
report.figure(
    cluster_plots.latent_scatters(
        spaces["autoencoder"], clustering.by_method(labels, "autoencoder")
    ),
    "latent_clusters",
    alt="The autoencoder's latents, coloured by cluster, for each of four methods.",
)

# %% [markdown]
# ## How good are the clusters?
#
# *Internal* scores look at shape alone. If a window's mean distance to its own cluster is $a$, and
# to the nearest other cluster $b$, its **silhouette** is
#
# $$s = \frac{b - a}{\max(a, b)},$$
#
# near 1 for tight, distant clusters and near 0 for touching ones. The **Davies-Bouldin** index
# divides the widths of neighbouring clusters by the distance between them, so lower is better.
#
# The paper measures each clustering in its own representation, as in the first panel. The second
# measures the very same clusters among the raw windows. Does the gain survive? The numbers are in
# the appendix, laid out as the paper's Table 1.

# %%
table1 = clustering.scores(spaces, labels, cut[rows], recordings, seed)

# %% tags=["fold"]
report.figure(
    cluster_plots.compactness(table1),
    "compactness",
    alt="Each clustering's silhouette in its own and the raw space, and its Davies-Bouldin index.",
)
raw, latent = table1.loc["raw", "k-means"], table1.loc["autoencoder", "k-means"]
report.say(
    f"With k-means, the silhouette goes from {raw['silhouette']:.2f} for raw windows to "
    f"{latent['silhouette']:.2f} for the latents. Measured among the raw windows, "
    f"the latents' clusters score {latent['silhouette_raw']:.2f}.",
    raw_silhouette=raw["silhouette"],
    latent_silhouette=latent["silhouette"],
    latent_silhouette_raw=latent["silhouette_raw"],
)

# %% [markdown]
# *External* scores compare the clusters with the experimental groups. One is the ARI. The other is
# the **normalised mutual information** (NMI), the share of our doubt about a window's group that
# its cluster removes. Both reach 1 for a perfect match, so mind the scale of the bars. Nor should
# we expect much. Fish of every group cruise, turn and pause, so most windows could come from any
# group.

# %%
if "ari" in table1:
    report.figure(
        cluster_plots.bars(table1, {"ari": "ARI with the groups", "nmi": "NMI with the groups"}),
        "agreement",
        alt="ARI and NMI of each clustering with the groups.",
    )
    report.say(f"The best ARI is {table1['ari'].max():.2f}.", best_ari=table1["ari"].max())

# %% [markdown]
# Is the ARI more than luck? As in the paper, we shuffle the groups and score again. We shuffle
# [whole shoals](honest_validation.ipynb), which keeps false alarms near 5%.
#
# **This test is weak.** In our [calibration](../reference/calibration.md) it often misses a large
# planted effect, so a high p here does not show that the groups are alike. Our verdict rests on the
# *group test* further down, which found that effect every time.

# %% tags=["fold"]
if why_not := why_no_test(recordings):
    report.skip("every test of the groups", why_not)
else:
    ari_null = clustering.ari_test(
        labels["autoencoder", "k-means"],
        cut["recording"].values[rows],
        recordings,
        shuffles(recordings, 1000, seed),
    )
    report.figure(
        score_plots.null(ari_null, "ARI of k-means on the autoencoder's latents"),
        "ari_test",
        alt="The ARI of one clustering with the real groups, against shuffled groups.",
    )

# %% [markdown] tags=["lesson"]
# ## The second trap: a silhouette that rises by itself
#
# The paper's main evidence is that the silhouette rises, from about 0.1 to about 0.5. But the two
# numbers are measured in different spaces, and the network built the second. The authors' code goes
# further, and trains the encoder to pull each window towards its nearest cluster centre. We call
# this **sharpening**.
#
# In a simulation we know when each fish was really freezing, cruising or darting. So we can ask
# whether sharper clusters are *truer* ones.

# %% tags=["lesson"]
known = shoal.simulate(seed=1, effect=0, shoals=2, duration=30)
pieces = windows.cut(known)
state, places = windows.true_states(pieces, known), windows.places(pieces)

unseen = windows.hold_out(pieces)[0]
z = windows.standardise(pieces, unseen)
space = representations.fit(z, unseen, sharpen_to=3).spaces
found = {name: clustering.cluster(space[name], "k-means", 3) for name in space}

# %% tags=["lesson"]
report.figure(
    cluster_plots.sharpening(space, {name: found[name] for name in ("autoencoder", "sharpened")}),
    "sharpening",
    alt="One cloud of latents before sharpening, and three clumps after it.",
)

# %% tags=["lesson"]
trap = pd.DataFrame(
    {
        "silhouette, own space": silhouette_score(space[name], found[name]),
        "silhouette, raw space": silhouette_score(space["raw"], found[name]),
        "ARI with place": clustering.agreement_with_place(found[name], places),
        "ARI with true behaviour": adjusted_rand_score(state, found[name]),
    }
    for name in space
).set_axis(pd.Index(space, name="representation"))

# %% tags=["lesson", "fold"]
report.table(trap.round(2), "trap")
in_own, in_raw, _, true = trap.loc["sharpened"] - trap.loc["raw"]
report.say(
    f"From raw to sharpened, the silhouette changes by {in_own:+.2f} in its own space and by "
    f"{in_raw:+.2f} in a common one. Agreement with the true behaviour changes by {true:+.2f}.",
    lesson_gain_own=in_own,
    lesson_gain_raw=in_raw,
    lesson_gain_true=true,
)

# %% [markdown] tags=["lesson"]
# The picture improved, and the clusters did not. Even plain PCA with three components raises the
# silhouette, merely by dropping dimensions. **Compare silhouettes only within one space, and judge
# clusters by something that the method did not optimise.**

# %% [markdown]
# ### Do the settings matter?
#
# The *elbow plot* on the left shows the spread left within clusters as $k$ grows. A sharp bend
# would mark a natural number of clusters; a smooth curve says that we are slicing a continuum. The
# other panels repeat k-means with shorter and longer windows.

# %% tags=["fold"]
elbows = {name: clustering.elbow(points, seed) for name, points in spaces.items()}
by_length = clustering.sensitivity(shoals, k, effort, seed)
report.table(pd.DataFrame(elbows), "elbow", show=False)
report.figure(
    cluster_plots.robustness(elbows, by_length),
    "robustness",
    alt="Spread within clusters against k, and scores against the length of the windows.",
)

# %% [markdown]
# And the method? These trees join the methods whose internal scores on the latents, group by group,
# are most alike. Methods on a short branch tell much the same story.

# %% tags=["fold"]
by_group = clustering.group_scores(spaces, labels, cut[rows])
report.figure(
    cluster_plots.method_trees(by_group.loc["autoencoder"]),
    "method_trees",
    alt="Dendrograms of the four methods, by silhouette and by Davies-Bouldin index.",
)

# %% [markdown]
# ## Motifs: movement without place
#
# Two changes get us out of the traps. First, we describe each second of swimming by numbers that
# ignore *where* it happens and *on which frame* a burst falls:
#
# | Trait | Meaning |
# |---|---|
# | pace | the square root of the mean speed |
# | unevenness | the standard deviation of speed, over its mean |
# | surge | how much faster the second half is than the first |
# | turning | the typical angle between steps |
# | straightness | the distance from start to end, over the length of the path |
# | climb | the height gained over the length of the path, if we know which way is up |
#
# Second, we stop hoping for one cluster per group. K-means finds a small vocabulary of **motifs**
# that all fish share. Groups may then differ in how they *use* it. Each row below is a motif, with
# red where it has more of a trait than usual.

# %%
snippets = motifs.snippets(shoals)
vocabulary = motifs.Motifs(n_motifs, seed).fit(snippets)
sequence = motifs.label(vocabulary, snippets)

# %% tags=["fold"]
report.figure(
    motif_plots.profiles(motifs.profiles(vocabulary, snippets.columns)),
    "motifs",
    alt="The traits of each motif, from the slowest to the fastest.",
)

# %% [markdown]
# Each motif is named after its pace and its most unusual trait. Never trust a name until you have
# seen examples. Here are the six most typical one-second paths of each. They show only $x$ and $y$,
# so a climb or a dive is hidden.

# %%
report.figure(
    motif_plots.examples(motifs.examples(vocabulary, snippets, shoals), shoals),
    "motif_examples",
    alt="Six example paths of each motif, drawn from a common start.",
)

# %% [markdown]
# **Usage** is the share of its time that a recording spends in a motif. Each dot is one recording.

# %% tags=["fold"]
usage = motifs.usage(sequence)
report.figure(
    motif_plots.by_group(100 * usage, shoals, "Share of time (%)"),
    "motif_usage",
    alt="Each recording's share of time in each motif, by group.",
)

# %% [markdown]
# The same usage can come from many short bouts or a few long ones. If a fish leaves a motif with
# chance $q$ each second, its bouts have a mean **duration** of $1/q$ seconds.

# %% tags=["fold"]
durations = motifs.durations(sequence, shoals)
report.figure(
    motif_plots.by_group(durations, shoals, "Mean bout (s)"),
    "motif_durations",
    alt="Each recording's mean bout duration for each motif, by group.",
)

# %% [markdown]
# **Transitions** say what comes next when a motif ends. The first panel is the control. The others
# show changes from it, with red for more often. Rare motifs give noisy rows, and these maps are not
# tested, so use them to form ideas.

# %% tags=["fold"]
transitions = motifs.transitions(sequence, shoals)
report.table(pd.concat(transitions, names=["group"]), "motif_transitions", show=False)
report.figure(
    motif_plots.transitions(transitions),
    "motif_transitions",
    alt="The chances of going from each motif to each other, by group.",
)

# %% [markdown]
# ## Which behaviours differ?
#
# One fish's second cannot show how a shoal holds together. So we add measures of habits and of
# pairs, listed in the appendix: how long a course is held, how far apart two fish keep, whether one
# follows the other. Pairs are used because, unlike a nearest neighbour, they do not depend on the
# number of fish.
#
# For each measure we take the share of its variance that lies between groups,
#
# $$R^2 = \frac{\sum_g n_g\,(\bar x_g - \bar x)^2}{\sum_i (x_i - \bar x)^2},$$
#
# over shoals $i$ and groups $g$. The **group test** compares the mean $R^2$ with 999 shuffles of
# the shoals, and is our verdict on whether the groups differ.

# %%
inputs = models.recommended_input(shoals, snippets)
behaviour = inference.behaviours(sequence, inputs, shoals)
report.table(inference.units(behaviour, recordings), "units", show=False)
if not why_not:
    test = inference.group_test(behaviour, recordings, seed)

# %% tags=["fold"]
if not why_not:
    report.figure(
        score_plots.null(test, "Mean share of variance between groups"),
        "group_test",
        alt="The share of variance between the real groups, against shuffled groups.",
    )

# %% [markdown]
# These are the eight measures with the largest $R^2$; the appendix says what each name means. Some
# measure always comes top, even in a shuffle. So one counts as differing only if it beats the *top*
# measure of 95% of the shuffles. Believe only those that the sentence below names.

# %% tags=["fold"]
if not why_not:
    differences = inference.differences(behaviour, recordings, seed)
    report.figure(
        motif_plots.by_group(behaviour[differences.index[:8]], shoals),
        "differences",
        alt="The eight measures that differ most between groups, for each recording.",
    )
    clear = differences[differences["p_adjusted"] <= 0.05]
    named = inference.name_highest(clear, shoals.groups)
    overall = "the groups differ" if test.p <= 0.05 else "no difference between groups is shown"
    report.finding(
        f"With all {len(differences)} measures together, {overall} (p = {test.p:.3f}). Measures "
        f"that differ singly (see the appendix): {named or 'none'}.",
        group_p=test.p,
        group_r2=test.score,
        behaviours_differing=len(clear),
    )

# %% [markdown]
# ## The comparison
#
# The sternest test is to name the group of a shoal that the model has never seen. Each shoal is
# held out in turn (of over 50, a tenth at a time), and each of its recordings gets one prediction.
# Three models share one simple classifier, which picks the group with the nearest mean. They differ
# in what they are shown.
#
# - **baseline**: the mean speed.
# - **paper**: the recording's shares of the $k$ clusters of the autoencoder's latents.
# - **recommended**: its shares of the motifs, with the habits and the measures of pairs.
#
# Clusters and motifs are found anew in every fold. The autoencoder, which never sees a label, is
# trained only once.

# %%
if no_prediction := why_no_prediction(recordings):
    report.skip("the comparison and its controls", no_prediction)
else:
    latents = models.by_recording(fitted.spaces["autoencoder"], cut["recording"].values, shoals)
    contestants = {
        "baseline": (models.model(), endpoints.speeds(shoals)),
        "paper": (models.model(k, seed), latents),
        "recommended": (models.model(n_motifs, seed), inputs),
    }
    trained, parts = {}, []
    for name, (model, X) in contestants.items():
        trained[name] = models.fit(model, X, recordings, n_jobs)
        parts.append(models.predict(name, trained[name], X, recordings))
    predictions = pd.concat(parts)
    report.table(predictions, "predictions_group", show=False)

# %% tags=["fold"]
if not no_prediction:
    scores = validation.compare(predictions, "accuracy", pooled=True, seed=seed)
    accuracies = scores["score"].add_suffix("_accuracy")
    if why_not:
        scores = scores[["score", "chance", "units"]]
        right = ", ".join(f"{a * len(recordings):.0f} ({name})" for name, a in scores.score.items())
        report.say(f"Right, of {len(recordings)} recordings: {right}. {why_not}", **accuracies)
    else:
        report.figure(
            score_plots.comparison(scores),
            "comparison",
            alt="Accuracy of the baseline, paper and recommended models, with intervals.",
        )
        report.finding(
            f"Each model named the group of unseen shoals. {validation.verdict(scores)}",
            **accuracies,
        )
        shuffled = shuffles(recordings, seed=seed)
        scores["p"] = [
            models.accuracy_test(trained[name], X, recordings, shuffled).p
            for name, (_, X) in contestants.items()
        ]
        each = ", ".join(f"{p:.3f} ({name})" for name, p in scores["p"].items())
        report.say(f"Refitted to 999 shuffles, p is {each}.", **scores["p"].add_suffix("_p"))
    report.table(scores, "comparison", show=False)

# %% [markdown]
# Which groups does the recommended model mix up? Its mistakes show which treatments look alike.

# %%
if not no_prediction:
    report.figure(
        motif_plots.confusion(parts[-1], shoals.groups),
        "confusion",
        alt="The recommended model's predictions for each true group.",
    )

# %% [markdown]
# ### Is it behaviour?
#
# A model will use anything that gives the group away, such as the number of fish, the frame rate,
# or how often the tracker lost a fish. Each row below is a check, with its accuracy beside the mean
# under shuffled groups.
#
# - **Alone.** How far does each giveaway get by itself, if it varies?
# - **Made equal.** We drop fish and add gaps until all recordings match. A score that rested on
#   those would fall to that of the shuffles.
# - **Among like recordings.** We shuffle only among shoals that are alike in all three.
# - **Other random starts.** How much of the score is the luck of k-means?

# %% tags=["fold"]
if not (no_prediction or why_not):
    checks = controls.table(shoals, inputs, n_motifs, 2 if effort == "quick" else 10, seed)
    report.table(checks, "controls")
    alone = checks[checks.index.str.endswith("alone") & (checks["p"] <= 0.05)]
    if len(alone):
        found = ", ".join(f"{name} {row.accuracy:.2f}" for name, row in alone.iterrows())
        equal = checks.loc[controls.EQUALISED]
        report.warn(
            f"More than behaviour gives the group away (accuracy: {found}). With fish and gaps "
            f"made equal, the recommended model scores {equal['accuracy']:.2f} "
            f"(p = {equal['p']:.3f})."
        )
report.caveat(
    "Clusters and motifs slice up movement, and need not be distinct behaviours. Silhouettes from "
    "different spaces cannot be compared. The ARI's test is weak, so go by the group test."
)

# %% [markdown] tags=["lesson"]
# ## Take-aways
#
# - A clustering finds whatever dominates its distance. With coordinates in the window, that is
#   place.
# - An autoencoder keeps what is large and smooth. Set it beside PCA of the same size.
# - A silhouette can be raised at will. It cannot compare two spaces, or show that clusters are
#   real.
# - Groups share their behaviours and differ in how they use them. Compare recordings, not windows.
#
# The [findings page](../findings/shoal.md) shows how all this turns out on real shoals.
#
# ## Quiz

# %% [markdown] tags=["quiz"]
# 1. A window lies 2 from its own cluster on average, and 5 from the nearest other. Its silhouette
#    is (a) 0.6 (b) 0.7 (c) 1.5.
# 2. One fish is tracked for 15,000 frames with no gap. How many windows of 100 frames, overlapping
#    by half, does it give? (a) 150 (b) 299 (c) 14,901
# 3. A drug halves the time spent darting, and changes nothing else. The ARI between perfect
#    clusters of behaviour and the two groups will be (a) near 1 (b) near 0.5 (c) near 0.
# 4. In 200 seconds of a motif, a fish leaves it 50 times. A bout lasts (a) 0.25 s (b) 2 s (c) 4 s.

# %% [markdown] tags=["answer"]
# 1. (a). $(5 - 2) / 5$.
# 2. (b). They start at frames 0, 50, ... 14,900. They are far from 299 independent samples.
# 3. (c). Both groups still have windows of every kind. The effect is in each recording's *usage*.
# 4. (c). The chance of leaving is $q = 0.25$ each second, and the mean bout is $1/q$.

# %% [markdown] tags=["lesson"]
# ## Exercises
#
# They use shoals of their own, which change with `seed`.

# %% [markdown] tags=["exercise"]
# ### 1. Take the map away
#
# `z` has the shape (window, frame, channel), and its first three channels are the position. Lay
# each window out as a row with `reshape`, and get `labels` from
# `clustering.cluster(flat, "k-means", 3)`. What does
# `clustering.agreement_with_place(labels, places)` give with all seven channels, and with only the
# last four? Answer with a list of two.

# %% tags=["solution"]
own = shoal.simulate(seed + 2, effect=0, shoals=2, duration=30)
pieces = windows.cut(own)
z, places = windows.standardise(pieces, windows.hold_out(pieces)[0]), windows.places(pieces)
# Your answer:
place_aris = []
for kept in (z, z[:, :, 3:]):
    found = clustering.cluster(kept.reshape(len(z), -1), "k-means", 3)
    place_aris.append(clustering.agreement_with_place(found, places))

# %% tags=["check"]
exercises.without_place(place_aris, z, places)

# %% [markdown] tags=["exercise"]
# ### 2. The silhouette of nothing
#
# Here are 500 "windows" of pure noise. "Compress" them by keeping only the first two columns, and
# sort those into three clusters. What is the silhouette in that small space?

# %% tags=["solution"]
noise = np.random.default_rng(seed).normal(size=(500, 700))
print(f"700 columns: {silhouette_score(noise, clustering.cluster(noise, 'k-means', 3)):.2f}")
# Your answer:
two_columns = noise[:, :2]
small_silhouette = silhouette_score(two_columns, clustering.cluster(two_columns, "k-means", 3))

# %% tags=["check"]
exercises.silhouette_of_noise(small_silhouette, noise)

# %% [markdown] tags=["exercise"]
# ### 3. Do motifs find a true behaviour?
#
# Clusters of windows missed the true states. `motif` is each second's motif, and `frozen` says
# whether the fish was really freezing. In the motif where freezing is commonest, what share of the
# seconds are frozen? Then go further: is there as pure a motif for darting, state 2, and why?

# %% tags=["solution"]
seconds = motifs.snippets(own)
motif = motifs.Motifs().fit(seconds).predict(seconds)
frozen = motifs.true_states(seconds, own) == 0
print(f"Frozen overall: {frozen.mean():.2f}")
# Your answer:
purity = max(frozen[motif == number].mean() for number in np.unique(motif))

# %% tags=["check"]
exercises.frozen_motif(purity, motif, frozen)

# %% [markdown]
# ## Appendix
#
# The paper's Table 1, for these data. `smallest` is the share of the smallest cluster: splitting
# off a few odd windows gives a splendid silhouette. Each `p` is from the ARI's test, and is not
# corrected for the number of rows.

# %% tags=["appendix"]
report.table(table1.round(3), "table1")

# %% [markdown]
# The scores of the single frames, of each length of window, and of the pooled clusters within each
# group (the paper's Tables 3 to 6).

# %% tags=["appendix"]
frame_scores = clustering.scores(positions, regions, frames, recordings, seed)
report.table(frame_scores.drop(columns="silhouette_raw").round(3), "frame_scores")
report.table(by_length.round(3), "window_lengths")
report.table(by_group.round(3), "group_scores")

# %% [markdown]
# The measures of behaviour, and the share of their variance that the groups explain. A time in a
# name is a lag. A pair of fish is *near* when closer than its recording's median.
#
# | Measure | Meaning |
# |---|---|
# | speed slow, median, fast | the 10th, 50th and 90th percentiles of speed |
# | course | how well a fish keeps its heading, as a cosine |
# | circling | how one-sided its turns are |
# | speed memory | the correlation of pace with pace a little later |
# | beat | the same for changes of pace: the rhythm of bursts, and also the tracker's jitter |
# | speeding up | the share of steps longer than the one before |
# | speed between fish | how much the fish differ in pace |
# | speed trend, spacing trend | the second half of the recording minus the first |
# | height | the mean height, as a share of the water column |
# | spacing close, median, wide | the 10th, 50th and 90th percentiles of a pair's distance |
# | spacing memory | the correlation of that distance with itself later |
# | spacing and speed | its correlation with pace |
# | cliques | how much pairs differ in their usual distance |
# | alignment | the cosine between two fish's headings |
# | attraction | how far a fish turns towards the other in the next second |
# | following | how well it then matches the heading that the other had, ahead or behind |
# | single file | whether near fish swim in line, rather than abreast |
# | speed coupling | the correlation of two fish's paces |

# %% tags=["appendix"]
if not why_not:
    report.table(differences, "differences")

# %% [markdown]
# ## Methods

# %%
report.methods(
    *shoals.methods(),
    f"Following a published pipeline [@f3dca2026], {len(cut):,} half-overlapping windows of "
    f"{cut.shape[1]} frames were z-scored and compressed by PCA and by a convolutional "
    "autoencoder with 8 latents "
    f"({'the published recipe' if effort == 'paper' else 'a smaller, strided network'}), with "
    f"{held_out.mean():.0%} of them held out by {kind}.",
    sharpen and "A copy of the network was trained on to sharpen its clusters.",
    f"Of these, {len(rows):,} were sorted into {k} clusters by k-means, BIRCH, a Gaussian mixture "
    "and spectral clustering [@pedregosa2011], and scored by the silhouette [@rousseeuw1987] and "
    "the adjusted Rand index [@hubert1985].",
    f"K-means on position-free traits of each second gave {usage.shape[1]} motifs.",
    not why_not
    and f"Groups were compared in {behaviour.shape[1]} measures of motifs, habits and pairs by 999 "
    f"shuffles {'within' if is_repeated(recordings) else 'of whole'} shoals, and single measures "
    "against each shuffle's largest statistic [@westfall1993].",
    not no_prediction
    and f"A ridge discriminant named each recording's group, in {len(trained['paper'])} folds of "
    "held-out shoals.",
    not (no_prediction or why_not) and "It was refitted to 999 shuffles [@ojala2010].",
    f"The seed was {seed}.",
)
