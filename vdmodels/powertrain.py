"""Drive and brake torques, by axle."""

from typing import Any

import casadi as ca

from vdmodels.body import Axles
from vdmodels.controls import Controls
from vdmodels.symbolic import Expr, clamp, saturate

STICK_TIME = 0.005  # s in which a friction clutch that can hold takes out the last of the slip


def drive_torques(car: Any, controls: Controls, spin: Axles) -> Axles:
    """One motor, limited by torque and by power, through an open center differential."""
    drive = car.drive
    motor_speed = drive.final_drive * _mean(spin, drive.front_share)
    torque_at_power_limit = drive.max_power / ca.fmax(ca.fabs(motor_speed), 1e-9)
    motor_torque = ca.fmin(drive.max_torque, torque_at_power_limit)
    demand = controls.direction * controls.throttle * drive.final_drive
    return _split(demand * motor_torque, drive.front_share)


def brake_capacities(car: Any, controls: Controls, loads: Axles) -> Axles:
    """The most torque that each axle's brakes can give at this pedal."""
    by_load = clamp(loads.front / ca.fmax(loads.front + loads.rear, 1e-9), 0.05, 0.95)
    front_share = ca.if_else(car.brakes.ebd, by_load, car.brakes.front_share)
    return _split(controls.brake * car.brakes.max_torque, front_share)


def dry_friction(applied: Expr, momentum: Expr, capacity: Expr) -> Expr:
    """What a brake gives against an applied effort: enough to hold, up to its capacity.

    Unlike a smoothed sign function it does not creep, and it never reverses the motion.
    """
    return saturate(applied + momentum / STICK_TIME, capacity)


def _split(total: Expr, front_share: Expr) -> Axles:
    return Axles(front_share * total, (1 - front_share) * total)


def _mean(values: Axles, front_share: Expr) -> Expr:
    return front_share * values.front + (1 - front_share) * values.rear
