"""A whole car on four suspended wheels. Rungs differ in how they guide the wheel carriers."""

import casadi as ca

from vdmodels.aero import air_forces
from vdmodels.chassis.body import Body
from vdmodels.chassis.corner import Corner, Guide
from vdmodels.chassis.dynamics import Loads, accelerations
from vdmodels.chassis.settling import settle
from vdmodels.chassis.springs import elastic_force
from vdmodels.controls import Controls
from vdmodels.driveline import spin_wheels
from vdmodels.equations import Equations
from vdmodels.ground import world_gravity
from vdmodels.layout import SIDES, side_of
from vdmodels.masses import sprung_body
from vdmodels.signals import WHEELS
from vdmodels.tires.stiffness import declare_cornering_stiffnesses


def suspended_car(eq: Equations, guide: Guide) -> None:
    controls, body, sprung = Controls(eq), Body(eq), sprung_body(eq)
    corners = {w: Corner(eq, w, body, guide, controls.steer_at(w)) for w in WHEELS}
    world = world_gravity(eq)
    gravity = body.rotation.T @ ca.vertcat(world.x, world.y, -world.normal)

    # The air pushes on the body, and the springs act between the body and each corner.
    air = air_forces(eq, body.velocity[0], body.yaw)
    force = ca.vertcat(air.fx, air.fy, -sum(air.downforce))
    nose_down = eq.car.cg_to_front * air.downforce.front - eq.car.cg_to_rear * air.downforce.rear
    moment = ca.vertcat(0, nose_down, air.yaw_moment)
    along_travel = {}
    for pair in SIDES.values():
        for place, other in (pair, pair[::-1]):
            corner = corners[place]
            spring = corner.preload + elastic_force(
                corner.axle, corner.travel, corners[other].travel
            )
            spring += corner.axle.damper_rate * corner.travel_rate
            along_travel[place] = -spring
            corner.declare_fast_modes(spring)
    settle(eq, body, sprung, corners, Loads(force, moment, along_travel), gravity)

    # The tires push at their contact points. What spins a wheel up does not turn the body.
    spin_torque = spin_wheels(
        eq,
        controls,
        wheels={place: corner.wheel for place, corner in corners.items()},
        forces={place: corner.tire_force for place, corner in corners.items()},
        loads={place: corner.load for place, corner in corners.items()},
    )
    for place, corner in corners.items():
        aligning = corner.tire_force.mz * corner.normal
        force = force + corner.force
        moment = moment + ca.cross(corner.contact, corner.force) + aligning
        moment = moment - spin_torque[place] * corner.spin_axis
        along_travel[place] += ca.dot(corner.force, corner.contact_path)
        along_travel[place] += ca.dot(aligning, corner.carrier.turn)

    result = accelerations(body, sprung, corners, Loads(force, moment, along_travel))
    body.move(result.felt, gravity, result.angular)
    for place, corner in corners.items():
        eq.rate(corner.travel, corner.travel_rate)
        eq.rate(corner.travel_rate, result.travel[place])
        corner.wheel.report(place, corner.tire_force, corner.load)
        axis = corner.carrier.axis
        camber = -side_of(place) * ca.atan(axis[2] / ca.norm_2(axis[:2]))
        eq.output_at(place, travel=corner.travel, camber=camber)
    declare_cornering_stiffnesses(eq)
