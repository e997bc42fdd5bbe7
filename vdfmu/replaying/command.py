"""`vdfmu replay`: drive a rung open loop along a log, and score it against what was measured."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rich import box
from rich.table import Table

from fmus.files import replacing
from vdfmu.console import out, remark
from vdfmu.destinations import refuse_unfit
from vdfmu.logs import columns
from vdfmu.logs.columns import Mapped, Source
from vdfmu.logs.log import RESPONSES, Log, read
from vdfmu.logs.vetting import vet
from vdfmu.replaying.rig import Rig
from vdfmu.replaying.stretch import Inputs, simulate
from vdmodels.errors import InputError
from vdmodels.rungs import model
from vdmodels.signals import SIGNALS
from vdmodels.vehicle import Vehicle, load

RUNG = "single_track"
FOLLOWED = {"speed": "vx", "pedals": "throttle"}

_USUAL_RATIO = 15.0
_SHOWN = {"rad": ("°", np.degrees(1)), "rad/s": ("°/s", np.degrees(1)), "m/s2": ("m/s²", 1)}


@dataclass(eq=False)
class Replay:
    name: str
    follow: str  # speed or pedals
    series: pd.DataFrame = field(repr=False)  # time, inputs, outputs and *_measured, in SI units
    rows: np.ndarray = field(repr=False)  # the log's row for each row of the series
    moving: np.ndarray = field(repr=False)  # the rows that count for the sideslip
    stops: list[str]  # says where the model could not go on

    @property
    def measured(self) -> list[str]:
        return [name for name in RESPONSES if f"{name}_measured" in self.series]

    def errors(self) -> pd.DataFrame:
        """Simulated less measured. The direction of a car that stands means nothing."""
        errors = {n: self.series[n] - self.series[f"{n}_measured"] for n in self.measured}
        if "sideslip" in errors:
            errors["sideslip"] = errors["sideslip"].where(self.moving)
        return pd.DataFrame(errors)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each measured signal, in SI units."""
        errors = self.errors()
        measured = self.series[[f"{name}_measured" for name in errors]].set_axis(
            errors.columns, axis=1
        )
        scores = {
            "unit": {name: SIGNALS[name].unit for name in errors},
            "rmse": rms(errors),
            "bias": errors.mean(),
            "max": errors.abs().max(),
            "measured_rms": rms(measured.where(errors.notna())),
        }
        return pd.DataFrame(scores, index=errors.columns)


def replay(
    vehicle: str | Path | Vehicle,
    log: Source,
    *,
    rung: str = RUNG,
    column: Mapped | None = None,
    follow: str | None = None,
    output: str | Path | None = None,
    plot: str | Path | None = None,
    verbose: bool = False,
) -> Replay:
    """Drives a rung along `log`: a CSV or MDF file, a DataFrame or a dict of arrays.

    `column` maps our names to the log's, as in {"yaw_rate": "-gz [deg/s]"}. `follow` is "speed" or
    "pedals"; the default is the pedals where the log has them.
    """
    vehicle = load(vehicle)
    refuse_destinations(vehicle, [log], output, [".csv"], plot)
    (record,) = vetted(vehicle, rung, [log], column)
    follow = followed([record], follow or ("pedals" if record.has_pedals else "speed"))
    result = replayed(Rig(vehicle, rung, follow), record)
    if output:
        # Times keep their microseconds when counted from 1970, and lose the noise of their sum.
        series = result.series.assign(time=result.series["time"].round(6).astype(str))
        with replacing(Path(output)) as scratch:
            series.to_csv(scratch, index=False, float_format="%.9g", lineterminator="\n")
    if plot:
        from vdfmu.plots import replay as drawing

        drawing.write([result], Path(plot), result.name)
    if verbose:
        announce(record.notes, output, plot)
    return result


def refuse_destinations(
    vehicle: Vehicle,
    logs: Iterable[Source],
    output: str | Path | None,
    suffixes: Sequence[str],
    plot: str | Path | None,
) -> None:
    sources = [*vehicle.files, *(Path(log) for log in logs if isinstance(log, str | Path))]
    if output:
        refuse_unfit(Path(output), suffixes, sources)
    if plot:
        from vdfmu.plots import style

        refuse_unfit(Path(plot), style.SUFFIXES, sources)


def vetted(vehicle: Vehicle, rung: str, logs: Iterable[Source], column: Mapped | None) -> list[Log]:
    model(vehicle, rung)  # names the keys that are missing
    assert vehicle.cg_to_front and vehicle.cg_to_rear
    wheelbase, ratio = vehicle.cg_to_front + vehicle.cg_to_rear, vehicle.steering.ratio
    records = [read(log, column or {}, ratio) for log in logs]
    for record in records:
        vet(record, wheelbase, vehicle.cg_to_rear, ratio or _USUAL_RATIO)
    return records


def followed(logs: Iterable[Log], follow: str) -> str:
    if follow not in FOLLOWED:
        raise InputError(f"--follow {follow}: choose {' or '.join(FOLLOWED)}.")
    for log in logs:
        if FOLLOWED[follow] not in log.signals:
            raise columns.missing(log.sheet, f"for the {follow}", FOLLOWED[follow])
    return follow


def replayed(rig: Rig, log: Log) -> Replay:
    """Through standstill. After a gap, the car starts anew in the measured motion."""
    inputs = Inputs(log, rig.follow)
    stretches = inputs.stretches(inputs.known)
    if not stretches:
        raise log.sheet.error(f"never has the steering and the {rig.follow} at the same time")
    results = [simulate(rig, inputs, rows, np.empty(0)) for rows in stretches]
    kept = np.r_[tuple(stretches)]

    given = {"time": log.time, "steer": log.steer(rig.numbers.get("steering_ratio", 1))}
    if rig.follow == "pedals":
        given |= {"throttle": inputs.throttle, "brake": inputs.brake, "reverse": inputs.reverse}
    simulated = np.concatenate([outputs[:, :, 0] for outputs, _ in results])
    series = pd.DataFrame(
        {name: values[kept] for name, values in given.items()}
        | dict(zip(rig.outputs, simulated.T, strict=True))
        | {f"{n}_measured": log.signals[n][kept] for n in rig.outputs if n in log.signals}
    )

    stops = []
    if faults := [fault for _, each in results for fault in each]:
        stops.append(
            f"the model stopped {len(faults)} time(s) on {log.sheet.file.name}, and went on a "
            f"second later from straight running. At {faults[0].time:.12g} s: {faults[0].message}"
        )
    model = rig.dynamics.model
    name = f"{model.vehicle.name}_{model.rung} on {log.sheet.file.name}"
    return Replay(name, rig.follow, series, kept, log.moving()[kept], stops)


def rms(table: pd.DataFrame) -> pd.Series:
    return (table**2).mean() ** 0.5


def announce(notes: Iterable[str], *paths: str | Path | None) -> None:
    for note in notes:
        remark(f"note: {note}")
    for path in filter(None, paths):
        remark(f"wrote {path}")


def as_data(result: Replay) -> dict[str, Any]:
    return {
        "name": result.name,
        "follow": result.follow,
        "samples": len(result.series),
        "scores": result.scores.to_dict("index"),
        "stops": result.stops,
    }


def show(result: Replay) -> None:
    out.print(f"{result.name}, from its steering and {result.follow}", style="bold", soft_wrap=True)
    if result.measured:
        out.print(signal_table(result.scores, ["RMSE", "bias", "largest", "measured RMS"]))
    if not set(result.measured) - {FOLLOWED[result.follow]}:
        out.print("The log has no measured response to score. Name one with --column.")
    for stop in result.stops:
        out.print(f"In this replay, {stop}.", soft_wrap=True)


def signal_table(figures: pd.DataFrame, headings: Sequence[str]) -> Table:
    """A row for each signal, from its unit and its figures, with angles in degrees."""
    table = Table("signal", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(heading, justify="right")
    table.add_column("unit")
    for name, si, *values in figures.itertuples():
        unit, factor = _SHOWN.get(si, (si, 1))
        table.add_row(name, *(f"{value * factor:z.3f}" for value in values), unit)
    return table
