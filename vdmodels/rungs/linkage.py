"""The full car, with each wheel carrier guided by its linkage."""

from vdmodels.chassis.car import suspended_car
from vdmodels.chassis.figures import declare_kinematics
from vdmodels.chassis.linked import Linkages
from vdmodels.equations import Equations


def linkage(eq: Equations) -> None:
    """Linkage: wheel motion from hardpoints"""
    linkages = Linkages(eq)
    corners = suspended_car(eq, linkages.guide)
    linkages.report_steering_torque(corners)
    declare_kinematics(eq, linkages.guide, corners)
