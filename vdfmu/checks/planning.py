"""Speeds, inputs and durations that suit a car, so that the closed forms apply to it.

All of them follow from the car's figures, never from what a run gave.
"""

import math

from vdfmu.checks import theory
from vdfmu.checks.theory import Car, G

SPEEDS = (10.0, 20.0, 30.0)  # m/s
NEAREST_CRITICAL = 0.85  # share of the critical speed; closer to it, a turn hardly settles
GRIP_USED = 0.4  # share of the peak force that an experiment may ask of a tire
LONGEST_TIME_CONSTANT = 10.0  # s; ends the run of a car that never settles


def turn_speeds(car: Car) -> list[float]:
    """The usual speeds, scaled down together if the last is too near the critical speed."""
    scale = min(1, NEAREST_CRITICAL * theory.critical_speed(car) / SPEEDS[-1])
    return [scale * speed for speed in SPEEDS]


def steer_for(car: Car, speed: float, lateral_acceleration: float) -> float:
    return lateral_acceleration / speed**2 * theory.steer_per_curvature(car, speed)


def linear_range(car: Car, speed: float, tolerance: float) -> float:
    """The steer angle at which the terms that linear theory omits reach half the tolerance."""
    if not car.slips:
        return math.inf
    # Each term is a relative error over the squared lateral acceleration.
    steer = steer_for(car, speed, 1.0)
    slip_front, slip_rear = theory.compliances(car)
    soft_front, soft_rear = (a.softening / (a.side_grip * G) ** 2 for a in (car.front, car.rear))
    angles = max(steer, slip_front, slip_rear) ** 2
    # The yaw rate follows a difference of slip angles, which magnifies the error of either.
    yaw_rate = max(soft_front * slip_front, soft_rear * slip_rear) / steer
    # Slipping tires slow the car, and the turn lags one time constant behind the speed.
    sensitivity = abs(2 * car.wheelbase / theory.steer_per_curvature(car, speed) - 1) / speed
    lag = sensitivity * max(slip_front, slip_rear) * _time_constant(car, speed)
    accurate = math.sqrt(tolerance / 2 / (angles + yaw_rate + soft_rear + lag))
    gripping = GRIP_USED * G * min(car.front.side_grip, car.rear.side_grip)
    return steer * min(accurate, gripping)


def settling_time(car: Car, speed: float, tolerance: float) -> float:
    """Until the slowest mode has fallen to a fiftieth of the tolerance."""
    if not car.slips:
        return 0.01
    return math.log(50 / tolerance) * _time_constant(car, speed)


def coast_start_speed(car: Car) -> float:
    """The highest usual speed, unless drag would slow the car faster than its wheels follow."""
    if not car.drag_factor:
        return SPEEDS[-1]
    force = theory.effective_mass(car) * firm_deceleration(car)
    return min(SPEEDS[-1], math.sqrt(force / car.drag_factor))


def firm_deceleration(car: Car) -> float:
    """Well short of locking a wheel and of lifting the rear axle."""
    lifting = car.front.distance / car.cg_height if car.cg_height else math.inf
    return GRIP_USED * G * min(1, car.front.brake_grip, car.rear.brake_grip, lifting)


def _time_constant(car: Car, speed: float) -> float:
    return 1 / max(theory.decay_rate(car, speed), 1 / LONGEST_TIME_CONSTANT)
