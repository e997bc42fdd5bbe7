"""The kinematic bicycle: each axle moves where its wheels point."""

import casadi as ca

from vdmodels.body import Pose, wheelbase
from vdmodels.controls import Controls
from vdmodels.equations import Equations
from vdmodels.rolling import speed_rate


def kinematic(eq: Equations) -> None:
    """Kinematic bicycle: geometry only"""
    b = eq.car.cg_to_rear
    controls, pose = Controls(eq), Pose(eq)
    vx = eq.state("vx", start=eq.parameter("vx0"))

    curvature = ca.tan(controls.steer) / wheelbase(eq.car)
    yaw_rate = vx * curvature
    vy = b * yaw_rate
    vx_rate = speed_rate(eq, controls, vx, pose.gravity)

    eq.rate(vx, vx_rate)
    pose.move(vx, vy, yaw_rate)
    eq.output(
        ax=vx_rate - vy * yaw_rate,
        ay=vx * yaw_rate,
        sideslip=ca.atan(b * curvature),
        x_rear=pose.x - b * ca.cos(pose.yaw),
        y_rear=pose.y - b * ca.sin(pose.yaw),
        curvature=curvature,
    )
