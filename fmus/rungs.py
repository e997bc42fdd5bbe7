"""One slave class for each rung."""

from .slave import Slave


class Kinematic(Slave):
    """A bicycle whose wheels go where they point."""

    rung = "kinematic"


class Linear(Slave):
    """A bicycle with sideslip and yaw dynamics on linear tires."""

    rung = "linear"


class SingleTrack(Slave):
    """A bicycle with Pacejka tires, wheel spin and longitudinal load transfer."""

    rung = "single_track"


class TwinTrack(Slave):
    """Four tires, lateral load transfer, Ackermann and differentials."""

    rung = "twin_track"


class FullCar(Slave):
    """A free body on four suspended wheels."""

    rung = "full_car"


class Linkage(Slave):
    """The full car, with wheel motion from hardpoints."""

    rung = "linkage"


class Compliant(Slave):
    """The car on linkages with elastic bushings."""

    rung = "compliant"
