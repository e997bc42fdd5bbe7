"""Closed forms of vehicle dynamics. They share nothing with the models that they judge.

Whatever a rung adds to steady cornering goes into `compliances`, and whatever it adds to the
balance in braking goes into `axle_loads`. The other forms follow from those.
"""

import math
from dataclasses import dataclass

import numpy as np

G = 9.80665  # m/s²


@dataclass(frozen=True)
class Axle:
    """The defaults are ideal: wheels without inertia that go where they point."""

    distance: float  # from the CG
    radius: float
    wheel_inertia: float = 0.0  # of one wheel
    cornering_stiffness: float = math.inf
    trail: float = 0.0
    relaxation_length: float = 0.0
    side_grip: float = math.inf  # peak force over static load
    brake_grip: float = math.inf
    softening: float = 0.0  # share of the linear side force lost, per (force / peak)²


@dataclass(frozen=True)
class Car:
    mass: float
    front: Axle
    rear: Axle
    drag_factor: float = 0.0  # ½ ρ Cd A
    cg_height: float = 0.0
    yaw_inertia: float = 0.0

    @property
    def wheelbase(self) -> float:
        return self.front.distance + self.rear.distance

    @property
    def slips(self) -> bool:
        return math.isfinite(self.front.cornering_stiffness)


def compliances(car: Car) -> tuple[float, float]:
    """The front and rear slip angles of a steady turn, in rad per m/s² of lateral acceleration."""
    a, b = _force_arms(car)
    front = car.mass * b / (a + b) / car.front.cornering_stiffness
    rear = car.mass * a / (a + b) / car.rear.cornering_stiffness
    return front, rear


def axle_loads(car: Car, deceleration: float = 0.0) -> tuple[float, float]:
    """Front and rear, from the moments about the contact points, on the flat and without air."""
    moments = G * car.rear.distance + deceleration * car.cg_height
    front = car.mass * moments / car.wheelbase
    return front, car.mass * G - front


def understeer_gradient(car: Car) -> float:
    """K, in rad per m/s²."""
    front, rear = compliances(car)
    return front - rear


def critical_speed(car: Car) -> float:
    gradient = understeer_gradient(car)
    return math.sqrt(-car.wheelbase / gradient) if gradient < 0 else math.inf


def steer_per_curvature(car: Car, speed: float) -> float:
    return car.wheelbase + understeer_gradient(car) * speed**2


def steady_turn(car: Car, speed: float, steer: float) -> tuple[float, float]:
    """Yaw rate, and lateral velocity at the CG. Tires that slip are taken at small angles."""
    angle = steer if car.slips else math.tan(steer)
    yaw_rate = speed * angle / steer_per_curvature(car, speed)
    _, rear = compliances(car)
    return yaw_rate, yaw_rate * (car.rear.distance - rear * speed**2)


def decay_rate(car: Car, speed: float) -> float:
    """Of the slowest lateral mode, in 1/s, with or without the tires' lag. Unstable below 0."""
    a, b = _force_arms(car)
    front, rear = car.front, car.rear
    # d/dt [vy, r] = turning [vy, r] + pushing [Fyf, Fyr], and the forces tend to tires [vy, r].
    turning = np.array([[0, -speed], [0, 0]])
    pushing = np.array([[1, 1], [a, -b]]) / [[car.mass], [car.yaw_inertia]]
    stiffness = np.diag([front.cornering_stiffness, rear.cornering_stiffness])
    tires = -stiffness @ [[1, front.distance], [1, -rear.distance]] / speed

    systems = [turning + pushing @ tires]
    if front.relaxation_length and rear.relaxation_length:
        lag = np.diag([speed / front.relaxation_length, speed / rear.relaxation_length])
        systems.append(np.block([[turning, pushing], [lag @ tires, -lag]]))
    return -max(float(np.linalg.eigvals(system).real.max()) for system in systems)


def magic_formula_softening(c: float, e: float) -> float:
    """A bound on the cubic term of sin(C atan(x − E (x − atan x))), in powers of C x."""
    return 1 / 6 + abs(1 + e) / (3 * c**2)


def effective_mass(car: Car) -> float:
    """The mass plus the four wheels' spin inertia."""
    return car.mass + sum(2 * axle.wheel_inertia / axle.radius**2 for axle in (car.front, car.rear))


def coast_speed(car: Car, start_speed: float, time: float) -> float:
    """Under drag alone."""
    return start_speed / (1 + start_speed * time * car.drag_factor / effective_mass(car))


def brake_torques(car: Car, deceleration: float) -> tuple[float, float]:
    """Front and rear, such that each axle brakes in proportion to its load."""
    front, rear = (
        deceleration * (load / G * axle.radius + 2 * axle.wheel_inertia / axle.radius)
        for axle, load in zip((car.front, car.rear), axle_loads(car, deceleration), strict=True)
    )
    return front, rear


def _force_arms(car: Car) -> tuple[float, float]:
    """From the CG to the side forces, which act one trail behind their axles."""
    return car.front.distance - car.front.trail, car.rear.distance + car.rear.trail
