"""Four wheels, turned by the powertrain through two differentials."""

from collections.abc import Mapping

from vdmodels.controls import Controls
from vdmodels.equations import Equations
from vdmodels.layout import SIDES, Axles, axle_of, mean_at
from vdmodels.powertrain import Powertrain, clutch_torque
from vdmodels.symbolic import Expr
from vdmodels.tires.tire import TireForce
from vdmodels.wheel import Wheel


def spin_wheels(
    eq: Equations,
    controls: Controls,
    wheels: Mapping[str, Wheel],
    forces: Mapping[str, TireForce],
    loads: Mapping[str, Expr],
) -> dict[str, Expr]:
    """Returns the net torque on each wheel."""
    spin = Axles(*(mean_at(axle, lambda w: wheels[w].rolling) for axle in SIDES))
    axle_loads = Axles(*(loads[left] + loads[right] for left, right in SIDES.values()))
    powertrain = Powertrain(eq, controls, spin, axle_loads)

    net: dict[str, Expr] = {}
    for axle, (on_left, on_right) in SIDES.items():
        left, right = (
            wheels[w].braked(powertrain.at(w), forces[w], loads[w]) for w in (on_left, on_right)
        )
        differential = axle_of(eq.car, axle).differential
        clutch = clutch_torque(differential, powertrain.drive.at(axle), left, right)
        net |= {on_left: left.net(-clutch), on_right: right.net(clutch)}
    for place, wheel in wheels.items():
        wheel.spin(net[place])
    return net
