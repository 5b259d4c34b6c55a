"""Long steps: shared among workers through joblib, with their progress shown."""

import importlib.util
import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from ethobook.errors import InputError

T = TypeVar("T")
QUIET = 3.0  # seconds before a step shows its progress
CONNECT_SECONDS = 10
_cluster: Any = None  # a Dask client
_counting = threading.Lock()  # held by the outermost step, the only one to show progress


def connect(scheduler: str) -> None:
    """Send later parallel work to a Dask scheduler's address. An empty one keeps it local."""
    global _cluster
    if _cluster is not None:
        _cluster.close()
    _cluster = None
    if scheduler:
        if importlib.util.find_spec("distributed") is None:
            raise InputError('`scheduler` needs Dask. In your clone: pip install ".[dask]"')
        from distributed import Client

        try:
            _cluster = Client(scheduler, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {scheduler!r}. Start one, or leave it empty."
            ) from error


def each(
    function: Callable[[Any], T],
    items: Collection[Any],
    n_jobs: int = 1,
    what: str = "Working",
    threads: bool = False,
) -> list[T]:
    """Return `function(item)` for each item, in order. Use `threads` where the GIL is released."""
    if _cluster is None:
        tasks = (delayed(function)(item) for item in items)
        workers = Parallel(n_jobs, prefer="threads" if threads else None, return_as="generator")
    else:
        # joblib would send large arguments ahead, to be lost with a worker. A partial has none.
        tasks = (delayed(partial(_alone, function, item))() for item in items)
        with parallel_config("dask", client=_cluster):
            workers = Parallel(-1, return_as="generator", pre_dispatch="all")
    # joblib limits the libraries' own threads in worker processes, but not beside worker threads.
    with threadpool_limits(1) if threads and n_jobs != 1 else nullcontext():
        return list(progress(workers(tasks), what, len(items)))


def progress(items: Iterable[T], what: str, total: int) -> Iterator[T]:
    """Yield the items, showing a count in the terminal or JupyterLab once that takes a while."""
    if not _outermost():
        yield from items
        return
    with _counting:
        if path := os.environ.get("ETHOBOOK_PROGRESS"):  # `ethobook run` watches this file
            started = time.monotonic()
            for done, item in enumerate(items, 1):
                if time.monotonic() - started > QUIET:
                    Path(path).write_text(f"{what}, {done} of {total}\n", "utf-8")
                yield item
        else:
            from tqdm.auto import tqdm

            yield from tqdm(items, what, total, leave=False, delay=QUIET)


def _alone(function: Callable[[Any], T], item: Any) -> T:
    """Keep the loops inside a cluster's task from becoming tasks too."""
    with parallel_config("sequential"):
        return function(item)


def _outermost() -> bool:
    in_main = threading.current_thread() is threading.main_thread()
    in_main &= multiprocessing.current_process().name == "MainProcess"
    return in_main and not _counting.locked()
