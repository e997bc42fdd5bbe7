"""The keys of a vehicle file, each with its unit, meaning and limits.

A key that is None was left out, and only a rung that uses it will miss it. The limits admit
anything from a 1:10 model to a mining truck, and catch a length typed in millimeters.
"""

from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import Field, PrivateAttr

from vdmodels.schema import Section, number
from vdmodels.tires.fit import Fit
from vdmodels.tires.scaling import Scaling
from vdmodels.vehicle.linkage import Linkage

Number = float | None


class Aero(Section):
    drag_coefficient: Number = number("1", "Drag coefficient", 0, 5)
    frontal_area: Number = number("m2", "Reference area for drag and downforce", 0, 100)
    air_density: float = number("kg/m3", "Air density", 0, 5, default=1.225)
    downforce_front: float = number("1", "Downforce coefficient of the front axle", -2, 10, 0.0)
    downforce_rear: float = number("1", "Downforce coefficient of the rear axle", -2, 10, 0.0)
    side_force_coefficient: float = number("1", "Side force per radian of wind angle", 0, 20, 2.0)
    side_force_ahead: float = number("m", "How far ahead of the CG a side wind acts", -15, 15, 0.0)


class Drive(Section):
    layout: Literal["fwd", "rwd", "awd"] | None = Field(
        default=None, description="Driven axles: fwd, rwd or awd"
    )
    front_share: Number = number(
        "1", "Front share of the drive torque; in a file, for awd only", 0, 1
    )
    max_torque: Number = number("N.m", "Motor torque at full throttle", 0, 1e6)
    max_power: Number = number("W", "Motor power at full throttle", 1, 1e7)
    final_drive: Number = number("1", "Motor speed over wheel speed", 0.1, 200)


class Brakes(Section):
    max_torque: Number = number("N.m", "Brake torque at full pedal, all wheels together", 0, 1e7)
    front_share: Number = number("1", "Share of the brake torque on the front axle", 0, 1)
    ebd: bool = Field(default=False, description="Share the brake torque by axle load instead")


class Steering(Section):
    ratio: Number = number("1", "Steering-wheel angle over road-wheel angle", 0.1, 100)
    max_angle: Number = number("rad", "Mean road-wheel angle at full lock", 0.01, 1.3)
    ackermann: float = number("1", "0 for parallel steer, 1 for full Ackermann", -1, 1.5, 1.0)


class Actuator(Section):
    time_constant: float = number("s", "Time constant of the lag", 1e-4, 10, default=0.002)


class SteerActuator(Actuator):
    rate_limit: Number = number("rad/s", "Fastest change of the road-wheel angle", 1e-3, 100)


class PedalActuator(Actuator):
    rate_limit: Number = number("1/s", "Fastest change, in full travels a second", 1e-3, 1000)


class Actuators(Section):
    steer: SteerActuator | None = Field(
        default=None, description="Lag and rate limit of the steering"
    )
    throttle: PedalActuator | None = Field(
        default=None, description="Lag and rate limit of the throttle"
    )
    brake: PedalActuator | None = Field(default=None, description="Lag and rate limit of the brake")


class Sensors(Section):
    steer_offset: float = number("rad", "Logged less true road-wheel angle", -0.2, 0.2, 0.0)
    steer_delay: float = number("s", "How long the wheels lag the logged steering", -1, 1, 0.0)
    yaw_rate_offset: float = number("rad/s", "Logged less true yaw rate", -0.2, 0.2, 0.0)
    sideslip_offset: float = number("rad", "Logged less true sideslip", -0.2, 0.2, 0.0)
    ay_offset: float = number("m/s2", "Logged ay when driving straight", -3, 3, 0.0)
    ay_gain: float = number("1", "Logged over true ay; body roll raises it", 0.7, 1.4, 1.0)


class Curve(Section):
    b: Number = number("1", "Magic Formula stiffness factor", 0.1, 200)
    c: Number = number("1", "Magic Formula shape factor", 0.5, 1.99)
    d: Number = number("1", "Peak friction at the nominal load", 0.01, 5)
    e: Number = number("1", "Magic Formula curvature factor", -10, 1)


class LateralCurve(Curve):
    b: Number = number("1", "Stiffness factor; a cornering_stiffness in the file sets it", 0.1, 200)
    relaxation_length: float = number("m", "Distance rolled to build force", 0.01, 5, 0.6)


class LongitudinalCurve(Curve):
    relaxation_length: float = number("m", "Distance rolled to build force", 0.01, 5, 0.15)


class AnyTire(Section):
    file: Path | None = Field(default=None, description="A Magic Formula .tir file")
    radius: Number = number("m", "Rolling radius", 0.01, 2.5)
    rolling_resistance: Number = number("1", "Rolling resistance over load", 0, 0.5)
    vertical_stiffness: Number = number("N/m", "Load per deflection", 10, 1e8)
    vertical_damping: Number = number("N.s/m", "Load per rate of deflection; 0 if left out", 0, 1e6)


class SimpleTire(Section):
    pneumatic_trail: Number = number("m", "Pneumatic trail at small slip", 0, 0.3)
    nominal_load: Number = number("N", "Load at which b and d hold", 0.1, 1e7)
    load_sensitivity: float = number(
        "1", "Share of friction lost per nominal load added", 0, 0.5, default=0.15
    )
    stiffness_sensitivity: float = number(
        "1", "0 if slip stiffness is proportional to load, near 1 if constant", 0, 0.99, 0.3
    )
    camber_stiffness: float = number("1/rad", "Side force over load, per camber angle", 0, 5, 0.6)
    lateral: LateralCurve = Field(
        default=LateralCurve(), description="Side force against slip angle"
    )
    longitudinal: LongitudinalCurve = Field(
        default=LongitudinalCurve(), description="Drive and brake force against slip ratio"
    )


class FileTire(Scaling):
    pressure: Number = number("Pa", "Inflation pressure of a .tir tire", 1e4, 3e6)


class Tire(FileTire, SimpleTire, AnyTire):  # the keys come in the reverse order
    @cached_property
    def fit(self) -> Fit | None:
        """What its file holds."""
        return Fit(self.file, self.pressure) if self.file else None

    def unused_keys(self) -> list[str]:
        return list((SimpleTire if self.file else FileTire).model_fields)


class Differential(Section):
    locking: float = number(
        "1", "0 open, 1 locked; between, torque difference over torque", 0, 1, 0.0
    )
    preload: float = number("N.m", "Torque difference that it holds with no drive", 0, 1e6, 0.0)


class Axle(Section):
    track: Number = number("m", "Distance between the wheel centers", 0.05, 10)
    wheel_inertia: Number = number("kg.m2", "Spin inertia of one wheel", 1e-6, 1e5)
    cornering_stiffness: Number = number(
        "N/rad", "Cornering stiffness of the axle at static load", 1, 1e8
    )
    unsprung_mass: Number = number("kg", "Mass that moves with one wheel", 1e-3, 1e5)
    spring_rate: Number = number("N/m", "Spring rate at one wheel", 1, 1e8)
    damper_rate: Number = number("N.s/m", "Damper rate at one wheel", 0, 1e7)
    anti_roll_stiffness: float = number("N.m/rad", "Roll stiffness of the bar", 0, 1e9, 0.0)
    bump_travel: Number = number("m", "Rise of the wheel until the bump stop", 0, 2)
    droop_travel: Number = number("m", "Fall of the wheel until the droop stop", 0, 2)
    stop_rate: Number = number("N/m", "Rate of a stop 10 mm in; it grows with the depth", 0, 1e9)
    roll_center_height: float = number("m", "Roll center above the road", -1, 2, default=0.0)
    camber: float = number("rad", "Camber at rest, top outward", -0.2, 0.2, default=0.0)
    toe: float = number("rad", "Toe of each wheel at rest, front inward", -0.1, 0.1, default=0.0)
    camber_gain: float = number("rad/m", "Camber per rise of the wheel", -5, 5, default=0.0)
    differential: Differential = Field(default=Differential(), description="Open, unless given")
    linkage: Linkage | None = Field(default=None, description="Hardpoints or a kinematics table")
    tire: Tire = Field(default=Tire(), description="Each of the axle's two tires")


class Vehicle(Section):
    mass: Number = number("kg", "Mass of the whole vehicle", 0.1, 1e6)
    cg_to_front: Number = number("m", "Center of gravity to the front axle", 0.01, 15)
    cg_to_rear: Number = number("m", "Center of gravity to the rear axle", 0.01, 15)
    cg_height: Number = number("m", "Center of gravity above the road", 0, 8)
    yaw_inertia: Number = number("kg.m2", "Yaw inertia of the whole vehicle", 1e-4, 1e8)
    roll_inertia: Number = number("kg.m2", "Roll inertia of the sprung body", 1e-4, 1e8)
    pitch_inertia: Number = number("kg.m2", "Pitch inertia of the sprung body", 1e-4, 1e8)
    aero: Aero = Field(default=Aero(), description="Drag and downforce")
    drive: Drive = Field(default=Drive(), description="One motor and one gear")
    brakes: Brakes = Field(default=Brakes(), description="Friction brakes")
    steering: Steering = Field(default=Steering(), description="Front-wheel steering")
    actuators: Actuators = Field(
        default=Actuators(), description="Without one, a control acts at once"
    )
    front: Axle = Field(default=Axle(), description="Front axle")
    rear: Axle = Field(default=Axle(), description="Rear axle")
    sensors: Sensors | None = Field(
        default=None, description="Errors of a log's sensors; replay applies them, an FMU does not"
    )

    _name: str = PrivateAttr("vehicle")
    _source: str = PrivateAttr("vehicle")
    _files: tuple[Path, ...] = PrivateAttr(())
    _inherited_linkages: tuple[str, ...] = PrivateAttr(())

    @property
    def name(self) -> str:
        """The stem of the file it was read from."""
        return self._name

    @property
    def source(self) -> str:
        """The file or preset as the user named it, for messages."""
        return self._source

    @property
    def files(self) -> tuple[Path, ...]:
        """All that it was read from: its file, those that it extends, and those that they name."""
        axles = (self.front, self.rear)
        named = [*(a.tire.file for a in axles), *(a.linkage.table for a in axles if a.linkage)]
        return (*self._files, *filter(None, named))

    @property
    def inherited_linkages(self) -> tuple[str, ...]:
        """The axles whose linkage comes untouched from a file that this one extends."""
        return self._inherited_linkages
