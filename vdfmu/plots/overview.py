"""One figure that shows a whole run."""

import math
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vdfmu.plots import style
from vdfmu.results import Run
from vdmodels.signals import WHEELS


def _at_wheels(name: str) -> dict[str, str]:
    return {wheel: f"{name}_{wheel}" for wheel in WHEELS}


def _named(*names: str) -> dict[str, str]:
    return {name: name for name in names}


# By title, each curve's label and signal. A panel is left out if the run has none of its signals.
_PANELS = {
    "Steer": {"asked": "steer", "reached": "steer_angle", "rear": "rear_steer"},
    "Pedals": _named("throttle", "brake", "reverse"),
    "Speed": _named("vx", "vy"),
    "Yaw rate": _named("yaw_rate"),
    "Sideslip": _named("sideslip"),
    "Acceleration": _named("ax", "ay", "az"),
    "Tire load": _at_wheels("fz"),
    "Height": _named("z"),
    "Attitude": {"roll": "roll", "pitch, nose down": "pitch"},
    "Wheel travel": _at_wheels("travel"),
    "Slip ratio": _at_wheels("slip_ratio"),
    "Drive torque": _at_wheels("drive_torque"),
    "Brake torque": _at_wheels("brake_torque"),
}
_COLUMNS = 3


def write(run: Run, path: Path) -> None:
    rows = math.ceil((1 + len(_panels(run.series))) / _COLUMNS)
    title = run.title + (", stopped early" if run.stopped else "")
    with style.figure(13, 0.4 + 2.2 * rows, title) as fig:
        draw(fig, run.series)
        style.save(fig, path)


def draw(fig: Figure, series: pd.DataFrame) -> None:
    panels = _panels(series)
    grid = fig.subplots(math.ceil((1 + len(panels)) / _COLUMNS), _COLUMNS).ravel()
    _draw_path(grid[0], series)
    time, label = style.time_axis(series["time"].to_numpy())
    for axes, (title, signals) in zip(grid[1:], panels.items(), strict=False):
        unit, factor = style.shown(next(iter(signals.values())))
        curves = {key: factor * series[name] for key, name in signals.items()}
        style.panel(axes, title, unit, time, curves)
    for axes in grid[: 1 + len(panels)][-_COLUMNS:]:
        axes.set_xlabel(label)
    for axes in grid[1 + len(panels) :]:
        axes.remove()


def _panels(series: pd.DataFrame) -> dict[str, dict[str, str]]:
    present = {
        title: {label: name for label, name in signals.items() if name in series}
        for title, signals in _PANELS.items()
    }
    if not series["reverse"].any():
        del present["Pedals"]["reverse"]
    return {title: signals for title, signals in present.items() if signals}


def _draw_path(axes: Axes, series: pd.DataFrame) -> None:
    x, y = series["x"].to_numpy(), series["y"].to_numpy()
    axes.plot(x, y, marker="o", markevery=[0], markerfacecolor="white")
    axes.plot(x[-1], y[-1], "o", color=style.BLUE)
    axes.update_datalim([(x[0] - 1, y[0] - 1), (x[0] + 1, y[0] + 1)])  # for a car that stands
    axes.set_title("Path from ○ to ●, y over x (m)")
    axes.margins(0.06)
    axes.set_aspect("equal", adjustable="datalim")
