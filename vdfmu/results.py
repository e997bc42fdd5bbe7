"""What a run gives, and how it is printed and saved."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from rich import box
from rich.table import Table

from fmus.files import replacing
from vdfmu.console import out
from vdmodels.roads import Road
from vdmodels.signals import OUTPUTS, SIGNALS

_SUMMARIZED = [*OUTPUTS, "z", "roll", "pitch"]


@dataclass(eq=False)
class Run:
    name: str  # the FMU's, such as sedan_full_car
    series: pd.DataFrame = field(repr=False)  # time, inputs and outputs, in SI units
    parameters: dict[str, float] = field(repr=False)  # at the start
    road: Road | None = field(default=None, repr=False)  # the built-in one, if on and known
    stopped: str = ""  # the FMU's message, if it did not reach the end
    figures: dict[str, float] = field(default_factory=dict)  # what was measured on the series

    @property
    def title(self) -> str:
        return f"{self.name} on {self.road.name}" if self.road else self.name

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each of the main outputs."""
        main = self.series.filter(_SUMMARIZED)
        units = {name: SIGNALS[name].unit for name in main}
        columns = {"unit": units, "final": main.iloc[-1], "min": main.min(), "max": main.max()}
        return pd.DataFrame(columns, index=main.columns)


def write_csv(run: Run, path: Path) -> None:
    # Times keep their microseconds when counted from 1970, and lose the noise of their sum.
    series = run.series.assign(time=run.series["time"].round(9).astype(str))
    with replacing(path) as scratch:
        series.to_csv(scratch, index=False, float_format="%.12g", lineterminator="\n")


def as_data(run: Run) -> dict[str, Any]:
    return {
        "name": run.name,
        "start": run.series["time"].iloc[0],
        "end": run.series["time"].iloc[-1],
        "samples": len(run.series),
        "stopped": run.stopped or None,
        "summary": run.summary.to_dict("index"),
        "figures": run.figures,
    }


def show(run: Run) -> None:
    time = run.series["time"]
    out.print(f"{run.title}, {time.iloc[-1] - time.iloc[0]:g} s", style="bold", soft_wrap=True)
    table = Table("output", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in ("final", "min", "max"):
        table.add_column(heading, justify="right")
    table.add_column("unit")
    for name, unit, *values in run.summary.itertuples():
        table.add_row(name, *(f"{round(value, 9):z.5g}" for value in values), unit)
    out.print(table)
