"""OpenCRG roads. Importing them without their libraries is a clear error."""

from vdmodels.extras import require

for module in ("pycrg", "scipy"):
    require(module, extra="crg", purpose="An OpenCRG road")
