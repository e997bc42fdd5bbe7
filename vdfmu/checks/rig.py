"""An FMU on the test rig: the car that its parameters describe, and runs that isolate an effect."""

from dataclasses import replace
from functools import cached_property

from vdfmu.checks import theory
from vdfmu.checks.theory import Axle, Car
from vdfmu.fmu import Fmu, Simulation

# Zero in every run, on the FMUs that have them, unless the experiment sets them.
DISTURBANCES = (
    "aero_drag_coefficient",
    "aero_downforce_front",
    "aero_downforce_rear",
    "front_tire_rolling_resistance",
    "rear_tire_rolling_resistance",
    "road_slope_x",
    "road_slope_y",
)


class Rig:
    def __init__(self, fmu: Fmu) -> None:
        self.fmu = fmu

    def has(self, name: str) -> bool:
        return name in self.fmu.variables

    def start(self, **values: float) -> Simulation:
        """Actuators start at the first demand, so inputs given here act without their lag."""
        return self.fmu.start(**{name: 0.0 for name in DISTURBANCES if self.has(name)} | values)

    def own(self, parameter: str) -> float:
        """The value that the FMU was built with."""
        return float(self.fmu.variable(parameter).start)

    @cached_property
    def car(self) -> Car:
        air = self.own("aero_air_density") * self.own("aero_frontal_area") / 2
        car = Car(
            mass=self.own("mass"),
            front=self._axle("front"),
            rear=self._axle("rear"),
            drag_factor=air * self.own("aero_drag_coefficient"),
        )
        if self.has("cg_height"):
            car = replace(car, cg_height=self.own("cg_height"))
        if self.has("front_cornering_stiffness"):
            with self.start() as run:  # a calculated parameter has no start value
                front = replace(car.front, cornering_stiffness=run["front_cornering_stiffness"])
                rear = replace(car.rear, cornering_stiffness=run["rear_cornering_stiffness"])
            car = replace(car, front=front, rear=rear, yaw_inertia=self.own("yaw_inertia"))
        if self.has("front_tire_lateral_d"):
            front_load, rear_load = theory.axle_loads(car)
            front = self._with_magic_formula(car.front, "front", front_load / 2)
            rear = self._with_magic_formula(car.rear, "rear", rear_load / 2)
            car = replace(car, front=front, rear=rear)
        return car

    def _axle(self, name: str) -> Axle:
        return Axle(
            distance=self.own(f"cg_to_{name}"),
            radius=self.own(f"{name}_tire_radius"),
            wheel_inertia=self.own(f"{name}_wheel_inertia"),
        )

    def _with_magic_formula(self, axle: Axle, name: str, load: float) -> Axle:
        def tire(key: str) -> float:
            return self.own(f"{name}_tire_{key}")

        # Grip only sizes the inputs, so it need not be exact far from the nominal load.
        friction = max(1 - tire("load_sensitivity") * (load / tire("nominal_load") - 1), 0.5)
        return replace(
            axle,
            trail=tire("pneumatic_trail"),
            relaxation_length=tire("lateral_relaxation_length"),
            side_grip=friction * tire("lateral_d"),
            brake_grip=friction * tire("longitudinal_d"),
            softening=theory.magic_formula_softening(tire("lateral_c"), tire("lateral_e")),
        )
