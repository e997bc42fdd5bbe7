"""Three hard maneuvers, and the integrator's error on them."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vdfmu import Fmu

SAMPLE = 0.01  # s
TIGHT = {"max_step": 1e-5, "step_tolerance": 1e-7}
IMPACT = ("fz_", "fx_", "fy_", "ax", "ay", "az", "accelerometer_", "steering_torque")
WHEEL = re.compile("_(fl|fr|rl|rr)$")


class Maneuver(NamedTuple):
    seconds: float
    inputs: Callable[[float], dict[str, float]]
    start: dict[str, float]
    vehicle: str = "sedan"
    road: str | None = None


MANEUVERS = {
    "lane change": Maneuver(
        4, lambda t: {"steer": 0.12 * math.sin(math.pi * t) * (t < 2)}, {"vx0": 25, "throttle": 0.2}
    ),
    "locked stop": Maneuver(4, lambda t: {"brake": float(t >= 0.2), "steer": 0.02}, {"vx0": 25}),
    "jump": Maneuver(5, lambda t: {}, {"vx0": 15, "throttle": 0.077}, "sports", "jump"),
}


def driven(fmu: Fmu, maneuver: Maneuver, step: float, **settings: float) -> dict[str, np.ndarray]:
    """Every output, sampled at 100 Hz, with inputs held over communication steps of `step`."""
    times = step * np.arange(round(maneuver.seconds / step))
    names, outputs = ["reverse", *maneuver.inputs(0)], fmu.names("output")
    values = np.array([[0, *maneuver.inputs(t).values()] for t in times])
    sampled = np.arange(1, len(times) + 1) % round(SAMPLE / step) == 0
    rows = np.empty((sampled.sum(), len(outputs)))
    with fmu.start(**maneuver.start, **settings) as run:
        run.play(names, values, np.full(len(times), step), outputs, sampled, rows)
    return dict(zip(outputs, rows.T, strict=True))


def errors(series: dict[str, np.ndarray], reference: dict[str, np.ndarray]) -> dict[str, float]:
    """Each quantity's largest error over its range, with the four wheels' signals as one.

    A quantity that stays put has no range, and is left out.
    """
    found = {}
    for quantity in dict.fromkeys(WHEEL.sub("_*", name) for name in reference):
        names = [name for name in reference if WHEEL.sub("_*", name) == quantity]
        ours, exact = (np.array([each[name] for name in names]) for each in (series, reference))
        if np.ptp(exact, axis=1).max() > 1e-6:
            found[quantity] = float(np.abs(ours - exact).max() / np.ptp(exact))
    return found


def is_impact(maneuver: Maneuver, quantity: str) -> bool:
    """Whether it is a force or an acceleration on an uneven road."""
    return bool(maneuver.road) and quantity.startswith(IMPACT)
