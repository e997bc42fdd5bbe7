"""From a vehicle to its FMU archives."""

from collections.abc import Iterable
from pathlib import Path

from fmus.export.native import build_fmi2
from fmus.export.platforms import Targets
from vdmodels.kernel import kernel
from vdmodels.rungs import RUNGS, model
from vdmodels.vehicle import Vehicle, load

FORMATS = {"fmi2": ("", build_fmi2)}


def build_archives(
    vehicle: str | Path | Vehicle,
    rungs: Iterable[str] = (),
    formats: Iterable[str] = (),
    platforms: Iterable[str] = (),
    output: str | Path = "out",
) -> list[Path]:
    vehicle, targets = load(vehicle), Targets.named(platforms)
    kernels = [kernel(model(vehicle, rung)) for rung in list(rungs) or RUNGS]
    paths = []
    for each in kernels:
        for format in list(formats) or FORMATS:
            suffix, export = FORMATS[format]
            paths.append(Path(output) / f"{vehicle.name}_{each.model.rung}{suffix}.fmu")
            export(each, paths[-1], targets)
    return paths
