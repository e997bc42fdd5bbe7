"""A model and its integrator as procedures over one array, ready to be printed.

Cell i holds the model's variable i. A runtime sets cells and calls:

    configure   after a parameter changed
    start       to put the states at their initial values
    observe     to bring outputs and derivatives up to date
    prepare     after an input changed, before the next `step`
    step        until the cell `remaining` is zero
    watch       after a step that the host took, to see whether the run can go on

`configure`, `observe`, `step` and `watch` set the cell `fault` to zero, or to the number of a
message, counted from 1.
"""

from dataclasses import dataclass

import casadi as ca

from vdmodels.integrator import SHORTEST_STEP, STABLE, runge_kutta
from vdmodels.model import Model, Requirement, Variable
from vdmodels.program import Block, Memory, block
from vdmodels.symbolic import Expr

SETTLING_STEPS = 12
HUGE = 1e100  # far beyond any vehicle, and far enough from overflow


@dataclass(frozen=True)
class Kernel:
    model: Model
    memory: Memory
    procedures: dict[str, list[Block]]
    cells: dict[str, int]  # where the runtime meets the procedures
    messages: list[str]

    @property
    def blocks(self) -> dict[str, Block]:
        return {each.name: each for blocks in self.procedures.values() for each in blocks}


def kernel(model: Model) -> Kernel:
    memory = Memory(variable.symbol for variable in model.variables)
    remaining, fault = memory.new("remaining"), memory.new("fault")
    parameters = [variable.symbol for variable in model.having("parameter")]
    parameters += [symbol for symbol, _ in model.constants]
    inputs = [variable.symbol for variable in model.having("input")]
    states = ca.vertcat(*(state.variable.symbol for state in model.states))
    messages: list[str] = []

    def verdict(requirements: list[Requirement]) -> tuple[Expr, Expr]:
        """Assigns the number of the first requirement that fails."""
        number = ca.SX(0)
        for holds, message in reversed(requirements):
            if message not in messages:
                messages.append(message)
            number = ca.if_else(holds, number, messages.index(message) + 1)
        return fault, number

    def evaluated(variables: list[Variable]) -> list[tuple[Expr, Expr]]:
        return [(v.symbol, v.value) for v in variables if not ca.is_equal(v.symbol, v.value)]

    running = [r for r in model.requirements if ca.depends_on(r.holds, states)]
    fixed = [r for r in model.requirements if not ca.depends_on(r.holds, states)]
    diverged = Requirement(ca.norm_1(states) < HUGE, "The motion has grown without bound")
    integrable = [
        Requirement(mode.rate < STABLE / SHORTEST_STEP, f"Too stiff to integrate: {mode.cause}")
        for mode in model.fast_modes
    ]

    step = runge_kutta(model, memory, remaining)
    observe = block(
        "observe", [*evaluated(model.having("output", "derivative")), verdict(integrable)]
    )
    # Terms of parameters alone are computed once, and those of inputs once for each change.
    constants, (rates, observe) = memory.hoist("constants", [step[0], observe], parameters)
    held, (rates,) = memory.hoist("held", [rates], [*parameters, *constants.cells, *inputs])

    settled = [(s.variable.symbol, s.settled) for s in model.states if s.settled is not None]
    watch = block("watch", [verdict([*running, diverged])])
    procedures = {
        "configure": [
            constants,
            block("calculate", [*evaluated(model.having("calculated")), verdict(fixed)]),
        ],
        "start": [
            block("start", [(state.variable.symbol, state.start) for state in model.states]),
            *[block("settle", settled)] * (SETTLING_STEPS if settled else 0),
        ],
        "observe": [observe],
        "prepare": [held],
        "step": [
            *(rates if each.name == rates.name else each for each in step),
            watch,
        ],
        "watch": [watch],
    }
    cells = {"remaining": memory.index(remaining), "fault": memory.index(fault)}
    return Kernel(model, memory, procedures, cells, messages)
