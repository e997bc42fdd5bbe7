"""The body of the rungs that stay in the road's plane."""

import casadi as ca

from vdmodels.equations import Equations
from vdmodels.errors import UnsuitedRung
from vdmodels.ground import Gravity, spot_under, world_gravity
from vdmodels.layout import mean_at, position
from vdmodels.signals import WHEELS
from vdmodels.symbolic import Expr, Pair, rotate, unrotate
from vdmodels.wheel import Motion, Wheel

CREEP_SPEED = 0.01  # m/s; below it a direction of travel means nothing


def sideslip(vx: Expr, vy: Expr) -> Expr:
    """atan(vy / vx), and zero for a parked car."""
    return ca.atan(vy / ca.if_else(vx < -CREEP_SPEED, vx, ca.fmax(vx, CREEP_SPEED)))


class Pose:
    """Position and heading, and the road there: its friction, and gravity on its slope."""

    def __init__(self, eq: Equations) -> None:
        self.eq = eq
        self.x = eq.state("x", start=eq.parameter("x0"))
        self.y = eq.state("y", start=eq.parameter("y0"))
        self.yaw = eq.state("yaw", start=eq.parameter("yaw0"))
        if eq.road and eq.road.relief:
            raise UnsuitedRung(
                f"{eq.road.source}: a rung without suspension cannot feel its {eq.road.relief}. "
                "Use --rung full_car."
            )

        self.spots = {}
        for wheel in WHEELS:
            offset = rotate(*position(eq.car, wheel), self.yaw)
            self.spots[wheel], _ = spot_under(eq, wheel, self.x + offset.x, self.y + offset.y)
        slope_x = sum(spot.slope_x for spot in self.spots.values()) / 4
        slope_y = sum(spot.slope_y for spot in self.spots.values()) / 4
        world = world_gravity(eq, slope_x, slope_y)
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

    def wheel(self, place: str, at: Pair, steer: Expr) -> Wheel:
        """A wheel at this point from the CG."""
        velocity = (self.vx - at.y * self.yaw_rate, self.vy + at.x * self.yaw_rate)
        friction = mean_at(place, lambda wheel: self.pose.spots[wheel].friction)
        return Wheel(self.eq, place, Motion(unrotate(*velocity, steer), steer), friction)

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
