"""Ramps and bumps as a shape along the road times a shape across it.

No shape has a vertical step: a tire feels only the road under its center, so a step would
compress it at once, with no force to resist. A flank stands outside each edge instead.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vdmodels.roads.schema import Bump, Ramp, RoadFile

TIRE_RADIUS = 0.3  # m, of the tire that the flanks are made for
_NARROWEST = 1e-3  # m, of a flank
_TOLERANCE = 1e-6  # m, between a cosine and its cubics


class _Cosine(NamedTuple):
    """A change of height in half a cosine."""

    start: float
    end: float
    rise: float

    def knots(self) -> np.ndarray:
        # A cubic that matches both ends of a piece h errs by at most h⁴ max|z''''| / 384.
        pieces = math.ceil(math.pi * (abs(self.rise) / 2 / (384 * _TOLERANCE)) ** 0.25)
        return np.linspace(self.start, self.end, max(pieces, 1) + 1)

    @staticmethod
    def unit(t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (1 - np.cos(math.pi * t)) / 2, math.pi / 2 * np.sin(math.pi * np.minimum(t, 1 - t))


class _Flank(NamedTuple):
    """A change of height in two parabolas."""

    start: float
    end: float
    rise: float

    def knots(self) -> np.ndarray:
        return np.linspace(self.start, self.end, 3)

    @staticmethod
    def unit(t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.where(t < 0.5, 2 * t**2, 1 - 2 * (1 - t) ** 2), 4 * np.minimum(t, 1 - t)


@dataclass(frozen=True)
class Shape:
    """A level, and changes of it. The slope is continuous."""

    changes: list[_Cosine | _Flank]
    level: float = 0

    def knots(self) -> list[float]:
        """Where one polynomial gives way to the next."""
        return [knot for change in self.changes for knot in change.knots()]

    def at(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Heights and slopes."""
        z, slope = np.full(len(places), self.level, float), np.zeros(len(places))
        for change in self.changes:
            start, end = snap([change.start, change.end])
            share, rate = change.unit(np.clip((places - start) / (end - start), 0, 1))
            z += change.rise * share
            slope += change.rise * rate / (end - start)
        return z, slope


def snap(positions: ArrayLike) -> np.ndarray:
    """To a nanometer, so that 0.1 + 0.2 meets 0.3 with no sliver between."""
    return np.round(np.asarray(positions, float), 9)


def shapes(road: RoadFile) -> Iterator[tuple[Shape, Shape]]:
    """For each feature, its height over x, and the share of that height over y."""
    for ramp in road.ramps:
        crest = ramp.start + ramp.length
        drop = _Flank(crest + ramp.top, crest + ramp.top + _flank_width(ramp), -ramp.height)
        yield Shape([_Cosine(ramp.start, crest, ramp.height), drop]), _across(ramp)
    for bump in road.bumps:
        crest, end = bump.start + bump.length / 2, bump.start + bump.length
        halves = _Cosine(bump.start, crest, bump.height), _Cosine(crest, end, -bump.height)
        yield Shape([*halves]), _across(bump)


def _across(feature: Ramp | Bump) -> Shape:
    (right, left), width = feature.y_range, _flank_width(feature)
    flanks = _Flank(right - width, right, 1), _Flank(left, left + width, -1)
    return Shape([flank for flank in flanks if math.isfinite(flank.end)], math.isinf(right))


def _flank_width(feature: Ramp | Bump) -> float:
    """How far from a step of the feature's height a tire first touches it."""
    height = min(abs(feature.height), TIRE_RADIUS)
    return max(math.sqrt(height * (2 * TIRE_RADIUS - height)), _NARROWEST)
