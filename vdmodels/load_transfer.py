"""Loads and tire forces that balance at the same instant.

Loads follow from the tire forces, and the forces from the loads. The loop is solved inside the
rates, with no lag and a fixed amount of work: each tire is evaluated once, with its slope
against load, at a load estimated from the state. Newton steps on that expansion do the rest.
"""

from collections.abc import Callable, Sequence

import casadi as ca

from vdmodels.body import Axles, wheelbase
from vdmodels.equations import Equations
from vdmodels.symbolic import Expr, clamp
from vdmodels.tires.pacejka import TireForce
from vdmodels.wheel import Wheel

# Each wheel's load, given the sum of the wheels' forces along the body's x and y
Loads = Callable[[Expr, Expr], list[Expr]]


def axle_loads(eq: Equations, standing: Axles, tire_fx: Expr) -> Axles:
    """Moves load between the axles, until one lifts. Drag acts at the CG, so it moves none."""
    total = ca.fmax(standing.front + standing.rear, 0)
    front = clamp(standing.front - eq.car.cg_height / wheelbase(eq.car) * tire_fx, 0, total)
    return Axles(front, total - front)


def balance(
    wheels: Sequence[Wheel], loads: Loads, newton_steps: int
) -> tuple[list[Expr], list[TireForce]]:
    """Each wheel's load, and its force in wheel axes."""

    def resultant(forces: Sequence[Sequence[Expr]]) -> Expr:
        turned = (wheel.in_body_axes(f) for wheel, f in zip(wheels, forces, strict=True))
        return sum(ca.vertcat(*force) for force in turned)

    rough = zip(wheels, loads(0, 0), strict=True)
    total = resultant([[load * grip for grip in wheel.rough_grip()] for wheel, load in rough])
    tires = [_expand(w, load) for w, load in zip(wheels, loads(total[0], total[1]), strict=True)]

    def forces(total: Expr) -> list[TireForce]:
        return [tire(load) for tire, load in zip(tires, loads(total[0], total[1]), strict=True)]

    guess = ca.SX.sym("guess", 2)
    residual = guess - resultant(forces(guess))
    improved = guess - _solve(ca.jacobian(residual, guess), residual)
    for _ in range(newton_steps):
        total = ca.substitute(improved, guess, total)
    return loads(total[0], total[1]), forces(total)


def _expand(wheel: Wheel, estimate: Expr) -> Callable[[Expr], TireForce]:
    """The wheel's force against load, with its grip taken as linear around the estimate."""
    load = ca.SX.sym("load")
    grip = ca.vertcat(*wheel.grip(load))
    value, slope = ca.substitute([grip, ca.jtimes(grip, load, 1)], [load], [estimate])
    return lambda load: TireForce(*ca.vertsplit(load * (value + slope * (load - estimate))))


def _solve(jacobian: Expr, residual: Expr) -> Expr:
    """Cramer's rule. The floor matters only to a car so tall that it would tip over."""
    (a, b), (c, d) = (ca.horzsplit(row) for row in ca.vertsplit(jacobian))
    scaled = ca.vertcat(d * residual[0] - b * residual[1], a * residual[1] - c * residual[0])
    return scaled / ca.fmax(a * d - b * c, 0.2)
