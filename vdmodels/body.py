"""The car's body in the road's plane: gravity, air, static loads and the equations of motion."""

from typing import Any, NamedTuple

import casadi as ca

from vdmodels.equations import Equations
from vdmodels.symbolic import Expr, Pair, rotate, unrotate

GRAVITY = 9.80665  # m/s²
CREEP_SPEED = 0.01  # m/s; below it a direction of travel means nothing


class Axles(NamedTuple):
    front: Expr
    rear: Expr


class Gravity(NamedTuple):
    """Gravity on the tilted road, in m/s²: two parts along it and one pressing onto it."""

    x: Expr
    y: Expr
    normal: Expr


def wheelbase(car: Any) -> Expr:
    return car.cg_to_front + car.cg_to_rear


def static_loads(car: Any, gravity: Expr = GRAVITY) -> Axles:
    weight = car.mass * gravity
    return Axles(
        front=weight * car.cg_to_rear / wheelbase(car),
        rear=weight * car.cg_to_front / wheelbase(car),
    )


def world_gravity(eq: Equations) -> Gravity:
    """In world axes, whose x lies on the tilted plane, straight above the level x axis."""
    slope_x, slope_y = eq.parameter("road_slope_x"), eq.parameter("road_slope_y")
    along_x = ca.sqrt(1 + slope_x**2)
    normal = GRAVITY / ca.sqrt(1 + slope_x**2 + slope_y**2)
    return Gravity(-GRAVITY * slope_x / along_x, -normal * slope_y / along_x, normal)


def drag(car: Any, air_speed: Expr) -> Expr:
    """Positive backward. It acts at the height of the CG."""
    return _dynamic_area(car) * car.aero.drag_coefficient * air_speed * ca.fabs(air_speed)


def downforce(car: Any, air_speed: Expr) -> Axles:
    return Axles(
        front=_dynamic_area(car) * car.aero.downforce_front * air_speed**2,
        rear=_dynamic_area(car) * car.aero.downforce_rear * air_speed**2,
    )


def _dynamic_area(car: Any) -> Expr:
    return 0.5 * car.aero.air_density * car.aero.frontal_area


def sideslip(vx: Expr, vy: Expr) -> Expr:
    """atan(vy / vx), and zero for a parked car."""
    return ca.atan(vy / ca.if_else(vx < -CREEP_SPEED, vx, ca.fmax(vx, CREEP_SPEED)))


class Pose:
    """Position and heading in the road's plane."""

    def __init__(self, eq: Equations) -> None:
        self.eq = eq
        self.x = eq.state("x", start=eq.parameter("x0"))
        self.y = eq.state("y", start=eq.parameter("y0"))
        self.yaw = eq.state("yaw", start=eq.parameter("yaw0"))
        world = world_gravity(eq)
        self.gravity = Gravity(*unrotate(world.x, world.y, self.yaw), world.normal)  # body axes

    def move(self, vx: Expr, vy: Expr, yaw_rate: Expr) -> None:
        x_rate, y_rate = rotate(vx, vy, self.yaw)
        self.eq.rate(self.x, x_rate)
        self.eq.rate(self.y, y_rate)
        self.eq.rate(self.yaw, yaw_rate)
        self.eq.output(x=self.x, y=self.y, yaw=self.yaw, vx=vx, vy=vy, yaw_rate=yaw_rate)


class PlanarBody:
    """A rigid body with three freedoms."""

    def __init__(self, eq: Equations) -> None:
        self.eq = eq
        self.pose = Pose(eq)
        self.vx = eq.state("vx", start=eq.parameter("vx0"))
        self.vy = eq.state("vy")
        self.yaw_rate = eq.state("yaw_rate")

    def velocity_at(self, x: Expr, y: Expr = 0) -> Pair:
        """Of the point (x, y) from the CG, in body axes."""
        return Pair(self.vx - y * self.yaw_rate, self.vy + x * self.yaw_rate)

    def accelerate(self, ax: Expr, ay: Expr, yaw_moment: Expr) -> None:
        eq, vx, vy, yaw_rate = self.eq, self.vx, self.vy, self.yaw_rate
        eq.rate(vx, ax + vy * yaw_rate)
        eq.rate(vy, ay - vx * yaw_rate)
        eq.rate(yaw_rate, yaw_moment / eq.car.yaw_inertia)
        eq.output(ax=ax, ay=ay, sideslip=sideslip(vx, vy))
        self.pose.move(vx, vy, yaw_rate)

    def push(self, fx: Expr, fy: Expr, yaw_moment: Expr) -> None:
        """Applies these forces, in body axes, together with gravity."""
        mass, gravity = self.eq.car.mass, self.pose.gravity
        self.accelerate(fx / mass + gravity.x, fy / mass + gravity.y, yaw_moment)
