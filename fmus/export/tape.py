"""Prints the kernel a second time, as data that runtime/derivatives.c differentiates.

Printed as code, forward and reverse derivatives would make each build four times as slow.
"""

from fmus.export.graph import Node, nodes
from fmus.export.templating import render
from vdmodels.errors import InputError
from vdmodels.kernel import Kernel

DIFFERENTIATED = ("configure", "start", "observe")
LARGEST_OPERAND = 2**16 - 1


def as_tape(kernel: Kernel) -> str:
    procedures = {name: kernel.procedures[name] for name in DIFFERENTIATED}
    blocks = {block.name: block for blocks in procedures.values() for block in blocks}
    constants: dict[float, int] = {0.0: 0}
    code = {name: _instructions(nodes(block, kernel), constants) for name, block in blocks.items()}
    for name, instructions in code.items():
        if any(max(operands) > LARGEST_OPERAND for _, operands in instructions):
            raise InputError(
                f"The {kernel.model.rung} rung is too large for a native FMU: its block '{name}' "
                f"needs more than {LARGEST_OPERAND:,} operations or cells. Simplify its equations."
            )
    return render("tape.c", procedures=procedures, code=code, constants=constants)


def _instructions(nodes: list[Node], constants: dict[float, int]) -> list[tuple[str, list[int]]]:
    """Operands count from the block's first instruction. All cells are written last."""
    listed = sorted((n for n in nodes if n.op != "row"), key=lambda node: node.op == "output")
    places = {node: i for i, node in enumerate(listed)}
    instructions = []
    for node in listed:
        arguments = node.arguments
        if node.op == "item":
            arguments = [*arguments[0].arguments, arguments[1]]
        operands = [places[argument] for argument in arguments]
        if node.op in ("input", "output"):
            operands.append(node.cell)
        elif node.op == "const":
            operands.append(constants.setdefault(float(node.value), len(constants)))
        instructions.append((node.op, operands))
    return instructions
