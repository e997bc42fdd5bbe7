"""Small plots as SVG elements for a page, which gives them their titles and legends."""

import io
import re
from collections.abc import Callable

import matplotlib
from matplotlib.axes import Axes

from vdfmu.plots import style

_WIDTH, _HEIGHT = 3.5, 2.6  # inches
_FRAME = (0.17, 0.155, 0.79, 0.82)


def svg(draw: Callable[[Axes], None], key: str) -> str:
    """`key` must differ between a page's plots, as their elements' ids derive from it."""
    file = io.StringIO()
    with (
        style.figure(_WIDTH, _HEIGHT) as fig,
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": key}),
    ):
        fig.set_layout_engine("none")
        draw(fig.add_axes(_FRAME))
        bare = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        fig.savefig(file, format="svg", metadata=bare, transparent=True)
    text = file.getvalue()
    text = text[text.index("<svg") :]
    for pattern, replacement in (
        (r'<g id="[^"]*"', "<g"),  # these ids are the same in every plot
        (r"font-family: [^;\"]*;?", ""),  # the page's font
        (r"(?<=\d\.\d\d)\d+(?=[^<>]*>)", ""),  # coordinates to a hundredth of a point
        (r"\s+", " "),
    ):
        text = re.sub(pattern, replacement, text)
    return text
