"""The car on linkages whose bushings give way under the tires' loads."""

from vdmodels.chassis.bushings import Bushings
from vdmodels.chassis.car import suspended_car
from vdmodels.chassis.figures import declare_compliances, declare_kinematics
from vdmodels.chassis.linked import Linkages
from vdmodels.equations import Equations


def compliant(eq: Equations) -> None:
    """Compliant: a linkage with elastic bushings"""
    linkages = Linkages(eq)
    bushings = Bushings(eq, linkages)
    corners = suspended_car(eq, linkages.guide, bushings.deflect)
    bushings.load(corners)
    linkages.report_steering_torque(corners)
    declare_kinematics(eq, linkages.guide, corners)
    declare_compliances(eq, bushings, corners)
