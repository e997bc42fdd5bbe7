"""Figures and animations. Importing any of them without matplotlib is a clear error."""

from vdmodels.extras import require

require("matplotlib", extra="plot", purpose="Drawing")
