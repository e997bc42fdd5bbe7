"""The sheet on which a rung writes its equations."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import casadi as ca
import numpy as np

from vdmodels.errors import InputError, UnsuitedRung
from vdmodels.model import Drift, FastMode, Model, Requirement, Role, State, Variable, names_in
from vdmodels.roads import Road, Spot
from vdmodels.schema import Section, keys
from vdmodels.signals import INPUTS, OUTPUTS, PLACES, PORTS, SIGNALS, Signal
from vdmodels.symbolic import Expr
from vdmodels.tables import Lookup, TracedTable
from vdmodels.vehicle import Vehicle


class Equations:
    """Collects one rung's variables and equations for one vehicle.

    `car` mirrors the vehicle file with a symbol for each number, so `car.front.tire.radius`
    is the FMU parameter `front_tire_radius`. Other names are looked up in `signals`.
    """

    def __init__(
        self, vehicle: Vehicle, road: Road | None = None, ports: Collection[str] = ()
    ) -> None:
        self.vehicle, self.road, self.ports = vehicle, road, ports
        self.signals = {**_key_signals(vehicle), **SIGNALS}
        for name, start in road.start._asdict().items() if road else ():
            self.signals[name] = replace(self.signals[name], start=start)
        self.car: Any = _Symbols(self, vehicle, ())
        self._symbols: dict[str, Expr] = {}
        self._inputs = [*INPUTS, *(name for g in PORTS if g in ports for name in PORTS[g])]
        self._drifts: dict[str, Expr] = {}
        self._settled: dict[str, Expr] = {}
        self._starts: dict[str, Expr] = {}
        self._rates: dict[str, Expr] = {}
        self._outputs: dict[str, Expr] = {}
        self._calculated: dict[str, Expr] = {}
        self._requirements: list[Requirement] = []
        self._fast_modes: list[FastMode] = []
        self._lookups: list[Lookup] = []
        self._tables: list[TracedTable] = []
        self._road_tables = [self._table(layer.values) for layer in (road.layers if road else ())]

    def parameter(self, name: str) -> Expr:
        return self._symbol(name)

    def input(self, name: str) -> Expr:
        if name not in self._inputs:
            self._inputs.append(name)
        return self._symbol(name)

    def drift(self, input_name: str) -> Expr:
        """What to add to a held input. Give it a `rate`, like a state."""
        return self._drifts.setdefault(input_name, ca.SX.sym(f"drift_{input_name}"))

    def constants(self, values: Any) -> np.ndarray:
        """Symbols for an array of numbers that are neither parameters nor part of the kernel."""
        numbers = np.asarray(values, float)
        symbols = np.empty(numbers.size, object)
        for i, symbol in enumerate(self._table(numbers.ravel().tolist()).row(0, numbers.size)):
            symbols[i] = symbol
        return symbols.reshape(numbers.shape)

    def road_at(self, x: Expr, y: Expr) -> tuple[Spot, Expr]:
        """The built-in road at a point, and the 2×2 derivative of its slopes there."""
        assert self.road
        point, earlier = ca.SX.sym("point", 2), len(self._lookups)
        spot = ca.SX(ca.vertcat(*self.road.at(point[0], point[1], self._road_tables)))

        def there(values: list[Expr]) -> list[Expr]:
            return ca.substitute(values, [point], [ca.vertcat(x, y)])

        for lookup in self._lookups[earlier:]:
            lookup.arguments[:] = there(lookup.arguments)
        spot, curvature = there([spot, ca.jacobian(spot[1:3], point)])
        return Spot(*ca.vertsplit(spot)), curvature

    def state(self, name: str, start: Expr = 0) -> Expr:
        """A new state. Its start may depend on parameters and inputs."""
        self._starts[name] = ca.SX(start)
        return self._symbol(name)

    def rate(self, state: Expr, derivative: Expr) -> None:
        self._rates[state.name()] = ca.SX(derivative)

    def settle(self, states: Expr, better: Expr) -> None:
        """Before a run, the states are replaced by `better`, several times over."""
        self._settled |= {states[i].name(): better[i] for i in range(states.numel())}

    def output(self, **values: Expr) -> None:
        self._outputs |= {name: ca.SX(value) for name, value in values.items()}

    def output_at(self, places: str | tuple[str, ...], **values: Expr) -> None:
        """`output_at("fl", fx=...)` declares `fx_fl`."""
        for place in [places] if isinstance(places, str) else places:
            self.output(**{f"{name}_{place}": value for name, value in values.items()})

    def calculated(self, name: str, value: Expr) -> None:
        """A parameter that follows from the others."""
        self._calculated[name] = ca.SX(value)

    def require(self, holds: Expr, message: str) -> None:
        """The run ends with this message when the condition fails."""
        self._requirements.append(Requirement(ca.SX(holds), message))

    def fast_mode(self, rate: Expr, cause: str) -> None:
        """Keeps the internal step stable for a mode no faster than `rate`, in 1/s."""
        self._fast_modes.append(FastMode(ca.SX(rate), cause))

    def model(self, rung: str, description: str, given: Vehicle) -> Model:
        """`given` is the vehicle before anything was derived."""
        parameters = self._used_parameters()
        self._refuse_missing(parameters, rung)
        extra_outputs = sorted(set(self._outputs) - set(OUTPUTS), key=list(self.signals).index)
        variables = {
            variable.name: variable
            for variable in [
                *self._variables(list(INPUTS), "input"),
                *self._variables([*OUTPUTS, *extra_outputs], "output", self._outputs),
                *self._variables(self._inputs[len(INPUTS) :], "input"),
                *self._variables(parameters, "parameter"),
                *self._variables(list(self._calculated), "calculated", self._calculated),
                *self._variables([s for s in self._starts if s not in self._outputs], "state"),
            ]
        }
        states = [
            State(
                variables[name],
                _derivative(variables[name], self._rates[name]),
                start,
                self._settled.get(name),
            )
            for name, start in self._starts.items()
        ]
        self._refuse_impossible([variables[name] for name in parameters])
        return Model(
            rung=rung,
            description=description,
            vehicle=given,
            road=self.road,
            variables=(*variables.values(), *(state.derivative for state in states)),
            states=tuple(states),
            requirements=tuple(self._requirements),
            fast_modes=tuple(self._fast_modes),
            drifts=tuple(
                Drift(symbol, self._symbol(name), self._rates[symbol.name()])
                for name, symbol in self._drifts.items()
            ),
            tables=tuple(table.values for table in self._tables),
            lookups=tuple(self._lookups),
        )

    def _table(self, values: Sequence[float]) -> TracedTable:
        self._tables.append(TracedTable(values, len(self._tables), self._lookups))
        return self._tables[-1]

    def _symbol(self, name: str) -> Expr:
        return self._symbols.setdefault(name, ca.SX.sym(name))

    def _variables(
        self, names: list[str], role: Role, values: dict[str, Expr] | None = None
    ) -> list[Variable]:
        return [
            Variable(name, role, self.signals[name], self._symbol(name), values and values[name])
            for name in names
        ]

    def _used_parameters(self) -> list[str]:
        expressions = ca.vertcat(
            *self._starts.values(),
            *self._rates.values(),
            *self._outputs.values(),
            *self._calculated.values(),
        )
        used = names_in(expressions, self._lookups) | {"max_step", "step_tolerance"}
        used |= {"road_enabled"} if self.road else set()
        used -= {*self._inputs, *self._starts}
        return [name for name in self.signals if name in used]

    def _refuse_missing(self, parameters: list[str], rung: str) -> None:
        missing = [
            ".".join(key.path)
            for key in keys(self.vehicle)
            if key.value is None and "_".join(key.path) in parameters
        ]
        if missing:
            raise UnsuitedRung(
                f"{self.vehicle.source}: the {rung} rung needs "
                f"{', '.join(_as_typed(missing))}. Add what is missing, or take it from a preset "
                "with 'extends: sedan'."
            )

    def _refuse_impossible(self, parameters: list[Variable]) -> None:
        symbols = ca.vertcat(*(parameter.symbol for parameter in parameters))
        starts = ca.SX([parameter.signal.start for parameter in parameters])
        for holds, message in self._requirements:
            if ca.substitute(holds, symbols, starts).is_zero():
                raise InputError(f"{self.vehicle.source}: {message}. Correct one of them.")


class _Symbols:
    """A section of the vehicle file in which each number is a parameter's symbol."""

    def __init__(self, equations: Equations, section: Section, path: tuple[str, ...]) -> None:
        self._equations, self._section, self._path = equations, section, path

    def __getattr__(self, key: str) -> Any:
        value, path = getattr(self._section, key), (*self._path, key)
        if isinstance(value, Section):
            return _Symbols(self._equations, value, path)
        name = "_".join(path)
        return self._equations.parameter(name) if name in self._equations.signals else value

    def has(self, key: str) -> bool:
        return getattr(self._section, key) is not None


def _key_signals(vehicle: Vehicle) -> dict[str, Signal]:
    return {
        "_".join(key.path): Signal(
            unit=key.unit or "1",
            description=_located(key.description, key.path),
            start=float(key.value or 0),
            low=0 if key.low is None else key.low,
            high=1 if key.high is None else key.high,
            boolean=isinstance(key.value, bool),
        )
        for key in keys(vehicle)
        if (key.unit and not isinstance(key.value, tuple)) or isinstance(key.value, bool)
    }


def _located(description: str, path: tuple[str, ...]) -> str:
    """Tells apart the keys of sections that occur more than once."""
    repeated = path[0] in PLACES or path[0] == "actuators"
    return f"{description} ({' '.join(path[:-1])})" if repeated else description


def _as_typed(missing: list[str]) -> list[str]:
    """Missing keys as a user would supply them: a derived one is named by its source."""
    names = [name.replace("drive.front_share", "drive.layout") for name in missing]
    return [name for name in names if not name.endswith(("nominal_load", "stop_rate"))]


def _derivative(state: Variable, rate: Expr) -> Variable:
    name, unit = f"der({state.name})", state.signal.unit
    per_second = unit + "2" if unit.endswith("/s") else unit + "/s"
    signal = Signal(per_second, f"Rate of change of {state.name}")
    return Variable(name, "derivative", signal, ca.SX.sym(name), rate)
