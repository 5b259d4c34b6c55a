"""Checks for exercises, which answer a wrong result with a hint."""

from collections.abc import Mapping
from typing import Any

import numpy as np


class NotYet(AssertionError):
    """An exercise is unanswered or wrong. The message is a hint."""

    def _render_traceback_(self) -> list[str]:
        """Make IPython show the hint alone."""
        return [f"Not yet. {self}"]


def answered(answer: object, hint: str) -> None:
    """Raise `NotYet` if the blank, `...`, is still in place."""
    if answer is Ellipsis or answer is None:
        raise NotYet(f"Replace the ... with your answer. {hint}")


def check(
    answer: Any,
    expected: Any,
    *,
    hint: str,
    praise: str,
    tolerance: float = 1e-6,
    mistakes: Mapping[str, Any] | None = None,
) -> None:
    """Compare a number or array with the right one, and print `praise` or raise `NotYet`.

    `mistakes` maps a specific hint to the value that a common slip gives. A percentage for a share
    and a pair in the wrong order need no entry.
    """
    answered(answer, hint)
    try:
        if np.iscomplexobj(answer):
            raise NotYet(f"The answer is a complex number. Did you leave out `abs`? {hint}")
        values = np.asarray(answer, dtype=float)
    except (TypeError, ValueError):
        raise NotYet(f"The answer should be numeric, not {type(answer).__name__}. {hint}") from None

    def matches(other: Any) -> bool:
        return values.shape == np.shape(other) and np.allclose(values, other, 0, tolerance)

    if matches(expected):
        print(f"Correct. {praise}")
        return
    for specific, value in (mistakes or {}).items():
        if matches(value):
            raise NotYet(specific)
    if np.shape(expected) == (2,) and matches(np.flip(expected)):
        raise NotYet("The two values are in the wrong order.")
    if matches(100 * np.asarray(expected, dtype=float)):
        raise NotYet("That is a percentage. Give a share, on the scale of 0 to 1.")
    if values.shape != np.shape(expected):
        wanted = f"have shape {np.shape(expected)}" if np.ndim(expected) else "be one number"
        raise NotYet(f"The answer should {wanted}, but it has shape {values.shape}. {hint}")
    raise NotYet(hint)
