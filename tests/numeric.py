"""A rung's equations evaluated by CasADi itself, with no printer or runtime in between."""

import casadi as ca
import numpy as np

from vdmodels.derived import with_derived_values
from vdmodels.rungs import model
from vdmodels.vehicle import load


class Numeric:
    def __init__(self, vehicle, rung, **options):
        self.vehicle = with_derived_values(load(vehicle))
        self.model = model(load(vehicle), rung, **options)
        self.knowns = self.model.having("input", "parameter")
        self.states = [state.variable.name for state in self.model.states]
        self.outputs = [variable.name for variable in self.model.having("output")]
        x = ca.vertcat(*(state.variable.symbol for state in self.model.states))
        p = ca.vertcat(*(variable.symbol for variable in self.knowns))
        rates = ca.vertcat(*(state.derivative.value for state in self.model.states))
        outputs = ca.vertcat(*(variable.value for variable in self.model.having("output")))
        self._start = ca.Function("s", [p], [ca.vertcat(*(s.start for s in self.model.states))])
        settled = [s.variable.symbol if s.settled is None else s.settled for s in self.model.states]
        self._settle = ca.Function("b", [x, p], [ca.vertcat(*settled)])
        self._rates = ca.Function("f", [x, p], [rates])
        self._outputs = ca.Function("g", [x, p], [outputs])
        self._jacobian = ca.Function("j", [x, p], [ca.jacobian(rates, x)])

    def point(self, **values):
        """States and knowns: the start, with these values replaced."""
        p = [values.get(variable.name, variable.signal.start) for variable in self.knowns]
        start = self._start(p)
        for _ in range(12):
            start = self._settle(start, p)
        start = start.full().ravel()
        return np.array([values.get(n, x) for n, x in zip(self.states, start, strict=True)]), p

    def at(self, **values):
        outputs = self._outputs(*self.point(**values)).full().ravel()
        return dict(zip(self.outputs, outputs, strict=True))

    def jacobian(self, **values):
        return self._jacobian(*self.point(**values)).full()

    def ode(self, **values):
        x, p = self.point(**values)
        return lambda _, x: self._rates(x, p).full().ravel(), x
