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
# # Shoals in three dimensions: from tracks to endpoints
#
# Put six zebrafish into a strange tank and they dive, huddle and keep still. Minutes later they
# rise and spread out. Pain, alcohol and many drugs change this pattern, so a shoal's swimming is a
# common readout of the state of its brains.
#
# Our guide is the paper on the Fish 3D Clustering App
# ([F3DCA, 2026](https://doi.org/10.3390/biology15191768)), which we cite by the program's name. Its
# authors film a 20 cm tank from the side and, through a mirror, from above. That gives three
# numbers for each fish, fifty times a second. This chapter asks: **how do we turn those tracks into
# a few measures that we can trust, and which of them differ between groups?**

# %% [markdown] tags=["lesson"]
# **You will learn to** merge two camera views, compute the classic endpoints, see which of them
# depend on the camera, and test groups with the right $n$. **You need**
# [honest validation](honest_validation.ipynb). **Allow** 75 minutes.

# %% tags=["parameters"]
data: str = "simulated"  # simulated, public, a data set name, or a folder with experiment.csv
design: str = "ethanol"  # To simulate (species | sex | amputation | habituation | ethanol)
group_by: str = "group"  # Column of the sheet that defines the groups
control: str = ""  # The reference group; if empty, a usual name such as control
exclude_groups: list[str] = []  # Groups to leave out
max_gap: float = 0.5  # The longest gap to fill, in seconds
max_speed: float = 50.0  # A faster step, in cm/s, is a tracking fault; 0 keeps all
covariates: list[str] = []  # Columns to adjust the group effects for
seed: int = 0  # Seed of the simulation
n_jobs: int = 1  # Threads to use; results do not depend on it
effort: str = "quick"  # This chapter is the same at either (quick | paper)

# %% tags=["setup"]
import numpy as np
import pandas as pd
from ethobook import shoal
from ethobook.book import report
from ethobook.groups import as_list
from ethobook.shoal import apparatus, endpoints, example, exercises, inference, plots, views
from ethobook.shoal.design import is_repeated, why_no_test
from scipy import stats
from sklearn.decomposition import PCA

report.start()

# %% tags=["lesson"]
report.figure(
    apparatus.draw(),
    "apparatus",
    alt="One camera sees a tank from the side and, in a tilted mirror, from above.",
)

# %% [markdown]
# ## The recordings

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

# %% [markdown] tags=["lesson"]
# By default the shoals are simulated: a control, and two doses of ethanol. We made the high dose
# faster, more erratic and less cohesive, and sent it nearer the surface. The low dose has only a
# hint of this. See how much of it the analysis recovers.

# %% [markdown]
# A recording is an array `position(time, individual, space)`. Here is the start of the first one.
# Look at the speed. A zebrafish does not swim steadily: it beats its tail, glides, and beats again.
# This is **burst-and-coast** swimming, and each tooth of the saw is one burst.

# %% tags=["fold"]
recordings, first = shoals.recordings, shoals.first
report.figure(
    plots.recording(first), "recording", alt="The paths of one shoal, and the speed of one fish."
)
report.describe(
    shoals.describe(),
    recordings=len(recordings),
    groups=shoals.groups,
    dimensions=first.sizes["space"],
    frames=sum(map(len, shoals.positions.values())),
)

# %% [markdown]
# ### What the tracker missed
#
# A tracker loses a fish when it passes behind another. We bridge a short gap with a straight line.
# A long one stays empty, since a straight line through several seconds would invent a calm, steady
# swim. Each dot below is a recording, and each bar a median. Check that the groups were tracked
# about equally well. A tight shoal hides its members more often, so the gaps themselves can differ
# between groups.

# %%
report.figure(plots.quality(shoals), "quality", alt="Each recording's share of missing positions.")
report.table(recordings, "recordings", show=False)
if recordings["fish"].nunique() > 1:
    report.warn(
        f"Shoals have {recordings['fish'].min()} to {recordings['fish'].max()} fish. Measures of "
        "the whole shoal therefore use equally many from each, drawn at random."
    )

# %% [markdown] tags=["lesson"]
# ## Two views, one fish
#
# The view from above gives $x$ and $y$. The view from the side gives $y$ and the height $z$. Each
# is tracked separately, so fish 1 from above is rarely fish 1 from the side. But both views show
# $y$. Can you pair the colours below by the shapes of their curves?

# %% tags=["lesson", "fold"]
truth = shoal.simulate(seed=1, shoals=1).first
top, side = example.film(truth, seed=1)
report.figure(
    plots.two_views(top[:1000], side[:1000]),
    "two_views",
    alt="The same six curves in both views, but in different colours.",
)

# %% [markdown] tags=["lesson"]
# Let $r_{ij}$ be the correlation between top fish $i$ and side fish $j$ along $y$. Shoal-mates swim
# together, so wrong pairs correlate too, and two fish might claim the same partner. We therefore
# choose all pairs at once, as the one-to-one assignment $\pi$ with the largest total:
#
# $$\hat\pi = \operatorname{argmax}_\pi \sum_i r_{i\,\pi(i)}.$$
#
# The *Hungarian algorithm* finds it without trying all $6! = 720$ assignments.

# %% tags=["lesson"]
match = views.match(top, side, depth_axis="x")

# %% tags=["lesson", "fold"]
report.figure(
    plots.matching(match), "lesson_matching", alt="One framed cell near 1 in each row and column."
)
report.say(
    f"Top fish 1 to 6 are side fish {', '.join(match.pairs['side'])}.",
    lesson_partners=list(match.pairs["side"]),
)

# %% [markdown] tags=["lesson"]
# Real pairs correlate less well, because of perspective and because a tracker sometimes swaps two
# fish. Note too what the tracks cannot tell us: how many pixels make a centimetre, and which way is
# up. [You must state both](../howto/shoal.md). Without them, the steps that need them are skipped.

# %% tags=["fold"]
matches = {n: p.attrs["match"].pairs for n, p in shoals.positions.items() if p.attrs.get("match")}
if matches:
    pairs = pd.concat(matches, names=["recording", None]).droplevel(1)
    report.table(pairs, "view_pairs", show=False)
    weakest = (pairs["r"] - pairs["rival"]).idxmin()
    report.figure(
        plots.matching(shoals.positions[weakest].attrs["match"]),
        "matching",
        alt="Correlations between the fish of the two views, with the chosen pairs framed.",
    )
    report.say(
        f"This is the least clear pairing of two views, in {weakest}. Over all recordings, paired "
        f"fish correlate at {pairs['r'].min():.2f} to {pairs['r'].max():.2f}, and their nearest "
        f"rivals at up to {pairs['rival'].max():.2f}.",
        partners=list(matches[weakest]["side"]),
    )

# %% [markdown]
# ## Where the fish go
#
# First the paths: up to half a minute from one recording of each group. Look for differences in
# depth, in how much of the tank is used, and in how tangled the lines are.

# %%
report.figure(plots.paths(shoals), "paths", alt="The paths of one shoal from each group.")
if np.isnan(first.attrs["water"]):
    report.say("No surface and floor were given, so the axes run as in the files: up may be down.")

# %% [markdown]
# One shoal can mislead. An **occupancy map** uses them all: it cuts the tank into cells and shows
# the share of time spent in each. Seen from the side, a bright band at the floor is the classic
# sign of anxiety. A single bright spot is usually one fish that froze.

# %%
report.figure(plots.occupancy(shoals), "occupancy", alt="Maps of where each group spent its time.")

# %% [markdown]
# ## Endpoints
#
# An **endpoint** sums up a track in one number. Nearly all are built from the *step* between two
# frames, $\mathbf d_t = \mathbf p_{t+1} - \mathbf p_t$. At $f$ frames a second, it gives a speed,
# and two steps in a row give a turn:
#
# $$v_t = f\,\lVert \mathbf d_t \rVert, \qquad
# \cos\theta_t = \frac{\mathbf d_{t-1}\cdot\mathbf d_t}
# {\lVert \mathbf d_{t-1}\rVert\,\lVert \mathbf d_t\rVert}.$$
#
# - **How active?** Mean speed, and the time spent *freezing* (under 1 cm/s), *swimming*, and in
#   *rapid* movement (10 cm/s or more).
# - **How erratic?** Horizontal turning per second, and per metre (*meandering*); the time spent
#   turning *fast* (over 90° a second); fractal dimension; entropy.
# - **How bold?** Time in the top, middle and bottom thirds; entries to the top, and the path there;
#   distance to the centre.
# - **How social?** The shoal's volume and area; distance to the nearest neighbour; polarisation.

# %% [markdown] tags=["lesson"]
# For fish 1, the first of these take only a few lines. Steps into a gap are unknown, so they are
# left out.

# %% tags=["lesson"]
step = truth.sel(individual="1").diff("time")
speed = np.sqrt((step**2).sum("space", skipna=False)).dropna("time") * truth.attrs["fps"]
report.say(
    f"It swims at {speed.mean():.1f} cm/s, and is frozen {(speed < 1).mean():.0%} of the time.",
    lesson_speed=speed.mean().item(),
)

# %% [markdown] tags=["lesson"]
# ### How much does a fish turn? It depends on your ruler
#
# Turning is less innocent. When a fish hardly moves between two frames, the direction of its step
# is mostly the tracker's jitter, and every wobble counts as a turn.

# %% tags=["lesson"]
report.figure(
    plots.step_size(truth),
    "step_size",
    alt="Measured turning falls more than tenfold as the step grows from one frame to a second.",
)

# %% [markdown] tags=["lesson"]
# The fish are the same at every point of that curve. A turning rate means nothing without its step,
# and a faster camera would seem to make fish more erratic. So we fix that step in *seconds*, and
# not in frames.

# %% [markdown]
# ### The shape of a path, and of a shoal
#
# We measure turning between steps of one second. Another way to spot a winding path is to ask how
# far it gets. A fish on a straight course gets twice as far in twice the time $\tau$; one that
# wanders at random gets only $\sqrt 2$ times as far. The **fractal dimension** $D$ runs from 1 for
# the first to 2 for the second:
#
# $$\text{mean displacement} \propto \tau^{1/D}.$$
#
# The **entropy** $H$ says how hard it is to guess whether the next turn will be sharp. If the share
# $q$ of turns (between steps of 0.2 s) reach 90°, it is 0 bits at $q = 0$ and 1 bit at $q = 0.5$:
#
# $$H = -q\log_2 q - (1-q)\log_2(1-q).$$
#
# The shoal's **volume** is that of its *convex hull*, the shape of a film stretched round the fish.
# **Polarisation** is the length of the mean of their headings $\mathbf u_i$, each of length 1:
#
# $$P = \frac1n \lVert \mathbf u_1 + \dots + \mathbf u_n \rVert.$$
#
# It is 1 when all swim the same way. Six fish that ignore one another give about 0.4, not 0.

# %% [markdown]
# ### Every endpoint, by group

# %%
fish, measured = endpoints.measure(shoals, n_jobs)
for names, need in endpoints.unsupported(measured).items():
    report.skip(names.replace("_", " "), f"This needs {need}.")
report.table(fish, "fish", show=False)

# %% [markdown]
# In each panel, a grey dot is a fish, a coloured dot is a recording, and a bar is the group's
# median. Compare the gaps between groups with the scatter of the coloured dots.

# %%
report.figure(
    plots.endpoint_panels(fish, measured, shoals),
    "endpoints",
    alt="Every endpoint by group, for single fish and for whole recordings.",
)
report.finding(
    f"{measured.shape[1]} endpoints were measured. The mean speed is "
    f"{measured['speed'].mean():.1f} {shoals.unit}/s (recordings range from "
    f"{measured['speed'].min():.1f} to {measured['speed'].max():.1f}).",
    **measured.mean().add_prefix("mean_"),
)

# %% [markdown] tags=["lesson"]
# ## Eighteen fish, or three shoals?
#
# The paper has three shoals of six in most groups. It is tempting to call that $n = 18$. To see
# what would happen, we simulate 60 shoals that were all treated **alike**, and run 2,000 mock
# experiments. Each compares three shoals with three others, in their time near the bottom. A fair
# test should find a difference in only 5% of them.

# %% tags=["lesson"]
alike = shoal.simulate(seed=2, effect=0, shoals=20, duration=30, fps=10)
bottom = np.array([(p.sel(space="z") < 5).mean("time") for p in alike.positions.values()])

rng = np.random.default_rng(0)
drawn = bottom[[rng.choice(60, (2, 3), replace=False) for _ in range(2000)]]
a, b = drawn[:, 0], drawn[:, 1]  # each is (experiment, shoal, fish)

# %% tags=["lesson"]
by_fish = stats.ttest_ind(a.reshape(-1, 18), b.reshape(-1, 18), axis=1).pvalue
by_shoal = stats.ttest_ind(a.mean(axis=2), b.mean(axis=2), axis=1).pvalue

# %% tags=["lesson", "fold"]
report.figure(
    plots.p_values({"Counting fish": by_fish, "Counting shoals": by_shoal}),
    "pseudoreplication",
    alt="P-values pile up near zero when fish are counted, and are flat when shoals are.",
)
report.say(
    f"Time near the bottom 'differs' in {(by_fish < 0.05).mean():.0%} of the experiments that "
    f"count fish, and in {(by_shoal < 0.05).mean():.0%} of those that count shoals.",
    lesson_alarms_by_fish=(by_fish < 0.05).mean(),
    lesson_alarms_by_shoal=(by_shoal < 0.05).mean(),
)

# %% [markdown] tags=["lesson"]
# Shoal-mates rise and sink together, so six of them tell us little more than one. Counting them
# separately is **pseudoreplication**. The paper rightly counts shoals.

# %% [markdown]
# ## Do the groups differ?
#
# The shoal is the unit. A **nested ANOVA** weighs the spread between groups against the spread
# between shoals of one group, and not between fish:
#
# $$F = \frac{\text{mean square between groups}}{\text{mean square between shoals of a group}}.$$
#
# A *mean square* is a variance, so $F$ is near 1 if the treatment does nothing. As in the paper,
# measures of the whole shoal get a test on ranks instead (Kruskal-Wallis), and the appendix
# compares the groups two at a time. If the same shoals were filmed repeatedly, each is compared
# with itself.
#
# Many endpoints mean many chances of a false alarm. So we add **Holm's correction**, which raises
# the p-values until the chance of even one is at most 5%.

# %%
units = inference.units(measured, recordings)
report.table(units, "units", show=False)
if why_not := why_no_test(recordings):
    report.skip("the tests", why_not)
else:
    tests = inference.endpoint_tests(units, measured.columns)

# %% tags=["fold"]
if not why_not:
    clear = plots.in_words(tests["endpoint"][tests["p_holm"] < 0.05])
    report.finding(
        f"After correction for {tests['p'].count()} tests, these endpoints differ between groups: "
        f"{', '.join(clear) or 'none'}.",
        endpoints_differing=len(clear),
        speed_f=tests.set_index("endpoint").loc["speed", "statistic"],
    )

# %% [markdown]
# A p-value does not say how large a difference is. Each line below is a group's difference from the
# control with its 95% interval, on a common scale. A wide line that crosses zero means "we cannot
# tell", not "no effect". These intervals are not corrected for their number.

# %%
effects = inference.effects(units, measured.columns, covariates)

# %% tags=["fold"]
if effects["effect"].notna().any():
    report.figure(
        plots.effects(effects, units),
        "effects",
        alt="Each group's difference from the control in each endpoint, with intervals.",
    )
else:
    report.skip("the effects", "They need two groups with two shoals each.")

# %% tags=["fold"]
if not why_not and effects["p"].notna().any():
    best = effects.loc[effects["p"].idxmin()]
    report.finding(
        f"Of {effects['p'].count()} comparisons with {shoals.groups[0]}, the clearest is for "
        f"{best['group']}. {endpoints.label(best['outcome'], shoals.unit)}: {best['effect']:+.3g} "
        f"(uncorrected 95% interval {best['low']:+.3g} to {best['high']:+.3g}), from a mean of "
        f"{best['control_mean']:.3g}."
    )
report.caveat(
    "Endpoints cover only the time that fish were tracked. One that shows no difference may still "
    "differ, by as much as its interval allows."
)

# %% [markdown]
# ## All endpoints at once
#
# Many endpoints say the same thing: a fast fish seldom freezes. **Principal component analysis**
# (PCA) turns each into a *z-score* $z_j$, its distance from the mean in standard deviations. It
# then finds the weighted sum $\sum_j w_j z_j$ along which the recordings spread most. The second
# component does the same with what is left. PCA never sees the groups, so if the colours separate,
# the treatment is among the main things that vary. Read the weights to give each axis a name.

# %%
z = endpoints.z_scores(measured)
if enough := min(z.shape) >= 3:
    pca = PCA(2).fit(z)

# %% tags=["fold"]
if enough:
    report.figure(
        plots.components(pca, z, shoals),
        "pca",
        alt="The recordings on two principal components, and each endpoint's weights.",
    )
    share = pca.explained_variance_ratio_.sum()
    report.say(f"Two components hold {share:.0%} of the variance.", pca_share=share)
else:
    report.skip("PCA and the heat map", "They need three recordings.")

# %% [markdown]
# The **clustered heat map** shows every z-score. The tree on top repeatedly joins the two most
# similar sets of recordings, and the tree at the side does the same for endpoints. The strip below
# shows each recording's group: do those of one colour end up together? A tree can be drawn from any
# table, even noise, so take it as a picture and not as a test.

# %%
if enough:
    report.figure(
        plots.clustered(z, shoals),
        "heat_map",
        alt="A heat map of endpoints by recording, both sorted by similarity.",
    )

# %% [markdown] tags=["lesson"]
# ## Take-aways
#
# - Tracks do not know their scale or which way is up. State both, and fill only short gaps.
# - Turning and path shape depend on the step. Fix it in seconds, and report it.
# - The shoal is the unit. More fish in a shoal do not make up for too few shoals.
# - Endpoints find only what someone thought to measure. [The next chapter](shoal_clusters.ipynb)
#   lets the data suggest the behaviours.
#
# ## Quiz

# %% [markdown] tags=["quiz"]
# 1. At 50 frames a second and 30 pixels to the centimetre, a fish moves 3 pixels in each frame. It
#    is (a) freezing (b) swimming (c) moving rapidly.
# 2. Three fish head north and one heads south. Their polarisation is (a) 0.5 (b) 0.75 (c) 1.
# 3. A fish gets twice as far in four times the time. Its fractal dimension is (a) 0.5 (b) 1 (c) 2.
# 4. You can film 24 more fish. Which does most for the test of the groups? (a) Adding them to the
#    present shoals (b) Making four new shoals of six (c) It makes no difference.

# %% [markdown] tags=["answer"]
# 1. (b). $3 \times 50 / 30 = 5$ cm/s, which lies between 1 and 10.
# 2. (a). The headings sum to $3 - 1 = 2$, and there are four fish.
# 3. (c). $4^{1/D} = 2$, as for a random walk.
# 4. (b). The test weighs groups against the spread between shoals, so it needs more of those.

# %% [markdown] tags=["lesson"]
# ## Exercises
#
# They use a shoal of their own, which changes with `seed`.

# %% [markdown] tags=["exercise"]
# ### 1. Is the second view worth it?
#
# `tank` is a 3D recording. What share (from 0 to 1) of the true mean speed would the view from
# above report alone? It sees only $x$ and $y$. Use `np.nanmean`, as there are gaps.

# %% tags=["solution"]
tank = shoal.simulate(seed + 2, shoals=1, duration=30).first
steps = np.diff(tank.values, axis=0)  # (time, fish, space), with x, y and z on the last axis
# Your answer:
flat, full = np.linalg.norm(steps[..., :2], axis=-1), np.linalg.norm(steps, axis=-1)
seen_share = np.nanmean(flat) / np.nanmean(full)

# %% tags=["check"]
exercises.flat_speed(seen_share, tank)

# %% [markdown] tags=["exercise"]
# ### 2. Do fewer fish keep further apart?
#
# The code gives the mean distance to the nearest neighbour among six fish. Suppose that the tracker
# had found only the first three. What would the same endpoint be?

# %% tags=["solution"]
points = tank.dropna("time").values
distances = np.linalg.norm(points[:, :, None] - points[:, None], axis=-1)  # (time, fish, fish)
distances[:, range(6), range(6)] = np.inf  # no fish is its own neighbour
print(f"Six fish: {distances.min(axis=2).mean():.2f} cm")
# Your answer:
among_three = distances[:, :3, :3].min(axis=2).mean()

# %% tags=["check"]
exercises.neighbours(among_three, distances)

# %% [markdown] tags=["exercise"]
# ### 3. How many shoals do you need, at the very least?
#
# A permutation test can give no p below one over the number of ways to split the shoals into
# groups. With two groups of $n$ shoals, what is the smallest $n$ that allows $p \le 0.05$ for a
# difference in either direction? Then go further: does a third group of $n$ lower it?

# %% tags=["solution"]
from math import comb

# Your answer:
fewest = next(n for n in range(1, 10) if 2 / comb(2 * n, n) <= 0.05)

# %% tags=["check"]
exercises.groupings(fewest)

# %% [markdown]
# ## Appendix
#
# The test of each endpoint, and then of each two groups. A pair's `p` allows for the number of
# pairs, but not for the number of endpoints.

# %% tags=["appendix"]
if not why_not:
    report.table(tests, "endpoint_tests")
    report.table(inference.pair_tests(units, measured.columns), "pair_tests")

# %% [markdown]
# The effects in each endpoint's own units.

# %% tags=["appendix"]
if effects["effect"].notna().any():
    report.table(effects.drop(columns=["p", "p_holm"] if why_not else []), "effects")

# %% [markdown]
# ## Methods

# %%
report.methods(
    *shoals.methods(),
    f"We computed {measured.shape[1]} endpoints, adapted from a published 3D assay [@f3dca2026], "
    "with turns taken between steps of 1 s.",
    not why_not
    and f"Shoal means were compared by {' or '.join(tests['test'].dropna().unique())} tests, with "
    "Holm's correction over endpoints [@holm1979], and pairs of groups by Tukey's test or, after "
    "rank tests, by Dunn's [@dunn1964].",
    effects["effect"].notna().any()
    and f"Differences from {shoals.groups[0]} were estimated by least squares"
    f"{' within shoals' * is_repeated(recordings)}, with jackknife intervals.",
    effects["effect"].notna().any()
    and as_list(covariates)
    and f"These, but not the tests, were adjusted for {', '.join(as_list(covariates))}.",
    enough and "Z-scored endpoints went into PCA [@pedregosa2011] and average-linkage trees.",
)
