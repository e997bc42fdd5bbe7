import pytest

from vdmodels.rungs import RUNGS

SLOW_TO_BUILD = ("linkage", "compliant")


def ladder(lowest="kinematic"):
    """The rungs from `lowest` up, as parameters of a test."""
    names = list(RUNGS)[list(RUNGS).index(lowest) :]
    return [pytest.param(n, marks=[pytest.mark.slow] * (n in SLOW_TO_BUILD)) for n in names]
