"""`vdfmu fit`: identify a vehicle's parameters from logs, and write them as a vehicle file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rich import box
from rich.table import Table

from fmus import files
from vdfmu.console import out
from vdfmu.fitting import updating
from vdfmu.fitting.candidates import candidates
from vdfmu.fitting.estimation import GENTLE, Estimate, estimate, hardest_turn
from vdfmu.fitting.pieces import Piece, split
from vdfmu.fitting.problem import FLOORS
from vdfmu.logs import columns
from vdfmu.logs.columns import Mapped, Source
from vdfmu.logs.log import LONGEST, STEP, Log
from vdfmu.replaying import command as replaying
from vdfmu.replaying.command import Replay, replayed, rms
from vdfmu.replaying.rig import Rig
from vdmodels.errors import InputError
from vdmodels.signals import SIGNALS
from vdmodels.vehicle import Vehicle, load

RUNGS = ("linear", "single_track", "twin_track")

_STIFFNESSES = (".cornering_stiffness", ".lky", ".lateral.b")
_PEAKS = (".lateral.d", ".lmuy")


@dataclass(eq=False)
class Fit:
    name: str
    follow: str  # speed or pedals
    vehicle: Vehicle = field(repr=False)  # with the fitted values
    estimates: list[Estimate] = field(repr=False)
    errors: pd.DataFrame = field(repr=False)  # RMSE by signal, in SI units
    seconds: dict[str, float]  # of driving: fitted and held_out
    replays: list[Replay] = field(repr=False)  # of the fitted vehicle, one for each log
    findings: list[str]

    @property
    def parameters(self) -> pd.DataFrame:
        return pd.DataFrame(self.estimates).set_index("key")


def fit(
    vehicle: str | Path | Vehicle,
    logs: Source | Sequence[Source],
    *,
    rung: str = replaying.RUNG,
    column: Mapped | None = None,
    free: str | Iterable[str] = (),
    follow: str | None = None,
    output: str | Path | None = None,
    plot: str | Path | None = None,
    verbose: bool = False,
) -> Fit:
    """Fits a rung to one log or several, each as in `replay`.

    `free` names the parameters that may change, with * for any text. By default they are the tires,
    the yaw inertia, the CG's height and the sensors. `follow` is by default the speed, if logged.
    """
    if rung not in RUNGS:
        raise InputError(f"--rung {rung}: a fit works on {', '.join(RUNGS)}. Choose one of them.")
    vehicle = load(vehicle)
    sources = [logs] if isinstance(logs, str | Path | pd.DataFrame | Mapping) else list(logs)
    replaying.refuse_destinations(vehicle, sources, output, [".yaml", ".yml"], plot)
    records = replaying.vetted(vehicle, rung, sources, column)
    has_speed = all("vx" in record.signals for record in records)
    follow = replaying.followed(records, follow or ("speed" if has_speed else "pedals"))
    _refuse_unsuited(records, follow)
    pieces, held_out = split(records, follow)

    before = Rig(vehicle, rung, follow, list(FLOORS))
    names = [free] if isinstance(free, str) else free
    doubted = candidates(vehicle, before.dynamics.parameters, records, follow, names)
    estimates = estimate(vehicle, rung, follow, doubted, pieces)
    fitted = updating.updated(vehicle, estimates)

    # The errors are those of `replay`, on the vehicle as it is written.
    after = Rig(fitted, rung, follow, list(FLOORS))
    old, new = ([replayed(rig, log) for log in records] for rig in (before, after))
    result = Fit(
        name=f"{vehicle.name}_{rung} on {', '.join(log.sheet.file.name for log in records)}",
        follow=follow,
        vehicle=fitted,
        estimates=estimates,
        errors=_errors(old, new, held_out, follow),
        seconds={
            "fitted": STEP * sum(rows.stop - rows.start for _, rows in pieces),
            "held_out": STEP * int(sum(rows.sum() for rows in held_out)),
        },
        replays=new,
        findings=[
            *(f"Before the fit, {note}." for each in old for note in each.stops),
            *(f"After the fit, {note}." for each in new for note in each.stops),
        ],
    )
    result.findings[:0] = _findings(result, pieces)

    if output:
        remarks = [
            f"Fitted by vdfmu: {result.name}. ± is one standard deviation.",
            *result.findings,
        ]
        files.write(
            Path(output), updating.text(fitted, estimates, remarks, Path(output).parent).encode()
        )
    if plot:
        from vdfmu.plots import replay as drawing

        drawing.write(new, Path(plot), f"{result.name}, fitted", held_out)
    if verbose:
        replaying.announce((note for log in records for note in log.notes), output, plot)
    return result


def _refuse_unsuited(logs: Sequence[Log], follow: str) -> None:
    if not logs:
        raise InputError("A fit needs a log. Name at least one.")
    if (seconds := sum(len(log.time) - 1 for log in logs) * STEP) > LONGEST:
        raise InputError(f"The logs last {seconds:g} s, and the limit is {LONGEST} s. Give fewer.")
    for log in logs:
        if not (log.signals.keys() & FLOORS.keys()) - ({"vx"} if follow == "speed" else set()):
            raise columns.missing(log.sheet, "with a response to fit", "yaw_rate", "ay")


def _errors(
    old: list[Replay], new: list[Replay], held_out: list[np.ndarray], follow: str
) -> pd.DataFrame:
    held = np.concatenate([rows[each.rows] for rows, each in zip(held_out, new, strict=True)])
    moving = np.concatenate([each.moving for each in new])
    errors = {
        f"{part}_{when}": rms(pd.concat([each.errors() for each in replays])[rows])
        for part, rows in (("held_out", held), ("fitted", moving & ~held))
        for when, replays in (("before", old), ("after", new))
    }
    table = pd.DataFrame(errors).drop(["vx"] if follow == "speed" else [])
    table.insert(0, "unit", [SIGNALS[name].unit for name in table.index])
    return table


def _findings(result: Fit, pieces: Sequence[Piece]) -> list[str]:
    def unknown(endings: tuple[str, ...]) -> bool:
        concerned = [each for each in result.estimates if each.key.endswith(endings)]
        return bool(concerned) and not any(each.identified for each in concerned)

    findings, turn = [], hardest_turn(pieces)
    reach = f"the lateral acceleration reaches only {turn:.2g} m/s²"
    if unknown(_STIFFNESSES + _PEAKS):
        reason = reach if turn < GENTLE else "the signals do not tell the axles apart"
        findings.append(
            f"The tires cannot be identified: {reason}. Log slaloms or steps in steer at speed, "
            "to 4 m/s² or more."
        )
    elif unknown(_PEAKS):
        findings.append("The tires' peak friction cannot be identified without turns at the limit.")
    if kept := [each.key for each in result.estimates if not each.identified]:
        findings.append(f"Not identified, and kept as they were: {', '.join(kept)}.")
    if pressed := [each.key for each in result.estimates if each.at_limit]:
        findings.append(f"At the end of the plausible range: {', '.join(pressed)}.")
    errors = result.errors
    if worse := list(errors.index[errors["held_out_after"] > 1.1 * errors["held_out_before"]]):
        findings.append(f"Worse than before on the held-out part: {', '.join(worse)}.")
    return findings


def as_data(result: Fit) -> dict[str, Any]:
    return {
        "name": result.name,
        "follow": result.follow,
        "seconds": result.seconds,
        "parameters": result.parameters.to_dict("index"),
        "rmse": result.errors.to_dict("index"),
        "findings": result.findings,
    }


def show(result: Fit) -> None:
    out.print(f"{result.name}, from its steering and {result.follow}", style="bold", soft_wrap=True)
    table = Table("parameter", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in ("start", "fitted", "± 1σ"):
        table.add_column(heading, justify="right")
    table.add_column("unit")
    for each in result.estimates:
        if each.identified:
            unit = "" if each.unit == "1" else each.unit
            table.add_row(each.key, f"{each.start:.6g}", f"{each.value:.6g}", each.doubt, unit)
    if table.rows:
        out.print(table)
        out.print("σ covers the log's noise, not what the rung leaves out.", soft_wrap=True)
    fitted, held_out = result.seconds.values()
    out.print(f"\nRMSE in open loop, on {held_out:.0f} s held out and {fitted:.0f} s fitted")
    headings = ["held out, before", "after", "fitted, before", "after"]
    out.print(replaying.signal_table(result.errors, headings))
    for finding in result.findings:
        out.print(finding, soft_wrap=True)
