"""A user's table of inputs, read and checked against the FMU that it is to drive."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from vdfmu.console import remark
from vdfmu.fmu import Fmu
from vdmodels import csvfile
from vdmodels.csvfile import Sheet
from vdmodels.csvlayout import plain_name
from vdmodels.errors import InputError
from vdmodels.signals import INPUTS, PORTS, SIGNALS

Source: TypeAlias = str | Path | pd.DataFrame | Mapping[str, ArrayLike]

_GROUPS = {name: group for group, names in PORTS.items() for name in names}
_DRIVABLE = [*INPUTS, *_GROUPS, *(name for name, signal in SIGNALS.items() if signal.tunable)]
# Words that betray a column as meant for an input
_HINTS = {name: name for name in INPUTS} | {
    "delta": "steer",
    "gas": "throttle",
    "accelerator": "throttle",
    "braking": "brake",
}
_OVERSHOOT = 1.5  # a controller may ask this much more than an input's range; beyond, a unit is off


@dataclass(frozen=True)
class InputTable:
    """Values in SI units, joined by straight lines. A repeated time makes a step."""

    time: np.ndarray  # never decreasing
    columns: dict[str, np.ndarray]
    source: str = "inputs"  # for messages


def read(source: Source) -> Sheet:
    if isinstance(source, str | Path):
        return csvfile.read(source)
    try:
        frame = pd.DataFrame(source)
    except (TypeError, ValueError) as error:
        raise InputError(f"inputs: give columns of one length, by name ({error})") from None
    frame = frame.reset_index(drop=frame.index.name != "time" or "time" in frame)
    headings = [str(heading).partition("[") for heading in frame.columns]
    names = tuple(plain_name(name) for name, _, _ in headings)
    units = {plain_name(name): unit.strip("] ") for name, _, unit in headings}
    return _Columns(Path("inputs"), names, units, np.arange(len(frame)), frame, ".")


def port_groups(names: Iterable[str]) -> list[str]:
    """The groups of opt-in ports that these names belong to."""
    return [_GROUPS[name] for name in names if name in _GROUPS]


def refuse_misnamed(sheet: Sheet, constants: Collection[str]) -> None:
    """A column that was meant to drive the car must not be passed over."""
    if twice := [name for name in sheet.names if name in constants and name in _DRIVABLE]:
        raise sheet.error("is also given by --set; remove one of the two", name=twice[0])
    if "time" not in sheet:
        raise sheet.error(f"has no column time; its columns are {', '.join(sheet.names)}")
    others = [name for name in sheet.names if name not in ("time", *_DRIVABLE)]
    unknown = [name for name in others if name not in SIGNALS and not name.endswith("_measured")]
    for name in [*unknown, *{"steer_angle"}.intersection(others)]:
        meant = _resembled(name)
        if meant and meant not in sheet and meant not in constants:
            raise sheet.error(f"is not an input; rename it to {meant}, or remove it", name=name)
    if not any(name in _DRIVABLE for name in sheet.names):
        raise sheet.error(
            f"has no input among its columns {', '.join(sheet.names)}; name one {', '.join(INPUTS)}"
        )
    if unknown:
        remark(f"note: {sheet.file}: ignored the columns {', '.join(unknown)}")


def table_for(fmu: Fmu, sheet: Sheet, constants: Mapping[str, float]) -> InputTable:
    """The sheet's inputs and tunable parameters."""
    time = sheet.column("time", "s", complete=True)
    sheet.refuse(np.diff(time, prepend=-np.inf) < 0, "time", "goes backward; sort the rows by time")
    if not (len(time) and time[-1] > time[0]):
        raise sheet.error("needs at least two different times, the start and the end of the run")

    lock = constants.get("steering_max_angle") or float(fmu.variable("steering_max_angle").start)
    columns = {}
    for name in sheet.names:
        if name in _DRIVABLE:
            columns[name] = _column(fmu, sheet, name, lock)
        elif name in fmu.names("parameter"):
            raise sheet.error("cannot change during a run; give it with --set", name=name)
    for name, value in constants.items():
        if suspected := _suspected_unit(name, value, lock):
            raise InputError(f"{name}={value:g} seems to be in {suspected[0]}. {suspected[1]}.")
    return InputTable(time, columns, str(sheet.file))


def _column(fmu: Fmu, sheet: Sheet, name: str, lock: float) -> np.ndarray:
    if name not in fmu.variables:
        remedy = f"build it --with {_GROUPS[name]}" if name in _GROUPS else "choose a higher rung"
        raise sheet.error(f"is not in {fmu.path.name}; {remedy}, or remove the column", name=name)
    values = sheet.column(name, SIGNALS[name].unit, complete=True)
    if SIGNALS[name].boolean:
        sheet.refuse((values != 0) & (values != 1), name, "must be 0, 1, true or false")
    row = int(abs(values).argmax())
    if not sheet.units[name] and (suspected := _suspected_unit(name, values[row], lock)):
        unit, convention = suspected
        problem = f"{values[row]:g} seems to be in {unit}; if so, name the column '{name} [{unit}]'"
        raise sheet.error(f"{problem}. {convention}.", row, name)
    return values


def _suspected_unit(name: str, value: float, lock: float) -> tuple[str, str] | None:
    """The unit that would explain a value far out of range, and what is expected instead."""
    if name in ("steer", "rear_steer") and abs(value) > _OVERSHOOT * lock:
        return "deg", f"It is the road wheels' angle in rad, and full lock is {lock:g}"
    if name in ("throttle", "brake") and abs(value) > _OVERSHOOT:
        return "%", "A pedal goes from 0 to 1"
    return None


def _resembled(name: str) -> str | None:
    near = get_close_matches(name, _DRIVABLE, n=1, cutoff=0.72)
    hinted = [meant for hint, meant in _HINTS.items() if hint in name]
    return next(iter(near + hinted), None)


class _Columns(Sheet):
    """Columns from memory, which have rows instead of lines."""

    def error(self, problem: str, row: int | None = None, name: str | None = None) -> InputError:
        place = ("" if row is None else f", row {row}") + (f", column {name}" if name else "")
        return InputError(f"inputs{place}: {problem}")
