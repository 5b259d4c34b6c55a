"""A support vector machine on a ready kernel matrix, by sequential minimal optimisation.

This solves the same problem as LIBSVM, with the same second-order choice of pairs (Fan, Chen and
Lin 2005) and the same tolerance. Its loops have no branches, so they compile to vector code.
"""

import numpy as np

from ethobook.compiling import compiled

TOLERANCE = 1e-3
MAX_STEPS = 2_000_000
# Between near twins, rounding hides the curvature. Taking too little of it would overshoot, and
# swing their weights to and fro for ever, so it is at least this share of the diagonal.
FLATTEST = np.float32(1e-6)
BARRED = np.float32(1e30)
f32, i32 = np.float32, np.int32


@compiled
def solve(kernel: np.ndarray, sign: np.ndarray, cost: np.ndarray) -> tuple[np.ndarray, bool]:
    """Return each row's signed weight in the decision function, and whether they converged.

    `kernel` is (n, n), `sign` is +1 or -1, and `cost` is C for a training row and 0 for any
    other, so that all folds can share one matrix. All are float32, and the diagonal is positive.
    """
    n = len(sign)
    weight, residual = np.zeros(n), sign.copy()
    high, low = np.maximum(sign * cost, f32(0)), np.minimum(sign * cost, f32(0))
    # Added to a residual, these put a row out of reach when its weight is at that bound.
    at_high, at_low = np.zeros(n, f32), np.zeros(n, f32)
    diagonal, rows = np.empty(n, f32), np.arange(n).astype(i32)
    for k in range(n):
        at_high[k], at_low[k] = -BARRED * (high[k] == 0), BARRED * (low[k] == 0)
        diagonal[k] = kernel[k, k]
    keys = np.empty(n, i32)
    row_bits = i32(2 ** int(np.ceil(np.log2(n))) - 1)

    for _ in range(MAX_STEPS):
        # The row that most needs to rise. Maxima are taken over the floats' bits, reordered to
        # sort as the floats do, because only integer maxima vectorise.
        top = i32(-(2**31))
        for k in range(n):
            bits = f32(residual[k] + at_high[k]).view(i32)
            keys[k] = i32(bits ^ ((bits >> 31) & 0x7FFFFFFF))
            top = max(top, keys[k])
        i = i32(0)
        for k in range(n):
            i = max(i, i32(rows[k] * (keys[k] == top)))

        # The partner whose fall gains most. Its number rides in the gain's lowest bits.
        peak, own, first = residual[i] + at_high[i], diagonal[i], kernel[i]
        widest, best, least = i32(0), i32(0), FLATTEST * own
        for k in range(n):
            gap = f32(peak - residual[k] - at_low[k])
            gap = gap if gap > 0 else f32(0)
            curve = f32(own + diagonal[k] - first[k] - first[k])
            gain = f32(gap * gap / (curve if curve > least else least))
            widest = max(widest, f32(gap).view(i32))
            best = max(best, i32((gain.view(i32) & ~row_bits) | rows[k]))
        if i32(widest).view(f32) < TOLERANCE:
            return weight, True
        j = best & row_bits

        curvature = max(own + diagonal[j] - 2.0 * first[j], least)
        step = min((peak - residual[j]) / curvature, high[i] - weight[i], weight[j] - low[j])
        weight[i] += step
        weight[j] -= step
        for row in (np.int64(i), np.int64(j)):
            at_high[row] = -BARRED * (weight[row] >= high[row] - 1e-14)
            at_low[row] = BARRED * (weight[row] <= low[row] + 1e-14)
        second, change = kernel[j], f32(step)
        for k in range(n):
            residual[k] -= change * (first[k] - second[k])
    return weight, False
