"""The ladder. A rung is a function that writes its equations; its docstring describes it."""

from collections.abc import Callable

from vdmodels.derived import with_derived_values
from vdmodels.equations import Equations
from vdmodels.errors import InputError
from vdmodels.model import Model
from vdmodels.rungs.kinematic import kinematic
from vdmodels.rungs.linear import linear
from vdmodels.rungs.single_track import single_track
from vdmodels.vehicle import Vehicle

RUNGS: dict[str, Callable[[Equations], None]] = {
    rung.__name__: rung for rung in (kinematic, linear, single_track)
}


def model(vehicle: Vehicle, rung: str) -> Model:
    if rung not in RUNGS:
        raise InputError(f"There is no rung '{rung}'. Choose from {', '.join(RUNGS)}.")
    eq = Equations(with_derived_values(vehicle))
    RUNGS[rung](eq)
    return eq.model(rung, description=RUNGS[rung].__doc__ or rung)
