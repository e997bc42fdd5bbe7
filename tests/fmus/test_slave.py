"""The slave classes, used directly from Python."""

import math

import pytest
from pythonfmu import Fmi2Slave

from fmus import Kinematic, Linear, SingleTrack
from vdmodels.errors import SimulationError
from vdmodels.vehicle import load


class Counting(Linear):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.register("distance", "output", 0, "m")
        self.register("label", "parameter", "a")
        self.steps = 0

    def do_step(self, current_time, step_size):
        self.distance += self.vx * step_size
        self.steps += 1
        return super().do_step(current_time, step_size)


@pytest.mark.parametrize("slave", [Kinematic, Linear, SingleTrack])
def test_slow_turn_follows_the_geometry_with_no_initialization(slave):
    car, sports = slave("sports"), load("sports")
    car.vx0, car.steer = 2, 0.05
    assert car.do_step(0, 3) is True  # ten times as long as the tires take to build force
    wheelbase = sports.cg_to_front + sports.cg_to_rear
    assert car.yaw_rate == pytest.approx(car.vx * math.tan(0.05) / wheelbase, rel=0.01)
    assert isinstance(car, Fmi2Slave)


def test_vehicle_is_a_preset_a_path_or_an_object(vehicle_file):
    path = vehicle_file(mass=1234)
    assert Linear().mass == load("sedan").mass
    assert Linear(path).mass == Linear(load(path)).mass == 1234


def test_outputs_follow_inputs_at_once_and_pythonfmus_accessors_agree():
    car = Kinematic()
    car.vx0, car.reverse = 3, True
    assert (car.vx, car.reverse) == (3, True)
    references = {variable.name: reference for reference, variable in car.vars.items()}
    car.set_real([references["steer"]], [0.1])
    assert car.get_real([references["steer_angle"]]) == [car.steer_angle] == [0.1]


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("yaw_rate", 1, "yaw_rate is computed"),
        ("steer", math.nan, "steer must be a finite number"),
        ("steer", "0.1", "steer must be a finite number"),
        ("mass", -1, "mass is -1, but must be between"),
    ],
)
def test_refused_value_changes_nothing(name, value, message):
    car = Linear()
    before = getattr(car, name)
    with pytest.raises(SimulationError, match=message):
        setattr(car, name, value)
    assert getattr(car, name) == before


def test_only_tunable_parameters_change_during_a_run():
    car = SingleTrack()
    car.do_step(0, 0.01)
    car.road_friction = 0.5
    with pytest.raises(SimulationError, match="vx0 cannot change during a run"):
        car.vx0 = 5


@pytest.mark.parametrize("step", [-0.01, math.nan, math.inf])
def test_impossible_step_is_refused(step):
    with pytest.raises(SimulationError, match="the step is"):
        Kinematic().do_step(0, step)


def test_misspelled_attribute_is_refused():
    car, subclass = Linear(), Counting()
    for each in (car, subclass):
        with pytest.raises(AttributeError, match="Did you mean throttle"):
            each.throtle = 1
        with pytest.raises(AttributeError, match="Did you mean yaw_rate"):
            _ = each.yawrate
    with pytest.raises(AttributeError, match="no variable 'speed'"):
        car.speed = 20
    subclass.notes = "its own"
    assert subclass.notes == "its own"


@pytest.mark.parametrize("name", ["vx", "distance", "do_step", "vars"])
def test_taken_name_cannot_be_registered(name):
    with pytest.raises(SimulationError, match=f"'{name}' is taken"):
        Counting().register(name, "output")


def test_arithmetic_error_ends_the_run_with_a_message():
    car = Kinematic()
    car.do_step(0, 0.01)
    state = car._get_fmu_state()
    state["core"][0][car._references["yaw"]] = math.inf  # math.cos raises on it
    car._set_fmu_state(state)
    for _ in range(2):
        with pytest.raises(SimulationError, match="grown without bound"):
            car.do_step(0, 0.01)


def test_serialized_state_resumes_bit_for_bit_in_another_instance():
    def resume(car):
        car.do_step(1, 0.3)
        return [variable.getter() for variable in car.vars.values()], car.steps

    first, second = Counting(), Counting()
    first.vx0, first.steer, first.label = 20, 0.03, "ö%"
    first.do_step(0, 1)
    first.throttle = 1 / 3  # not yet seen by the kernel
    data = first._fmu_state_to_bytes(first._get_fmu_state())
    second._set_fmu_state(second._fmu_state_from_bytes(data))
    assert resume(second) == resume(first)
    assert second.distance > 20


def test_damaged_or_foreign_state_is_refused():
    car = Linear()
    data = car._fmu_state_to_bytes(car._get_fmu_state())
    for wrong in (b"", data[:-1], data.replace(b"1500", b"1501")):
        with pytest.raises(SimulationError, match="damaged"):
            car._fmu_state_from_bytes(wrong)
    for other in (Kinematic(), Linear("sports"), Counting()):
        with pytest.raises(SimulationError, match="another FMU"):
            car._set_fmu_state(other._get_fmu_state())
