"""The Newton–Euler equations of a sprung body and its four unsprung masses.

Gravity accelerates every part alike, so these equations leave it out. Their unknown is then
the felt acceleration, which is the true one less gravity.
"""

from collections.abc import Mapping
from typing import NamedTuple

import casadi as ca

from vdmodels.chassis.body import Body
from vdmodels.chassis.corner import Corner
from vdmodels.masses import SprungBody
from vdmodels.symbolic import Expr, solve_symmetric


class Loads(NamedTuple):
    force: Expr  # from outside, on the whole car
    moment: Expr
    along_travel: dict[str, Expr]  # on each corner, by virtual work


class Accelerations(NamedTuple):
    felt: Expr
    angular: Expr
    travel: dict[str, Expr]


def accelerations(
    body: Body, sprung: SprungBody, corners: Mapping[str, Corner], loads: Loads
) -> Accelerations:
    felt, alpha, omega = ca.SX.sym("felt", 3), ca.SX.sym("alpha", 3), body.omega

    def carried(point: Expr) -> Expr:
        """The acceleration of a point of the body."""
        return felt + ca.cross(alpha, point) + ca.cross(omega, ca.cross(omega, point))

    # Each unsprung mass is carried by the body, except along its path.
    travel, masses = {}, [(sprung.mass, sprung.center, carried(sprung.center))]
    for place, corner in corners.items():
        path, rate, center = corner.carrier.path, corner.travel_rate, corner.carrier.center
        held = carried(center) + 2 * rate * ca.cross(omega, path) + corner.carrier.bend * rate**2
        pushed = loads.along_travel[place] / corner.mass - ca.dot(path, held)
        travel[place] = pushed / ca.sumsqr(path)
        masses.append((corner.mass, center, held + path * travel[place]))

    spin = sum(c.wheel.momentum * c.spin_axis for c in corners.values())
    turning = sprung.inertia * alpha + ca.cross(omega, sprung.inertia * omega + spin)
    residual = ca.vertcat(
        sum(m * a for m, _, a in masses) - loads.force,
        sum(ca.cross(r, m * a) for m, r, a in masses) + turning - loads.moment,
    )

    unknowns = ca.vertcat(felt, alpha)
    unbalanced = ca.substitute(residual, unknowns, ca.SX.zeros(6))
    solution = solve_symmetric(ca.jacobian(residual, unknowns), -unbalanced)
    travel = {place: ca.substitute(value, unknowns, solution) for place, value in travel.items()}
    return Accelerations(solution[:3], solution[3:], travel)
