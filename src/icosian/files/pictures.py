"""What all pictures share: labels that stay text and stay apart, and the bytes of the file."""

import io
import unicodedata
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from icosian.core.arrays import Floats

INK = "#22303c"
LONGEST_LABEL = 28
# Where a label may stand beside its point, best first: its offset in points, and its alignment.
_SPOTS = [
    ((3, 2), "left", "bottom"),
    ((3, -2), "left", "top"),
    ((-3, 2), "right", "bottom"),
    ((-3, -2), "right", "top"),
]


def new_axes(title: str) -> Axes:
    figure = Figure(figsize=(13, 9), dpi=140)
    FigureCanvasAgg(figure)
    axes = figure.add_subplot()
    axes.set_title(title, loc="left", color=INK, fontsize=12)
    axes.tick_params(labelsize=8, colors="#7a858f")
    axes.spines[:].set_color("#c9d0d6")
    return axes


def label_points(axes: Axes, points: Floats, labels: Sequence[str], size: float) -> None:
    """Write each label beside its point, in order, leaving out those for which there is no room."""
    axes.apply_aspect()
    taken = [Bbox.from_bounds(x - 2, y - 2, 4, 4) for x, y in axes.transData.transform(points)]
    for point, label in zip(np.asarray(points).tolist(), labels, strict=True):
        text = axes.annotate(
            _printable(label),
            point,
            (0, 0),
            textcoords="offset points",
            size=size,
            color=INK,
            parse_math=False,
        )
        for offset, across, down in _SPOTS:
            text.set(position=offset, horizontalalignment=across, verticalalignment=down)
            with _without_font_warnings():
                box = text.get_window_extent()
            if (
                not box.count_overlaps(taken)
                and axes.bbox.contains(*box.min)
                and axes.bbox.contains(*box.max)
            ):
                taken.append(box)
                break
        else:
            text.remove()


def picture_bytes(axes: Axes, extension: str) -> bytes:
    """PNG or SVG. The same picture gives the same bytes, and text in an SVG can be searched."""
    content = io.BytesIO()
    with (
        matplotlib.rc_context(
            {"svg.fonttype": "none", "svg.hashsalt": "icosian", "agg.path.chunksize": 20_000}
        ),
        _without_font_warnings(),
    ):
        axes.figure.figure.savefig(
            content,
            format=extension[1:],
            bbox_inches="tight",
            metadata={"Date": None} if extension == ".svg" else None,
        )
    return content.getvalue()


def _without_font_warnings() -> AbstractContextManager[object]:
    """A letter that the font lacks shows as a box in a PNG, and is right in an SVG."""
    return warnings.catch_warnings(action="ignore", category=UserWarning)


def _printable(label: str) -> str:
    """On one short line, without the characters that XML forbids."""
    label = "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in label)
    return label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 1]}…"
