"""Where a tire meets the road. It is a disc, and the road is the plane that touches it there."""

from typing import NamedTuple

import casadi as ca

from vdmodels.chassis.body import Body
from vdmodels.equations import Equations
from vdmodels.ground import spot_under
from vdmodels.symbolic import Expr

STEEPEST = 1.05  # secant of the steepest slope that a tire is taken to lie flat on


class Contact(NamedTuple):
    forward: Expr  # with the next two, the wheel's axes
    leftward: Expr
    normal: Expr
    support: Expr  # the direction of the load; on a plane, the normal
    arm: Expr  # from the wheel's center to the road, under the disc's lowest point
    deflection: Expr  # negative in the air
    camber: Expr  # its sine, against the road, positive with the top to the right
    friction: Expr


def touch(
    eq: Equations, wheel: str, body: Body, center: Expr, velocity: Expr, axis: Expr, radius: Expr
) -> Contact:
    """`velocity` is the center's, in body axes."""
    place = body.position + body.rotation @ center
    spot, curvature = spot_under(eq, wheel, place[0], place[1])
    if "road" in eq.ports:  # or a smooth grade would be a staircase of the host's steps
        climbed = eq.drift(f"road_z_{wheel}")
        slope = ca.vertcat(*(eq.input(f"road_slope_{each}_{wheel}") for each in "xy"))
        eq.rate(climbed, ca.dot(slope, (body.rotation @ velocity)[:2]))
        spot = spot._replace(z=spot.z + climbed)
    up = ca.vertcat(-spot.slope_x, -spot.slope_y, 1)
    up /= ca.norm_2(up)
    height, normal = (place[2] - spot.z) * up[2], body.rotation.T @ up

    sin_camber = ca.dot(axis, normal)
    cos_camber = ca.sqrt(ca.fmax(1 - sin_camber**2, 1e-4))
    forward = ca.cross(axis, normal) / cos_camber
    leftward = ca.cross(normal, forward)

    # A steeper face belongs to an obstacle smaller than the tire, and its plane would cut the
    # disc far too deep. There the disc reaches no farther down than on the steepest slope.
    is_steep = STEEPEST * up[2] < 1
    reach = ca.if_else(is_steep, STEEPEST * up[2], 1) * radius

    # Where the road bends, the wheel's center follows a surface with a slightly different slope.
    # The load acts at right angles to that one, or it would make and lose energy.
    lean = reach * sin_camber / cos_camber * (body.rotation @ axis)
    lever = ca.dot(lean, up) + height - ca.if_else(is_steep, reach * cos_camber, 0)
    deflection_per_slope = up[2] * (lean[:2] - lever * up[:2])
    return Contact(
        forward=forward,
        leftward=leftward,
        normal=normal,
        support=normal - body.rotation[:2, :].T @ (curvature @ deflection_per_slope),
        arm=radius * sin_camber * leftward - height * normal,
        deflection=reach * cos_camber - height,
        camber=sin_camber,
        friction=spot.friction,
    )
