"""Closed forms of vehicle dynamics. They share nothing with the models that they judge.

Whatever a rung adds to steady cornering goes into `compliance_budget`, under its own name.
The understeer gradient, the critical speed and the steady turn follow from that.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

G = 9.80665  # m/s²

Array = NDArray[np.float64]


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
    # With two wheels side by side. Rates and masses are those of one wheel.
    track: float = 0.0
    roll_center_height: float = 0.0
    spring_rate: float = 0.0
    anti_roll_stiffness: float = 0.0
    unsprung_mass: float = 0.0
    # Under a body that rolls and pitches
    damper_rate: float = 0.0
    tire_rate: float = math.inf
    tire_damping: float = 0.0
    camber_gain: float = 0.0
    camber_stiffness: float = 0.0  # side force over load, per camber angle
    camber_torque: float = 0.0  # moment into the lean, over load, per camber angle

    def in_roll(self, rate: float) -> float:
        """What a rate or a mass at each wheel amounts to about the axle's middle."""
        return rate * self.track**2 / 2

    @property
    def roll_stiffness(self) -> float:
        return self.in_roll(self.spring_rate) + self.anti_roll_stiffness

    @property
    def camber_per_roll(self) -> float:
        """The wheels' lean against the body, per roll of the body against the axle."""
        return self.camber_gain * self.track / 2


@dataclass(frozen=True)
class Car:
    mass: float
    front: Axle
    rear: Axle
    drag_factor: float = 0.0  # ½ ρ Cd A
    cg_height: float = 0.0
    yaw_inertia: float = 0.0
    roll_inertia: float = 0.0
    pitch_inertia: float = 0.0
    ackermann: float = 0.0

    @property
    def axles(self) -> tuple[Axle, Axle]:
        return self.front, self.rear

    @property
    def wheelbase(self) -> float:
        return self.front.distance + self.rear.distance

    @property
    def slips(self) -> bool:
        return math.isfinite(self.front.cornering_stiffness)

    @property
    def suspended(self) -> bool:
        return math.isfinite(self.front.tire_rate)


class Roll(NamedTuple):
    """The body's roll in a steady turn, in rad per m/s² of lateral acceleration."""

    on_road: float  # the roll gradient
    on_front: float  # against that axle; the tires give the rest
    on_rear: float


class Posture(NamedTuple):
    """How a car with suspension stands on a flat road."""

    height: float  # of the point of the body where the CG is at rest
    pitch: float  # nose down
    travels: tuple[float, float]  # the rise of the front and the rear wheels against the body


def compliance_budget(car: Car) -> dict[str, Array]:
    """Each effect's part of the front and rear slip angles in a steady turn, in rad per m/s²."""
    loads = np.array(axle_loads(car))
    stiffness = np.array([axle.cornering_stiffness for axle in car.axles])
    forces = {"tires": loads / G, "trail": side_forces(car) - loads / G}
    if car.suspended:  # the wheels lean outward, and slip has to make up for their thrust
        forces["camber"] = camber_thrusts(car) @ steady_roll(car)
        # Their moments turn the car outward too, against a couple of side forces.
        moment = np.multiply([a.camber_torque for a in car.axles], loads) @ _cambers(car)
        forces["camber"] += np.array([1, -1]) * (moment @ steady_roll(car)) / sum(force_arms(car))
    return {effect: force / stiffness for effect, force in forces.items()}


def compliances(car: Car) -> tuple[float, float]:
    """The front and rear slip angles of a steady turn, in rad per m/s² of lateral acceleration."""
    front, rear = np.sum(list(compliance_budget(car).values()), axis=0)
    return float(front), float(rear)


def force_arms(car: Car) -> tuple[float, float]:
    """From the CG to the side forces, which act one trail behind their axles."""
    return car.front.distance - car.front.trail, car.rear.distance + car.rear.trail


def side_forces(car: Car) -> Array:
    """Front and rear, per lateral acceleration."""
    a, b = force_arms(car)
    return car.mass * np.array([b, a]) / (a + b)


def steady_roll(car: Car) -> Roll:
    """From the moments on the whole car, and the virtual work along each axle's wheel paths."""
    gyroscopic = sum(2 * axle.wheel_inertia / axle.radius for axle in car.axles)
    # Side force that goes through the roll center bypasses the springs.
    bypassing = (
        force * axle.roll_center_height - 2 * axle.unsprung_mass * _hub_sway(axle)
        for axle, force in zip(car.axles, side_forces(car), strict=True)
    )
    moments = [car.mass * car.cg_height + gyroscopic, *(-moment for moment in bypassing)]
    return Roll(*np.linalg.solve(roll_stiffness(car), moments).tolist())


def roll_stiffness(car: Car) -> Array:
    """The matrix over the angles of `Roll`: springs and bars on the tires, less gravity.

    Gravity's terms are each axle's load times its contact points' shift from under the masses.
    """
    matrix = np.zeros((3, 3))
    for i, (axle, load) in enumerate(zip(car.axles, axle_loads(car), strict=True), start=1):
        tires, lean = axle.in_roll(axle.tire_rate), axle.camber_per_roll
        squash = load / 2 / axle.tire_rate  # a leaning tire tips about its unloaded radius
        matrix[0, 0] += tires - load * (car.cg_height + squash)
        matrix[i, i] = tires + axle.roll_stiffness - load * (axle.radius + squash) * lean**2
        shifted = load * (axle.roll_center_height - squash * lean)
        matrix[0, i] = matrix[i, 0] = shifted - 2 * axle.unsprung_mass * G * _hub_sway(axle) - tires
    return matrix


def camber_thrusts(car: Car) -> Array:
    """The matrix from the angles of `Roll` to the outward force of each axle's leaning tires."""
    per_camber = np.multiply([axle.camber_stiffness for axle in car.axles], axle_loads(car))
    return np.diag(per_camber) @ _cambers(car)


def axle_loads(car: Car, deceleration: float = 0.0) -> tuple[float, float]:
    """Front and rear, from the moments about the contact points, on the flat and without air."""
    moments = G * car.rear.distance + deceleration * car.cg_height
    front = car.mass * moments / car.wheelbase
    return front, car.mass * G - front


def pitched_front_load(car: Car, deceleration: float, posture: Posture) -> float:
    """From the moments about the rear contact points, with every mass where it has moved to."""
    sine, cosine = math.sin(posture.pitch), math.cos(posture.pitch)
    front, rear = (
        ahead * cosine + (axle.radius - car.cg_height + travel) * sine
        for axle, ahead, travel in zip(
            car.axles, (car.front.distance, -car.rear.distance), posture.travels, strict=True
        )
    )
    moments = car.mass * (deceleration * posture.height - G * rear)
    for axle, travel in zip(car.axles, posture.travels, strict=True):
        moments += 2 * axle.unsprung_mass * travel * (G * sine + deceleration * cosine)
        moments += 2 * axle.wheel_inertia * deceleration / axle.radius  # the wheels spin down
    return moments / (front - rear)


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


def magic_formula_softening(c: float, e: float) -> float:
    """A bound on the cubic term of sin(C atan(x − E (x − atan x))), in powers of C x."""
    return 1 / 6 + abs(1 + e) / (3 * c**2)


def effective_mass(car: Car) -> float:
    """The mass plus the four wheels' spin inertia."""
    return car.mass + sum(2 * axle.wheel_inertia / axle.radius**2 for axle in car.axles)


def coast_speed(car: Car, start_speed: float, time: float) -> float:
    """Under drag alone."""
    return start_speed / (1 + start_speed * time * car.drag_factor / effective_mass(car))


def brake_torques(car: Car, deceleration: float) -> tuple[float, float]:
    """Front and rear, such that each axle brakes in proportion to its load."""
    front, rear = (
        deceleration * (load / G * axle.radius + 2 * axle.wheel_inertia / axle.radius)
        for axle, load in zip(car.axles, axle_loads(car, deceleration), strict=True)
    )
    return front, rear


def _cambers(car: Car) -> Array:
    """The matrix from the angles of `Roll` to the outward lean of each axle's wheels."""
    return np.array([[1, car.front.camber_per_roll, 0], [1, 0, car.rear.camber_per_roll]])


def _hub_sway(axle: Axle) -> float:
    """The wheel centers' outward shift against the body, per roll against the axle."""
    return axle.roll_center_height + axle.camber_per_roll * axle.radius
