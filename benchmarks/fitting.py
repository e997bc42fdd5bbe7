"""How the cost of a replay and of a fit grows with the log: python benchmarks/fitting.py

The log is a slalom of the single_track FMU with other tires than the sedan's, plus noise. Times
are CPU seconds of all threads, so that a busy machine does not bend them.
"""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd

import vdfmu

DURATIONS = (60, 600)  # s
TRUTH = {"front_tire_lateral_b": 7.5, "rear_tire_lateral_d": 0.95, "yaw_inertia": 3000}
NOISE = {"steer": 2e-4, "vx": 0.02, "yaw_rate": 0.004, "ay": 0.15, "sideslip": 0.001}


def slalom(seconds: int) -> pd.DataFrame:
    clock, random = np.arange(100 * seconds + 1) / 100, np.random.default_rng(0)
    steer = 0.05 * np.sin(0.9 * clock) + 0.025 * np.sin(3.1 * clock)
    inputs = {"time": clock, "steer": steer, "throttle": 0.12 + 0.1 * np.sin(0.5 * clock)}
    run = vdfmu.run("sedan", inputs, rung="single_track", set={"vx0": 20, **TRUTH}).series
    signals = {name: run[name] + random.normal(0, size, len(run)) for name, size in NOISE.items()}
    return pd.DataFrame({"time": clock, **signals})


def cost(command: Callable[[str, pd.DataFrame], object], log: pd.DataFrame) -> float:
    start = time.process_time()
    command("sedan", log)
    return time.process_time() - start


if __name__ == "__main__":
    logs = [slalom(seconds) for seconds in DURATIONS]
    vdfmu.replay("sedan", logs[0])  # loads the libraries
    print(f"| Command | {DURATIONS[0]} s of log | {DURATIONS[1]} s | Ratio |\n|---|---|---|---|")
    for command in (vdfmu.replay, vdfmu.fit):
        short, long = (cost(command, log) for log in logs)
        print(f"| `{command.__name__}` | {short:.2f} s | {long:.2f} s | {long / short:.1f} |")
