"""The kinematic bicycle: each axle moves where its wheels point."""

import casadi as ca

from vdmodels.aero import air_forces
from vdmodels.controls import Controls
from vdmodels.equations import Equations
from vdmodels.layout import wheelbase
from vdmodels.planar import Pose
from vdmodels.rolling import speed_rate


def kinematic(eq: Equations) -> None:
    """Kinematic bicycle: geometry only"""
    b = eq.car.cg_to_rear
    controls, pose = Controls(eq), Pose(eq)
    vx = eq.state("vx", start=eq.parameter("vx0"))

    tan_front, tan_rear = ca.tan(controls.steer), ca.tan(controls.rear_steer)
    yaw_per_distance = (tan_front - tan_rear) / wheelbase(eq.car)
    tan_sideslip = b * yaw_per_distance + tan_rear
    yaw_rate, vy = vx * yaw_per_distance, vx * tan_sideslip
    vx_rate = speed_rate(eq, controls, vx, pose.gravity, air_forces(eq, vx, pose.yaw))

    eq.rate(vx, vx_rate)
    pose.move(vx, vy, yaw_rate)
    eq.output(
        ax=vx_rate - vy * yaw_rate,
        ay=vx * yaw_rate,
        sideslip=ca.atan(tan_sideslip),
        x_rear=pose.x - b * ca.cos(pose.yaw),
        y_rear=pose.y - b * ca.sin(pose.yaw),
        curvature=yaw_per_distance * ca.cos(controls.rear_steer),
    )
