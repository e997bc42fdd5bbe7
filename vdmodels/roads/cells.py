"""The layer of designed shapes: rectangles of any size, each with a polynomial and a friction.

Every edge of a feature is an edge of a cell, so drops and changes of friction stay sharp.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vdmodels.roads.limits import FAR
from vdmodels.roads.road import Spot
from vdmodels.roads.schema import Pairs, RoadFile
from vdmodels.symbolic import Expr, saturate
from vdmodels.tables import Table

_HEADER = 4
_WIDTH = 8  # of a cell's row: its x, four terms of height, two of cross slope, and friction
_HEIGHT, _BANKING, _FRICTION = slice(1, 5), slice(5, 7), 7
_TOLERANCE = 1e-6  # m, between a cosine and its cubics


@dataclass(frozen=True)
class Cells:
    """A header, the edges in x, the edges in y, and the cells. The outer cells have no end."""

    values: tuple[float, ...]

    def at(self, table: Table, x: Expr, y: Expr) -> Spot:
        x_count, y_start, y_count, first = table.row(0, _HEADER)
        along, across = table.interval(_HEADER, x_count, x), table.interval(y_start, y_count, y)
        cell = table.row(first + _WIDTH * (along * (y_count + 1) + across), _WIDTH)
        origin, z0, z1, z2, z3, banking, twist, friction = cell
        t, y = x - origin, saturate(y, FAR)
        slope_y = banking + t * twist
        z = z0 + t * (z1 + t * (z2 + t * z3)) + y * slope_y
        return Spot(z, z1 + t * (2 * z2 + 3 * z3 * t) + y * twist, slope_y, friction)


class _Arc(NamedTuple):
    """Half a cosine from one height to another."""

    start: float
    end: float
    before: float
    after: float
    y_range: tuple[float, float]

    def edges(self) -> np.ndarray:
        # A cubic that matches both ends of a piece h errs by at most h⁴ max|z''''| / 384.
        amplitude = abs(self.after - self.before) / 2
        pieces = math.ceil(math.pi * (amplitude / (384 * _TOLERANCE)) ** 0.25)
        return np.linspace(self.start, self.end, max(pieces, 1) + 1)

    def cubics(self, edges: np.ndarray) -> np.ndarray:
        rate, amplitude = math.pi / (self.end - self.start), (self.after - self.before) / 2
        z = self.before + amplitude * (1 - np.cos(rate * (edges - self.start)))
        slope = amplitude * rate * np.sin(rate * (edges - self.start))
        h, near, far = np.diff(edges), slope[:-1], slope[1:]
        mean = np.diff(z) / h
        terms = z[:-1], near, (3 * mean - 2 * near - far) / h, (near + far - 2 * mean) / h**2
        return np.column_stack(terms)


class Plan:
    """Where a file's cells lie, which tells their number before any is filled."""

    def __init__(self, road: RoadFile) -> None:
        self._road, self._arcs = road, list(_arcs(road))
        self._x = _edges(
            [0, *(x for x, _ in road.slope + road.banking)],
            *(arc.edges() for arc in self._arcs),
            *(patch.x_range for patch in road.patches),
        )
        self._y = _edges(
            [y for arc in self._arcs for y in arc.y_range],
            [y for patch in road.patches for y in patch.y_range],
        )
        self._first = _HEADER + len(self._x) + len(self._y)
        self.size = self._first + _WIDTH * (len(self._x) + 1) * (len(self._y) + 1)

    def fill(self) -> Cells:
        road, x, y = self._road, self._x, self._y
        origins = np.r_[x[0], x]
        slope, bend = _lines(road.slope, x).T
        z = np.r_[0, 0, np.cumsum(np.diff(x) * (slope[1:-1] + slope[2:]) / 2)]
        z -= z[np.searchsorted(x, 0) + 1]

        cells = np.zeros((len(x) + 1, len(y) + 1, _WIDTH))
        cells[..., :4] = np.column_stack([origins, z, slope, bend / 2])[:, None]
        cells[..., _BANKING] = _lines(road.banking, x)[:, None]
        cells[..., _FRICTION] = road.friction
        for arc in self._arcs:
            along = _within(x, arc.start, arc.end)
            cubics = arc.cubics(x[along.start - 1 : along.stop])
            cells[along, _within(y, *arc.y_range), _HEIGHT] += cubics[:, None]
        for patch in road.patches:
            along, across = _within(x, *patch.x_range), _within(y, *patch.y_range)
            cells[along, across, _FRICTION] = patch.friction

        header = [len(x), _HEADER + len(x), len(y), self._first]
        return Cells(tuple(np.concatenate([header, x, y, cells.ravel()]).tolist()))


def _arcs(road: RoadFile) -> Iterator[_Arc]:
    for ramp in road.ramps:
        crest = ramp.start + ramp.length
        yield _Arc(ramp.start, crest, 0, ramp.height, ramp.y_range)
        if crest + ramp.top > crest:
            yield _Arc(crest, crest + ramp.top, ramp.height, ramp.height, ramp.y_range)
    for bump in road.bumps:
        crest = bump.start + bump.length / 2
        yield _Arc(bump.start, crest, 0, bump.height, bump.y_range)
        yield _Arc(crest, bump.start + bump.length, bump.height, 0, bump.y_range)


def _snap(positions: Iterable[float]) -> np.ndarray:
    """To a nanometer, so that 0.1 + 0.2 meets 0.3 with no sliver between."""
    return np.round(np.fromiter(positions, float), 9)


def _edges(*groups: Iterable[float]) -> np.ndarray:
    edges = np.unique(np.concatenate([_snap(group) for group in groups]))
    return edges[np.isfinite(edges)]


def _within(edges: np.ndarray, low: float, high: float) -> slice:
    """The cells between two of the edges, or infinity."""
    first, last = np.searchsorted(np.r_[-np.inf, edges, np.inf], _snap([low, high]))
    return slice(first, last)


def _lines(pairs: Pairs, edges: np.ndarray) -> np.ndarray:
    """For each cell, the value at its origin and the rate of change."""
    values = np.interp(edges, *np.transpose(pairs))
    rates = np.diff(values) / np.diff(edges)
    return np.column_stack([np.r_[values[0], values], np.r_[0, rates, 0]])
