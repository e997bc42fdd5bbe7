"""Values that a vehicle file leaves to follow from its other values."""

from typing import TypeVar

import casadi as ca

from vdmodels.equations import Equations
from vdmodels.errors import InputError
from vdmodels.layout import SIDES, static_loads
from vdmodels.schema import Section, keys
from vdmodels.symbolic import Expr
from vdmodels.tires.stiffness import cornering_stiffness
from vdmodels.vehicle import Vehicle

FRONT_SHARE = {"fwd": 1.0, "rwd": 0.0, "awd": 0.5}
STOP_OVER_SPRING = 2.0

S = TypeVar("S", bound=Section)


def with_derived_values(vehicle: Vehicle) -> Vehicle:
    """Fills in what can be derived. The rest stays missing until a rung needs it."""
    if vehicle.drive.layout and vehicle.drive.front_share is None:
        vehicle = _set(vehicle, "drive.front_share", FRONT_SHARE[vehicle.drive.layout])
    eq = Equations(vehicle)
    for name in SIDES:
        axle, stiffness = getattr(vehicle, name), cornering_stiffness(eq.car, name)
        if axle.tire.nominal_load is None:
            load = static_loads(eq.car).at(name) / 2
            vehicle = _derive(vehicle, f"{name}.tire.nominal_load", load, "mass")
        if axle.stop_rate is None and axle.spring_rate is not None:
            vehicle = _set(vehicle, f"{name}.stop_rate", STOP_OVER_SPRING * axle.spring_rate)
        if axle.cornering_stiffness is None:
            source = f"{name}.tire.lateral.b"
            vehicle = _derive(vehicle, f"{name}.cornering_stiffness", stiffness, source)
        else:
            per_b = ca.jacobian(stiffness, getattr(eq.car, name).tire.lateral.b)
            b, source = axle.cornering_stiffness / per_b, f"{name}.cornering_stiffness"
            vehicle = _derive(vehicle, f"{name}.tire.lateral.b", b, source)
    return vehicle


def _derive(vehicle: Vehicle, path: str, formula: Expr, source: str) -> Vehicle:
    known = {"_".join(key.path): key for key in keys(vehicle)}
    symbols = ca.symvar(formula)
    arguments = [known[symbol.name()].value for symbol in symbols]
    if None in arguments:
        return vehicle
    value = float(ca.Function("derive", symbols, [formula])(*arguments))
    key = known[path.replace(".", "_")]
    if key.low is not None and key.high is not None and not key.low <= value <= key.high:
        raise InputError(
            f"{vehicle.source}: {source} would make {path} {value:.3g}, outside {key.low:g} to "
            f"{key.high:g}. Check its unit ({known[source.replace('.', '_')].unit}), and that it "
            "suits this car."
        )
    return _set(vehicle, path, value)


def _set(section: S, path: str, value: float) -> S:
    key, _, rest = path.partition(".")
    changed = _set(getattr(section, key), rest, value) if rest else value
    return section.model_copy(update={key: changed})
