"""The link between a tire and the linear rung."""

from typing import Any

from vdmodels.body import static_loads
from vdmodels.symbolic import Expr
from vdmodels.tires.pacejka import Pacejka


def cornering_stiffness(car: Any, axle: str) -> Expr:
    """Of the axle's two tires at static load, in N/rad."""
    load = getattr(static_loads(car), axle) / 2
    return 2 * Pacejka(getattr(car, axle).tire).stiffness(load).y
