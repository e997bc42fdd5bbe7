"""A road: height and friction over the world's x and y."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from vdmodels.symbolic import Expr
from vdmodels.tables import Table


class Spot(NamedTuple):
    """The road at one point."""

    z: Expr = 0
    slope_x: Expr = 0  # dz/dx
    slope_y: Expr = 0
    friction: Expr = 1  # a factor on the tires'

    def over(self, below: "Spot") -> "Spot":
        return Spot(
            self.z + below.z,
            self.slope_x + below.slope_x,
            self.slope_y + below.slope_y,
            self.friction * below.friction,
        )


class Layer(Protocol):
    @property
    def values(self) -> Sequence[float]:
        """Every number that `at` needs, sizes included, so that the kernel holds none."""

    def at(self, table: Table, x: Expr, y: Expr) -> Spot:
        """For numbers or symbols. `table` holds `values`."""


@dataclass(frozen=True)
class Road:
    """Layers whose heights add and whose frictions multiply."""

    name: str  # the file's stem
    source: str  # as the user named it, for messages
    layers: tuple[Layer, ...]
    relief: str = ""  # names what only a rung with suspension can feel, such as "ramps"
    files: tuple[Path, ...] = ()  # that it was read from

    def at(self, x: Expr, y: Expr, tables: Sequence[Table] | None = None) -> Spot:
        tables = tables or [Table(layer.values) for layer in self.layers]
        spot = Spot()
        for layer, table in zip(self.layers, tables, strict=True):
            spot = layer.at(table, x, y).over(spot)
        return spot
