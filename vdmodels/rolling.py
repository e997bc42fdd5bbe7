"""Speed and loads of the rungs whose wheels roll without slip."""

from vdmodels.body import Axles, Gravity, drag, static_loads
from vdmodels.controls import Controls
from vdmodels.equations import Equations
from vdmodels.powertrain import STICK_TIME, brake_capacities, drive_torques, dry_friction
from vdmodels.symbolic import Expr


def speed_rate(eq: Equations, controls: Controls, vx: Expr, gravity: Gravity) -> Expr:
    """dvx/dt from the pedals. The wheels' inertia adds to the mass, and loads are static."""
    car, front, rear = eq.car, eq.car.front, eq.car.rear
    radius = Axles(front.tire.radius, rear.tire.radius)
    loads = static_loads(car, gravity.normal)
    eq.output_at(("fl", "fr"), fz=loads.front / 2)
    eq.output_at(("rl", "rr"), fz=loads.rear / 2)

    def force(torque: Axles) -> Expr:
        return torque.front / radius.front + torque.rear / radius.rear

    wheels = front.wheel_inertia / radius.front**2 + rear.wheel_inertia / radius.rear**2
    effective_mass = car.mass + 2 * wheels
    drive = force(drive_torques(car, controls, Axles(vx / radius.front, vx / radius.rear)))
    applied = drive - drag(car, vx) + car.mass * gravity.x
    capacity = (
        force(brake_capacities(car, controls, loads))
        + front.tire.rolling_resistance * loads.front
        + rear.tire.rolling_resistance * loads.rear
    )
    eq.fast_mode(1 / STICK_TIME, "the brakes")
    return (applied - dry_friction(applied, effective_mass * vx, capacity)) / effective_mass
