"""A whole car on four suspended wheels. Rungs differ in how they guide the wheel carriers."""

from collections.abc import Callable

import casadi as ca

from vdmodels.aero import air_forces
from vdmodels.chassis.body import Body
from vdmodels.chassis.carrier import Deflection, Guide
from vdmodels.chassis.corner import Corner
from vdmodels.chassis.dynamics import Loads, accelerations
from vdmodels.chassis.settling import settle
from vdmodels.controls import Controls
from vdmodels.driveline import spin_wheels
from vdmodels.equations import Equations
from vdmodels.ground import world_gravity
from vdmodels.layout import SIDES
from vdmodels.masses import sprung_body
from vdmodels.signals import WHEELS
from vdmodels.symbolic import Expr
from vdmodels.tires.stiffness import declare_cornering_stiffnesses


def suspended_car(
    eq: Equations, guide: Guide, deflect: Callable[[str, Expr], Deflection] | None = None
) -> dict[str, Corner]:
    """`deflect` gives what bushings add, for a wheel and its axle's mean steer angle."""
    controls, body, sprung = Controls(eq), Body(eq), sprung_body(eq)
    corners = {}
    for wheel in WHEELS:
        steer = controls.steer_at(wheel)
        flex = deflect(wheel, steer) if deflect else Deflection()
        corners[wheel] = Corner(eq, wheel, body, guide, steer, flex)
    world = world_gravity(eq)
    gravity = body.rotation.T @ ca.vertcat(world.x, world.y, -world.normal)

    # The air pushes on the body, and the springs act between the body and each corner.
    air = air_forces(eq, body.velocity[0], body.yaw, body.velocity[2])
    force = ca.vertcat(air.fx, air.fy, -sum(air.downforce))
    nose_down = eq.car.cg_to_front * air.downforce.front - eq.car.cg_to_rear * air.downforce.rear
    moment = ca.vertcat(0, nose_down, air.yaw_moment)
    along_travel = {
        place: -corners[place].suspension_force(corners[other])
        for pair in SIDES.values()
        for place, other in (pair, pair[::-1])
    }
    settle(eq, body, sprung, corners, Loads(force, moment, along_travel), gravity)

    # The tires push at their contact points. What spins a wheel up does not turn the body.
    torques = spin_wheels(
        eq,
        controls,
        wheels={place: corner.wheel for place, corner in corners.items()},
        forces={place: corner.tire_force for place, corner in corners.items()},
        loads={place: corner.load for place, corner in corners.items()},
    )
    for place, corner in corners.items():
        force = force + corner.force
        moment = moment + ca.cross(corner.point, corner.force) + corner.aligning
        moment = moment - torques[place].net * corner.spin_axis
        along_travel[place] += corner.take(torques[place].shaft - torques[place].net)

    result = accelerations(body, sprung, corners, Loads(force, moment, along_travel))
    body.move(result.felt, gravity, result.angular)
    for place, corner in corners.items():
        eq.rate(corner.travel, corner.travel_rate)
        eq.rate(corner.travel_rate, result.travel[place])
        corner.report()
    declare_cornering_stiffnesses(eq)
    return corners
