"""Speed and loads of the rungs whose wheels roll without slip."""

from vdmodels.aero import Air
from vdmodels.controls import Controls
from vdmodels.equations import Equations
from vdmodels.ground import Gravity
from vdmodels.layout import SIDES, Axles, axle_of, static_loads
from vdmodels.powertrain import STICK_TIME, Braked, Powertrain
from vdmodels.symbolic import Expr


def speed_rate(eq: Equations, controls: Controls, vx: Expr, gravity: Gravity, air: Air) -> Expr:
    """dvx/dt from the pedals. The wheels' inertia adds to the mass, and loads are static."""
    car = eq.car
    loads = static_loads(car, gravity.normal)
    spin = Axles(vx / car.front.tire.radius, vx / car.rear.tire.radius)
    powertrain = Powertrain(eq, controls, spin, loads)

    mass, applied, capacity = car.mass, air.fx + car.mass * gravity.x, 0
    for place, wheels in SIDES.items():
        axle, torques, load = axle_of(car, place), powertrain.at(place), loads.at(place)
        mass = mass + 2 * axle.wheel_inertia / axle.tire.radius**2
        applied += 2 * torques.drive / axle.tire.radius
        capacity += 2 * torques.brake / axle.tire.radius + axle.tire.rolling_resistance * load
        eq.output_at(wheels, fz=load / 2)

    eq.fast_mode(1 / STICK_TIME, "the brakes")
    return Braked(applied, mass * vx, capacity).net() / mass
