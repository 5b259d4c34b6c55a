import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from ethobook import plotting, style
from ethobook.validation import plots


@pytest.fixture(autouse=True)
def book_style():
    with plt.rc_context():
        style.use()
        yield
    plt.close("all")


@pytest.mark.parametrize(("n", "size"), [(1, (4, 2.5)), (3, (7, 2.5)), (5, (7, 4.5))])
def test_panels_leave_no_empty_axes(n, size):
    fig, axes = plotting.panels(n, 3, 2, 0.5, widest=4)
    assert fig.axes == axes
    assert len(axes) == n
    assert tuple(fig.get_size_inches()) == size


def test_a_long_key_fits_the_page_and_keeps_every_name():
    fig, _ = plotting.panels(1, 1, 3)
    names = ["_control", *(f"ethanol, dose number {dose}" for dose in range(9))]
    plotting.key(fig, style.palette(names))
    (legend,) = fig.legends
    assert [text.get_text() for text in legend.get_texts()] == names
    assert legend.get_window_extent().width < fig.bbox.width


def test_a_key_names_once_what_any_panel_labels():
    fig, (left, right) = plotting.panels(2, 2, 3)
    left.plot([0, 1], label="both")
    right.plot([0, 1], label="both")
    right.plot([1, 0], label="right")
    plotting.key(fig)
    assert [text.get_text() for text in fig.legends[0].get_texts()] == ["both", "right"]


def test_offsets_and_spread():
    assert plotting.offsets(2, 0.8) == pytest.approx([-0.2, 0.2])
    assert plotting.spread(np.arange(9), 3).tolist() == [0, 4, 8]
    assert plotting.spread(["a", "b"], 5).tolist() == ["a", "b"]
    assert not len(plotting.offsets(0, 1))
    assert not len(plotting.spread([], 5))


def test_an_effect_stays_in_its_groups_row_when_another_is_missing():
    table = pd.DataFrame({"group": ["c", "b"], "low": [1, 3], "effect": [2, 4], "high": [3, 5]})
    fig = plots.effects({"both": table, "one": table[:1]}, style.palette("abc"), "Difference", 2)
    both, one = (np.ma.compress_rows(ax.collections[1].get_offsets()) for ax in fig.axes)
    assert [label.get_text() for label in fig.axes[0].get_yticklabels()] == ["b", "c"]
    assert both.tolist() == [[4, 0], [2, 1]]
    assert one.tolist() == [[2, 1]]
