"""The co-simulation integrator: Ralston's third-order Runge–Kutta, with a stable step."""

import casadi as ca

from vdmodels.model import Model
from vdmodels.program import Block, Memory, block
from vdmodels.symbolic import Expr

STABLE = 1.7  # step times eigenvalue; the method's own limit is 1.73 to 2.5
SHORTEST_STEP = 1e-6  # s; a model that needs less is refused, since it would seem to hang
JITTER = 1e-3  # a communication step this much too long is not split in two


def runge_kutta(model: Model, memory: Memory, remaining: Expr) -> list[Block]:
    """The blocks of one step, which takes its length off `remaining`.

    The first block evaluates the model's rates. It recurs between the stages.
    """
    x = [state.variable.symbol for state in model.states]
    slope = [state.derivative.symbol for state in model.states]
    start = [memory.new(f"start_{symbol}") for symbol in x]
    total = [memory.new(f"total_{symbol}") for symbol in x]
    h, fastest = memory.new("step"), memory.new("fastest")

    bounds = [STABLE / model["max_step"].symbol, *(mode.rate for mode in model.fast_modes)]
    rates = block(
        "rates",
        [
            *((state.derivative.symbol, state.derivative.value) for state in model.states),
            (fastest, ca.mmax(ca.vertcat(*bounds))),
        ],
    )

    # Equal steps fill the remaining time, so the last one lands on its end exactly.
    count = ca.fmax(ca.ceil(remaining * ca.fmin(fastest / STABLE, 1 / SHORTEST_STEP) - JITTER), 1)
    length = remaining / count
    first = [(h, length), (remaining, remaining - length)]
    second, third = [], []
    for xi, k, x0, sum_k in zip(x, slope, start, total, strict=True):
        first += [(x0, xi), (sum_k, 2 / 9 * k), (xi, xi + length / 2 * k)]
        second += [(sum_k, sum_k + 3 / 9 * k), (xi, x0 + 3 / 4 * h * k)]
        third += [(xi, _flushed(x0 + h * (sum_k + 4 / 9 * k)))]
    stages = [block("first", first), block("second", second), block("third", third)]
    return [each for stage in stages for each in (rates, stage)]


def _flushed(value: Expr) -> Expr:
    """What decays reaches zero, and not the subnormal numbers on which some CPUs crawl."""
    return ca.if_else(ca.fabs(value) < 1e-30, 0, value)
