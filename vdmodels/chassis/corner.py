"""One corner of a car with suspension: a wheel carrier on its path, and the tire under it."""

import casadi as ca

from vdmodels.chassis.body import Body
from vdmodels.chassis.carrier import Deflection, Guide
from vdmodels.chassis.contact import Contact, touch
from vdmodels.chassis.springs import bar_and_stops
from vdmodels.equations import Equations
from vdmodels.ground import GRAVITY
from vdmodels.layout import axle_of, position, side_of, static_loads
from vdmodels.symbolic import Expr, Pair
from vdmodels.wheel import Motion, Wheel

TOUCHDOWN = 0.001  # m of deflection over which a landing tire's damping sets in
UP = ca.DM([0, 0, 1])


class Corner:
    def __init__(
        self, eq: Equations, place: str, body: Body, guide: Guide, steer: Expr, flex: Deflection
    ) -> None:
        self.eq, self.place, self.axle, self.axle_steer = eq, place, axle_of(eq.car, place), steer
        self.mass, tire = self.axle.unsprung_mass, self.axle.tire
        self.travel = eq.state(f"travel_{place}")
        self.travel_rate = eq.state(f"travel_rate_{place}")
        self.carrier = carrier = guide(place, self.travel, steer)
        self.axis = carrier.axis + ca.cross(flex.tilt, carrier.axis)
        free_radius = self._rest_on(guide)

        center = carrier.center + flex.shift
        moving = body.velocity + ca.cross(body.omega, center) + carrier.path * self.travel_rate
        self.contact: Contact = touch(eq, place, body, center, moving, self.axis, free_radius)
        arm, normal, deflection = self.contact.arm, self.contact.normal, self.contact.deflection
        self.point = center + arm
        self.point_path = carrier.path + ca.cross(carrier.turn, flex.shift + arm)
        velocity = body.velocity + ca.cross(body.omega, self.point)
        velocity += self.point_path * self.travel_rate
        damping = tire.vertical_damping * ca.fmin(deflection / TOUCHDOWN, 1)
        rising = ca.dot(velocity, normal)
        self.elastic_load = tire.vertical_stiffness * self.contact.stiffening * deflection
        pressing = self.elastic_load - damping * rising
        # Steps shorten toward touchdown and lift-off, so that neither is stepped over.
        eq.fast_mode(2 * ca.fabs(rising) / (ca.fabs(deflection) + TOUCHDOWN), "a wheel is too fast")
        self.load = ca.if_else(deflection > 0, ca.fmax(pressing, 0), 0)

        # Spin is reckoned about the steered axis without its camber, which changes too fast.
        self.spin_axis = ca.vertcat(-ca.sin(carrier.steer), ca.cos(carrier.steer), 0)
        forward, leftward = self.contact.forward, self.contact.leftward
        # Bushings move the wheel over its tread. A twist about its axle does not turn it.
        given = flex.shift + ca.cross(
            flex.tilt - ca.dot(flex.tilt, self.spin_axis) * self.spin_axis, arm
        )
        motion = Motion(
            velocity=Pair(ca.dot(velocity, forward), ca.dot(velocity, leftward)),
            steer=carrier.steer,
            camber=self.contact.camber,
            hub_spin=ca.dot(body.omega + carrier.turn * self.travel_rate, self.spin_axis),
            shift=Pair(ca.dot(given, forward), ca.dot(given, leftward)),
        )
        self.wheel = Wheel(eq, place, motion, self.contact.friction)
        self.tire_force = fx, fy, _ = self.wheel.force(self.load)
        self.force = fx * forward + fy * leftward + self.load * self.contact.support
        self.aligning = self.tire_force.mz * normal + self.load * self.contact.couple

    def _rest_on(self, guide: Guide) -> Expr:
        """Preloads the spring for zero travel, and returns the unloaded tire's radius, which
        puts the loaded wheel's center at the rolling radius."""
        rest, tire = guide(self.place, ca.SX(0), ca.SX(0)), self.axle.tire
        load = static_loads(self.eq.car).at(self.place) / 2
        radius, lean = tire.radius + load / tire.vertical_stiffness, rest.axis[2]
        sideways = radius * lean / (1 - lean**2) * (rest.axis - lean * UP)  # to the lowest point
        self.rest_arm = sideways - tire.radius * UP
        self.rest_wrench = load * ca.vertcat(UP, ca.cross(sideways, UP))
        work = ca.dot(self.rest_wrench, ca.vertcat(rest.path, rest.turn))
        self.preload = (work - self.mass * GRAVITY * rest.path[2]) / rest.spring_ratio
        return radius / ca.sqrt(1 - lean**2)

    @property
    def spring_force(self) -> Expr:
        return self.preload + self.axle.spring_rate * self.carrier.compression

    @property
    def standing_wrench(self) -> Expr:
        """The tire's force and moment at the wheel's center, without motion or friction."""
        force = self.elastic_load * self.contact.normal
        return ca.vertcat(force, ca.cross(self.contact.arm, force))

    def suspension_force(self, other: "Corner") -> Expr:
        """Against the travel. `other` is the axle's other corner."""
        elastic = bar_and_stops(self.axle, self.travel, other.travel)
        damping = self.axle.damper_rate * self.carrier.damper_ratio**2
        self._declare_fast_modes(self.axle.spring_rate + ca.jacobian(elastic, self.travel), damping)
        return self.spring_force * self.carrier.spring_ratio + elastic + damping * self.travel_rate

    def take(self, hub_torque: Expr) -> Expr:
        """Returns the force along the travel. `hub_torque` is the drive shaft's, less what spins
        the wheel up, so a driving force acts at the hub and a braking force at the road."""
        self.hub_moment = ca.cross(self.contact.arm, self.force) + self.aligning
        self.hub_moment += hub_torque * self.spin_axis
        on_carrier = self.aligning + hub_torque * self.spin_axis
        return ca.dot(self.force, self.point_path) + ca.dot(on_carrier, self.carrier.turn)

    def report(self) -> None:
        side, axis = side_of(self.place), self.axis
        self.wheel.report(self.place, self.tire_force, self.load)
        self.eq.output_at(
            self.place,
            travel=self.travel,
            camber=-side * ca.atan(axis[2] / ca.norm_2(axis[:2])),
            toe=side * ca.atan(axis[0] / axis[1]),
        )

    def _declare_fast_modes(self, stiffness: Expr, damping: Expr) -> None:
        """Wheel hop, and the tread. Each of the four corners also shakes the body."""
        car, tire, at = self.eq.car, self.axle.tire, position(self.eq.car, self.place)
        roll, pitch = car.roll_inertia, car.pitch_inertia
        mobility = 1 / self.mass + 4 * (1 / car.mass + at.x**2 / pitch + at.y**2 / roll)
        self.eq.fast_mode(
            1.5 * ca.sqrt(mobility * (tire.vertical_stiffness + 2 * stiffness))
            + mobility * (tire.vertical_damping + damping),
            "unsprung_mass, roll_inertia or pitch_inertia is too small for the springs and dampers",
        )
        self.wheel.declare_fast_mode(self.load, car.cg_height**2 * (1 / roll + 1 / pitch))
