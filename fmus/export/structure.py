"""What depends on what, read from the expression graph."""

from collections.abc import Sequence
from typing import NamedTuple

import casadi as ca

from vdmodels.model import Model, Variable
from vdmodels.symbolic import Expr


class Unknown(NamedTuple):
    reference: int
    dependencies: list[int]


class Structure(NamedTuple):
    outputs: list[Unknown]
    derivatives: list[Unknown]
    initial_unknowns: list[Unknown]


def structure(model: Model, states_are_known: bool) -> Structure:
    """Where the host sets the states, as in model exchange, they count as dependencies."""
    references = {variable: i for i, variable in enumerate(model.variables)}
    states = [state.variable for state in model.states]
    inputs = model.having("input")

    def unknowns(
        variables: list[Variable], values: Sequence[Expr], knowns: list[Variable]
    ) -> list[Unknown]:
        symbols = ca.vertcat(*(known.symbol for known in knowns))
        found = [Unknown(references[variable], []) for variable in variables]
        for row, column in zip(*_pattern(ca.vertcat(*values), symbols), strict=True):
            found[row].dependencies.append(references[knowns[column]])
        return [unknown._replace(dependencies=sorted(unknown.dependencies)) for unknown in found]

    def while_running(variables: list[Variable]) -> list[Unknown]:
        knowns = inputs + states if states_are_known else inputs
        return unknowns(variables, [variable.value for variable in variables], knowns)

    roles = ("state", "derivative") if states_are_known else ()
    calculated = model.having("output", "calculated", *roles)
    at_start = ca.substitute(
        [variable.symbol if variable.value is None else variable.value for variable in calculated],
        [variable.symbol for variable in states],
        [state.start for state in model.states],
    )
    return Structure(
        outputs=while_running(model.having("output")),
        derivatives=while_running(model.having("derivative")) if states_are_known else [],
        initial_unknowns=unknowns(calculated, at_start, inputs + model.having("parameter")),
    )


def _pattern(values: Expr, symbols: Expr) -> tuple[list[int], list[int]]:
    """Unlike a Jacobian's own sparsity, this includes what acts through a comparison."""
    return ca.jacobian_sparsity(values, symbols).get_triplet()
