"""Time each hot step beside its plain counterpart: `python tests/benchmarks/steps.py [STUDY...]`.

Each `bench_<study>.py` has `cases()`, which yields a `(step, counterpart, ours, plain, tolerance)`
for each size. `ours` and `plain` take no arguments, and must give the same numbers within the
tolerance. The ratios are recorded in `data/benchmarks/<study>.csv`, which the book shows.
"""

import runpy
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from ethobook.resources import DATA
from threadpoolctl import threadpool_limits


def measure(function):
    """Return the result, the best CPU seconds of up to three calls, and the peak allocation."""
    times = []
    while len(times) < 3 and sum(times) < 5:
        start = time.process_time()
        result = function()
        times.append(time.process_time() - start)
    if min(times) > 20:  # tracing would take minutes
        return result, min(times), np.nan
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return result, min(times), peak


def compare(step, counterpart, ours, plain, tolerance):
    result, seconds, peak = measure(ours)
    expected, plain_seconds, plain_peak = measure(plain)
    np.testing.assert_allclose(result, expected, atol=tolerance, err_msg=step)
    row = {"step": step, "counterpart": counterpart, "seconds": seconds}
    row |= {"times_faster": plain_seconds / seconds, "mb": peak / 1e6, "plain_mb": plain_peak / 1e6}
    print(f"{step}: {seconds:.3g} s, {row['times_faster']:.1f} times as fast", flush=True)
    return row


if __name__ == "__main__":
    for path in sorted(Path(__file__).parent.glob("bench_*.py")):
        study = path.stem.removeprefix("bench_")
        if study in (sys.argv[1:] or [study]):
            cases = runpy.run_path(str(path))["cases"]
            with threadpool_limits(1):
                table = pd.DataFrame(compare(*case) for case in cases())
            (DATA / "benchmarks").mkdir(exist_ok=True)
            table.to_csv(DATA / "benchmarks" / f"{study}.csv", index=False, float_format="%.3g")
