"""Drive and brake torques, and the dry friction of brakes and differentials."""

from typing import Any, NamedTuple

import casadi as ca

from vdmodels.controls import Controls
from vdmodels.equations import Equations
from vdmodels.layout import Axles, mean_at
from vdmodels.symbolic import Expr, clamp, saturate

STICK_TIME = 0.005  # s in which a friction clutch that can hold takes out the last of the slip


class Torques(NamedTuple):
    """On one wheel."""

    drive: Expr
    brake: Expr  # the most that the brake can give


class Powertrain:
    """One motor, limited by torque and by power, an open center differential, and the brakes."""

    def __init__(self, eq: Equations, controls: Controls, spin: Axles, loads: Axles) -> None:
        self.eq = eq
        drive, brakes = eq.car.drive, eq.car.brakes

        mean_spin = drive.front_share * spin.front + (1 - drive.front_share) * spin.rear
        motor_speed = ca.fmax(ca.fabs(drive.final_drive * mean_spin), 1e-9)
        motor_torque = ca.fmin(drive.max_torque, drive.max_power / motor_speed)
        demand = controls.direction * controls.throttle * drive.final_drive
        self.drive = _split(demand * motor_torque, drive.front_share)

        by_load = clamp(loads.front / ca.fmax(loads.front + loads.rear, 1e-9), 0.05, 0.95)
        front_share = ca.if_else(brakes.ebd, by_load, brakes.front_share)
        self.brake = _split(controls.brake * brakes.max_torque, front_share)

    def at(self, place: str) -> Torques:
        """Half of the axle's torques, and what the host adds at that wheel."""
        eq, drive, brake = self.eq, self.drive.at(place) / 2, self.brake.at(place) / 2
        if "wheel_torques" in eq.ports:
            drive += mean_at(place, lambda wheel: eq.input(f"drive_torque_{wheel}"))
            brake += mean_at(place, lambda wheel: ca.fmax(eq.input(f"brake_torque_{wheel}"), 0))
        return Torques(drive, brake)


class Braked(NamedTuple):
    """A body under dry friction, in forces or in torques."""

    applied: Expr
    momentum: Expr
    capacity: Expr

    @property
    def holding(self) -> Expr:
        """What the friction must give to bring the body to rest and keep it there."""
        return self.applied + self.momentum / STICK_TIME

    def net(self, more: Expr = 0) -> Expr:
        """Unlike a smoothed sign function this does not creep, and never reverses the motion."""
        return self.applied + more - saturate(self.holding + more, self.capacity)


def clutch_torque(differential: Any, axle_drive: Expr, left: Braked, right: Braked) -> Expr:
    """What a differential's clutch moves from the left wheel to the right one."""
    # Between these bounds, both brakes can hold their wheels. The middle also evens out the
    # wheels' speeds when they cannot.
    least = ca.fmax(left.holding - left.capacity, -right.holding - right.capacity)
    most = ca.fmin(left.holding + left.capacity, -right.holding + right.capacity)
    preload = ca.if_else(differential.locking < 1, differential.preload, 1e12)
    limit = (preload + differential.locking * ca.fabs(axle_drive)) / 2
    # Saturating zero at zero has a slope of 1/4, so an open differential would lock in Jacobians.
    return ca.if_else(limit > 0, saturate((least + most) / 2, limit), 0)


def _split(total: Expr, front_share: Expr) -> Axles:
    return Axles(front_share * total, (1 - front_share) * total)
