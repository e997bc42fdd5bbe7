"""Roads, and the files that describe them."""

from vdmodels.roads.road import Road, Spot

__all__ = ["Road", "Spot"]
