"""Four wheels, turned by the powertrain through two differentials."""

from collections.abc import Mapping
from typing import NamedTuple

from vdmodels.controls import Controls
from vdmodels.equations import Equations
from vdmodels.layout import SIDES, Axles, axle_of, mean_at
from vdmodels.powertrain import Powertrain, clutch_torque
from vdmodels.symbolic import Expr
from vdmodels.tires.tire import TireForce
from vdmodels.wheel import Wheel


class SpinTorques(NamedTuple):
    shaft: Expr  # from the differential, which is on the body
    net: Expr


def spin_wheels(
    eq: Equations,
    controls: Controls,
    wheels: Mapping[str, Wheel],
    forces: Mapping[str, TireForce],
    loads: Mapping[str, Expr],
) -> dict[str, SpinTorques]:
    spin = Axles(*(mean_at(axle, lambda w: wheels[w].rolling) for axle in SIDES))
    axle_loads = Axles(*(loads[left] + loads[right] for left, right in SIDES.values()))
    powertrain = Powertrain(eq, controls, spin, axle_loads)

    torques = {}
    for axle, pair in SIDES.items():
        sides = [wheels[w].braked(powertrain.at(w), forces[w], loads[w]) for w in pair]
        # A differential compares the wheels with each other, not with their own brakes.
        shafts = [
            each._replace(momentum=wheels[w].momentum) for w, each in zip(pair, sides, strict=True)
        ]
        clutch = clutch_torque(
            axle_of(eq.car, axle).differential, powertrain.drive.at(axle), *shafts
        )
        for place, braked, gain in zip(pair, sides, (-clutch, clutch), strict=True):
            torques[place] = SpinTorques(powertrain.at(place).drive + gain, braked.net(gain))
            wheels[place].spin(torques[place].net)
    return torques
