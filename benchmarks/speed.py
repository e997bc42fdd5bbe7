"""Step cost beside commonroad-vehicle-models, and memory over a million steps.

python -m benchmarks.speed [--memory]
"""

import resource
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import SPEED, THROTTLE, fmu_seconds, peer_seconds
from vdfmu import Fmu, build

ROUNDS = 9
ON_TIR_TIRES = Path(__file__).parents[1] / "examples" / "touring_sedan.yaml"
CASES = [
    ("kinematic", "STD"),
    ("linear", "STD"),
    ("single_track", "STD"),
    ("twin_track", "MB"),
    ("full_car", "MB"),
]


def compare(fmu: Fmu, peer: str, steps: int) -> str:
    """Ours and the peer take turns, so that a busy moment slows both."""
    with fmu.start(vx0=SPEED, throttle=THROTTLE) as run:
        pairs = [(fmu_seconds(run, 1e-3, steps), peer_seconds(peer)) for _ in range(ROUNDS)]
    ours, theirs = (1e6 * statistics.median(column) for column in zip(*pairs, strict=True))
    return f"{ours:.3g} | {peer} {theirs:.3g} | {theirs / ours:.3g}"


def memory_growth(fmu: Fmu) -> int:
    """Of the peak resident set, in kB on Linux."""
    with fmu.start(vx0=SPEED, throttle=THROTTLE) as run:
        peaks = []
        for _ in range(101):
            fmu_seconds(run, 1e-3, 10_000, read=True)
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return peaks[-1] - peaks[0]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:

        def opened(rung: str, format: str, vehicle: str | Path = "sedan") -> Fmu:
            options = {"platform": "host", "output": folder, "check": False}
            return Fmu(*build(vehicle, rung=rung, format=format, **options))

        print(
            "| Rung | Format | µs per 1 ms step | Peer, µs | Times the peer |\n" + "|---" * 5 + "|"
        )
        for rung, peer in CASES:
            for format, steps in (("fmi2", 50_000), ("python", 2000)):
                with opened(rung, format) as fmu:
                    print(f"| `{rung}` | {format} | {compare(fmu, peer, steps)} |", flush=True)
        with opened("full_car", "fmi2", ON_TIR_TIRES) as fmu:
            print(f"| `full_car` on MF 5.2 | fmi2 | {compare(fmu, 'MB', 20_000)} |", flush=True)
        for format in ("fmi2", "python") * ("--memory" in sys.argv):
            with opened("single_track", format) as fmu:
                print(f"Memory gained in a million steps, {format}: {memory_growth(fmu)} kB")


if __name__ == "__main__":
    main()
