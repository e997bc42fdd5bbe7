"""Two curves that no single maneuver gives: the gain over speed, and the g-g diagram."""

import numpy as np
import pandas as pd

from vdfmu.driver.ground import Ground, columns
from vdfmu.maneuvers import MANEUVERS, perform
from vdfmu.maneuvers.maneuver import KMH

SPEEDS = KMH * np.arange(10, 181, 10)
GENTLE = 0.3  # m/s² of lateral acceleration

GRIP_SPEED = MANEUVERS["steady_circle"].speed
PRESS, WIND = 0.4, 2.0  # s to press a pedal, and then to wind on the steer
MOST_SIDESLIP = np.radians(6)


def gain_over_speed(ground: Ground) -> pd.DataFrame:
    """The steady yaw rate per steer, for as long as the car can hold the speed and is stable."""
    rows = []
    for speed in filter(ground.can_hold, SPEEDS.tolist()):
        steer = max(min(ground.car.steer_for(GENTLE, speed), 0.1), 1e-6)
        figures = perform(
            ground.fmu, "step_steer", speed=speed, amplitude=steer, brief=True
        ).figures
        # An unstable car may settle too, but only where its tires give way.
        if not 0 < figures.get("lateral_acceleration", 0) < 5 * GENTLE:
            break
        rows.append((speed, figures["yaw_rate_gain"]))
    return pd.DataFrame(rows, columns=["speed", "gain"])


def grip(ground: Ground, limit_steer: float, best_brake: float) -> pd.DataFrame:
    """The outline of ax over ay in left turns, from full throttle to the hardest braking.

    Each run holds a pedal and winds on the steer. Its point is where ay is highest before the car
    slides. The two ends are the extremes of ax before any steer.
    """
    car = ground.car
    sliding = car.mass * car.side_grip(GRIP_SPEED)
    pull = car.drive_force(GRIP_SPEED)
    throttles = np.linspace(1, 0, 5) * min(1, 1.2 * sliding / pull)
    brakes = np.linspace(0.1, 1, 12) * min(1, 1.4 * sliding / max(car.brake_force, 1e-9))
    brakes = np.append(brakes, best_brake)
    time, steer = [0, PRESS / 2, PRESS, PRESS + WIND], min(1.2 * limit_steer, car.lock)

    turning, straight = [], []
    for throttle, brake in [*((each, 0) for each in throttles), *((0, each) for each in brakes)]:
        expected = np.clip(throttle * pull - brake * car.brake_force, -sliding, sliding) / car.mass
        start = max(GRIP_SPEED - expected * (PRESS + WIND / 2), GRIP_SPEED / 2)
        pressed = np.array([0, 1, 1, 1])
        inputs = {
            "steer": [0, 0, 0, steer],
            "throttle": throttle * pressed,
            "brake": brake * pressed,
        }
        run = ground.play(start, time, inputs, ["ax", "ay", "sideslip"])
        t, ax, ay, sideslip = columns(run, "time", "ax", "ay", "sideslip")
        held = np.logical_and.accumulate(abs(sideslip) < MOST_SIDESLIP) & (t >= PRESS)
        if held.any():
            top = np.where(held, ay, -np.inf).argmax()
            turning.append((ay[top], ax[top]))
            straight.append(ax[held.argmax()])
    ends = [(0.0, extreme(straight)) for extreme in (max, min) if straight]
    return pd.DataFrame(outer(np.reshape(turning + ends, (-1, 2))), columns=["ay", "ax"])


def outer(points: np.ndarray) -> list[np.ndarray]:
    """The right half of the convex hull, from the top down."""
    hull: list[np.ndarray] = []
    for point in points[np.argsort(-points[:, 1], kind="stable")]:
        while len(hull) > 1 and np.linalg.det([hull[-1] - hull[-2], point - hull[-1]]) >= 0:
            hull.pop()
        hull.append(point)
    return hull
