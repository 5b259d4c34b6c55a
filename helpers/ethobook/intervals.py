"""Student's 95% intervals, and their wording."""

from typing import Any

import numpy as np
from scipy import stats


def margin(error: Any, freedom: Any) -> Any:
    """Return half the interval's width from a standard error. Both may be arrays."""
    return stats.t.ppf(0.975, freedom) * error


def student(estimate: float, error: float, freedom: float) -> dict[str, float]:
    """Return the `effect`, its interval from `low` to `high`, and its two-sided `p` against 0."""
    half = margin(error, freedom)
    p = 2 * stats.t.sf(abs(estimate) / error, freedom) if error > 0 else np.nan
    return {"effect": estimate, "low": estimate - half, "high": estimate + half, "p": p}


def welch_freedom(variances: np.ndarray, sizes: np.ndarray) -> float:
    """Return the degrees of freedom of a sum of `variances`, each from a sample of its own size."""
    return variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum() if variances.any() else 1


def in_words(row: Any, style: str = ".3g") -> str:
    """Return ` (95% interval <low> to <high>)` in a number format, or nothing if there is none."""
    low, high = row["low"], row["high"]
    return f" (95% interval {low:{style}} to {high:{style}})" if np.isfinite(low) else ""
