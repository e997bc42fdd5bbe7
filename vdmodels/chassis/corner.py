"""One corner of a car with suspension: a wheel carrier on its path, and the tire under it."""

from collections.abc import Callable
from typing import NamedTuple

import casadi as ca

from vdmodels.chassis.body import Body
from vdmodels.equations import Equations
from vdmodels.ground import GRAVITY, spot_under
from vdmodels.layout import axle_of, position, static_loads
from vdmodels.symbolic import Expr, Pair
from vdmodels.wheel import Motion, Wheel

TOUCHDOWN = 0.001  # m of deflection over which a landing tire's damping sets in
UP = ca.DM([0, 0, 1])


class Carrier(NamedTuple):
    """The pose of a wheel carrier at some travel."""

    center: Expr  # of the wheel
    axis: Expr  # of its spin, pointing left
    turn: Expr  # the carrier's rotation per travel, in rad/m
    steer: Expr


# A wheel's carrier, given the wheel, its travel and its axle's mean steer angle
Guide = Callable[[str, Expr, Expr], Carrier]


class Corner:
    def __init__(self, eq: Equations, place: str, body: Body, guide: Guide, steer: Expr) -> None:
        self.eq, self.place, self.axle = eq, place, axle_of(eq.car, place)
        self.mass = self.axle.unsprung_mass
        self.travel = eq.state(f"travel_{place}")
        self.travel_rate = eq.state(f"travel_rate_{place}")
        self.carrier = carrier = guide(place, self.travel, steer)
        self.path = ca.jacobian(carrier.center, self.travel)
        tire = self.axle.tire

        # The wheel center rests at the rolling radius, so the unloaded tire is larger.
        rest_load = static_loads(eq.car).at(place) / 2
        rest_radius = tire.radius + rest_load / tire.vertical_stiffness
        self.free_radius, self.preload = self._at_rest(guide, rest_radius, rest_load)

        # The tire is a disc. Its lowest point presses on the plane that touches the road.
        center = body.position + body.rotation @ carrier.center
        spot, curvature = spot_under(eq, place, center[0], center[1])
        normal = ca.vertcat(-spot.slope_x, -spot.slope_y, 1)
        normal /= ca.norm_2(normal)
        self.normal = body.rotation.T @ normal
        sin_camber = ca.dot(carrier.axis, self.normal)
        cos_camber = ca.sqrt(ca.fmax(1 - sin_camber**2, 1e-4))
        self.forward = ca.cross(carrier.axis, self.normal) / cos_camber
        self.leftward = ca.cross(self.normal, self.forward)
        height = (center[2] - spot.z) * normal[2]
        self.deflection = self.free_radius * cos_camber - height
        arm = self.free_radius * sin_camber * self.leftward - height * self.normal
        self.contact = carrier.center + arm

        # Where the road bends, the wheel center follows a surface with a slightly different
        # slope. The load acts at right angles to that one, or it would make and lose energy.
        tilt = self.free_radius * sin_camber / cos_camber * (body.rotation @ carrier.axis)
        tilt = normal[2] * tilt[:2] - (ca.dot(tilt, normal) + height) * normal[2] * normal[:2]
        self.supporting = self.normal - body.rotation[:2, :].T @ (curvature @ tilt)
        self.contact_path = self.path + ca.cross(carrier.turn, arm)

        velocity = body.velocity + ca.cross(body.omega, self.contact)
        velocity += self.contact_path * self.travel_rate
        damping = tire.vertical_damping * ca.fmin(self.deflection / TOUCHDOWN, 1)
        pressing = tire.vertical_stiffness * self.deflection - damping * ca.dot(
            velocity, self.normal
        )
        self.load = ca.if_else(self.deflection > 0, ca.fmax(pressing, 0), 0)

        # Spin is reckoned about the steered axis without its camber, which changes too fast.
        self.spin_axis = ca.vertcat(-ca.sin(carrier.steer), ca.cos(carrier.steer), 0)
        motion = Motion(
            velocity=Pair(ca.dot(velocity, self.forward), ca.dot(velocity, self.leftward)),
            steer=carrier.steer,
            camber=sin_camber,
            hub_spin=ca.dot(body.omega, self.spin_axis),
        )
        self.wheel = Wheel(eq, place, motion, spot.friction)
        self.tire_force = self.wheel.force(self.load)
        self.force = (
            self.tire_force.fx * self.forward
            + self.tire_force.fy * self.leftward
            + self.load * self.supporting
        )

    def _at_rest(self, guide: Guide, radius: Expr, load: Expr) -> list[Expr]:
        """The unloaded radius, and the spring force, that hold the car at zero travel."""
        center, axis, turn, _ = guide(self.place, self.travel, ca.SX(0))
        cos_squared = 1 - axis[2] ** 2
        sideways = radius * axis[2] / cos_squared * (axis - axis[2] * UP)  # to the lowest point
        rise = ca.jacobian(center[2], self.travel)
        preload = load * (rise + ca.cross(turn, sideways)[2]) - self.mass * GRAVITY * rise
        return ca.substitute([radius / ca.sqrt(cos_squared), preload], [self.travel], [ca.SX(0)])

    def declare_fast_modes(self, spring_force: Expr) -> None:
        """Wheel hop, and the tread. Each of the four corners also shakes the body."""
        car, tire, at = self.eq.car, self.axle.tire, position(self.eq.car, self.place)
        roll, pitch = car.roll_inertia, car.pitch_inertia
        mobility = 1 / self.mass + 4 * (1 / car.mass + at.x**2 / pitch + at.y**2 / roll)
        stiffness = tire.vertical_stiffness + 2 * ca.jacobian(spring_force, self.travel)
        damping = tire.vertical_damping + ca.jacobian(spring_force, self.travel_rate)
        self.eq.fast_mode(
            ca.sqrt(mobility * ca.fabs(stiffness)) + mobility * damping,
            "unsprung_mass, roll_inertia or pitch_inertia is too small for the springs and dampers",
        )
        self.wheel.declare_fast_mode(self.load, car.cg_height**2 * (1 / roll + 1 / pitch))
