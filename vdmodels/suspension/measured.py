"""Kinematics from a table, as a test rig or a multibody program writes it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyval, polyvander2d

from vdmodels import csvfile, units
from vdmodels.suspension.kinematics import Kinematics, Range, fitted
from vdmodels.suspension.rotation import spin_axis

HIGHEST_DEGREE = 5  # higher ones would follow a rig's noise
MOST_ROWS = 20_000
# A misfit beyond 0.2° or 2 mm is no longer noise.
ALLOWED = np.array([2e-3] * 2 + [np.radians(0.2) / 2] * 3 + [2e-3] * 2)

# Each column's SI unit, and the largest value that is credible in it
COLUMNS = {
    "travel": ("m", 1),
    "rack": ("m", 1),
    "camber": ("rad", 0.7),
    "toe": ("rad", 1.4),
    "caster": ("rad", 0.7),
    "track": ("m", 10),
    "x": ("m", 15),
    "spring": ("m", 3),
    "damper": ("m", 3),
}


class Measured(NamedTuple):
    kinematics: Kinematics
    camber: float  # at rest
    toe: float


def from_table(file: Path) -> Measured:
    sheet = csvfile.read(file)
    found = {name: column for name in COLUMNS if (column := _column(sheet, name)) is not None}
    if missing := [name for name in ("travel", "camber", "toe") if name not in found]:
        raise sheet.error(f"has no column {missing[0]}; its columns are {', '.join(sheet.names)}")
    if len(sheet) > MOST_ROWS:
        raise sheet.error(f"has more than {MOST_ROWS:,} rows; thin it")
    travel, rack = found["travel"], found.get("rack", np.zeros(len(sheet)))
    if not travel.min() < 0 < travel.max():
        raise sheet.error("must reach from droop (negative) into bump (positive)", name="travel")
    if rack.any() and not rack.min() < 0 < rack.max():
        raise sheet.error("must reach to both sides of zero", name="rack")

    degrees = _degree(travel), _degree(rack)
    smooth = {name: _Surface(travel, rack, values, degrees) for name, values in found.items()}
    rest = {name: float(surface.level(0.0)) for name, surface in smooth.items()}
    changes = {name: found[name] - rest[name] if name in found else 0 * travel for name in COLUMNS}
    # The axle's mean angle, where the right wheel mirrors the left one at the opposite rack.
    steer = (smooth["toe"].level(-rack) - smooth["toe"].level(rack)) / 2

    ratios = {name: smooth[name].slope if name in found else 0 for name in ("spring", "damper")}
    spring = changes["spring"] / ratios["spring"] if ratios["spring"] else travel
    damper = changes["damper"] / ratios["damper"] if ratios["damper"] else spring
    gibbs = _gibbs(found["camber"], found["toe"], changes["caster"], rest["camber"], rest["toe"])
    samples = np.column_stack([changes["x"], changes["track"] / 2, gibbs, spring, damper])

    coefficients, errors = fitted(travel, steer, samples, degrees)
    if (misfit := np.abs(errors / ALLOWED).max(axis=1)).max() > 1:
        problem = "lies more than 0.2° or 2 mm off a smooth curve; correct or remove the row"
        raise sheet.error(problem, row=int(misfit.argmax()))
    covered = Range(-travel.min(), travel.max(), np.abs(steer).max())
    kinematics = Kinematics(covered, coefficients, abs(ratios["spring"]) or 1.0)
    return Measured(kinematics, rest["camber"], rest["toe"])


def _column(sheet: csvfile.Sheet, name: str) -> np.ndarray | None:
    """Rigs often write the unit as the end of the name, and call the rack `steer`."""
    unit, largest = COLUMNS[name]
    for header in sheet.names:
        stem, _, suffix = header.rpartition("_")
        stem, factor = (stem, units.factor(suffix, unit)) if units.is_known(suffix) else (header, 1)
        if factor and (stem == name or (stem, name) == ("steer", "rack")):
            values = sheet.column(header, unit, complete=True) * factor
            other = " or ".join(f"{name} [{each}]" for each in units.alternatives(unit)[1:2])
            problem = f"is too large for {unit}; if need be, name the column {other}"
            sheet.refuse(np.abs(values) > largest, header, problem)
            return values
    return None


def _degree(values: np.ndarray) -> int:
    """The number of positions less one. Readings within a twentieth of the range are one."""
    positions = np.unique(np.round(20 * values / (np.ptp(values) or 1)))
    return min(HIGHEST_DEGREE, len(positions) - 1)


class _Surface:
    """One column, smoothed over travel and rack."""

    def __init__(
        self, travel: np.ndarray, rack: np.ndarray, values: np.ndarray, degrees: tuple[int, int]
    ) -> None:
        self._stroke, reach = np.ptp(rack) or 1, np.ptp(travel)
        terms = polyvander2d(travel / reach, rack / self._stroke, list(degrees))
        self._powers = np.linalg.lstsq(terms, values, rcond=None)[0].reshape(degrees[0] + 1, -1)
        self.slope = float(self._powers[1, 0] / reach)  # against travel, at rest

    def level(self, rack: np.ndarray | float) -> np.ndarray:
        """At zero travel."""
        return polyval(rack / self._stroke, self._powers[0])


def _gibbs(
    camber: np.ndarray, toe: np.ndarray, caster: np.ndarray, camber0: float, toe0: float
) -> np.ndarray:
    """From the wheel at rest to each row's. More caster tilts the carrier backward."""
    rest = spin_axis(camber0, toe0).full().ravel()
    axis = np.hstack([spin_axis(*row).full() for row in zip(camber, toe, strict=True)]).T
    swing = np.cross(rest, axis) / (1 + axis @ rest)[:, None]
    twist = rest * np.tan(-caster / 2)[:, None]
    return swing + twist + np.cross(swing, twist)
