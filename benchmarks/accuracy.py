"""The integrator's error against its cost, over three hard maneuvers.

python -m benchmarks.accuracy
"""

import tempfile
import time

from benchmarks.maneuvers import MANEUVERS, SAMPLE, TIGHT, Maneuver, driven, errors, is_impact
from vdfmu import Fmu, build

TOLERANCES = (4e-3, 4e-4, 4e-5)  # the second is the default


def cell(fmu: Fmu, maneuver: Maneuver, tolerance: float) -> str:
    """The worst error in percent, and µs for a simulated ms."""
    found = errors(
        driven(fmu, maneuver, SAMPLE, step_tolerance=tolerance),
        driven(fmu, maneuver, SAMPLE, **TIGHT),
    )
    parts = [
        [e for name, e in found.items() if is_impact(maneuver, name) == kind] for kind in (0, 1)
    ]
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        driven(fmu, maneuver, SAMPLE, step_tolerance=tolerance)
        seconds.append(time.perf_counter() - start)
    worst = " / ".join(f"{100 * max(part):.2g}%" for part in parts if part)
    return f"{worst}, {1e3 * min(seconds) / maneuver.seconds:.2g} µs"


def main(folder: str) -> None:
    print(f"| Rung | Maneuver | {' | '.join(f'`step_tolerance` {t:g}' for t in TOLERANCES)} |")
    print("|---" * (2 + len(TOLERANCES)) + "|")
    for rung in ("single_track", "full_car", "compliant"):
        for name, maneuver in MANEUVERS.items():
            if maneuver.road and rung == "single_track":
                continue
            paths = build(
                maneuver.vehicle, rung, "fmi2", "host", folder, road=maneuver.road, check=False
            )
            with Fmu(*paths) as fmu:
                cells = [cell(fmu, maneuver, tolerance) for tolerance in TOLERANCES]
            print(f"| `{rung}` | {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
