"""Compile a function with numba, wherever the package is installed."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(function: Callable) -> Callable:
    """Compile on first use, and keep the result for the next process.

    Numba caches beside the function's file or, if that is read-only, in the user's cache folder.
    With no writable folder at all it raises, and we then compile in every process.
    """
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        return numba.njit(**options)(function)
