"""Roads, and the files that describe them."""

from vdmodels.roads.reader import load_road, named_roads
from vdmodels.roads.road import Road, Spot, Start

__all__ = ["Road", "Spot", "Start", "load_road", "named_roads"]
