"""Prints a kernel as C or as Python. The two differ only in a table and a template."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import casadi as ca
import jinja2

from vdmodels.kernel import Kernel
from vdmodels.program import Block, Memory

DEEPEST = 12  # nesting of one statement; compilers and readers both have their limits

COMMON = {
    ca.OP_ADD: "({0} + {1})",
    ca.OP_SUB: "({0} - {1})",
    ca.OP_MUL: "({0} * {1})",
    ca.OP_DIV: "({0} / {1})",
    ca.OP_NEG: "(-{0})",
    ca.OP_SQ: "({0} * {0})",
    ca.OP_TWICE: "(2.0 * {0})",
    ca.OP_INV: "(1.0 / {0})",
    **{
        getattr(ca, f"OP_{name.upper()}"): name + "({0})"
        for name in ("sqrt", "sin", "cos", "tan", "atan", "exp", "fabs", "ceil", "floor")
    },
}
COMPARISONS = {ca.OP_LT: "<", ca.OP_LE: "<=", ca.OP_EQ: "==", ca.OP_NE: "!="}
C = {
    **COMMON,
    **{op: f"(double)({{0}} {sign} {{1}})" for op, sign in COMPARISONS.items()},
    ca.OP_NOT: "(double)({0} == 0.0)",
    ca.OP_AND: "(double)({0} != 0.0 && {1} != 0.0)",
    ca.OP_OR: "(double)({0} != 0.0 || {1} != 0.0)",
    ca.OP_IF_ELSE_ZERO: "({0} != 0.0 ? {1} : 0.0)",
    ca.OP_FMIN: "({0} < {1} ? {0} : {1})",
    ca.OP_FMAX: "({0} > {1} ? {0} : {1})",
    ca.OP_SIGN: "(double)(({0} > 0.0) - ({0} < 0.0))",
}
PYTHON = {
    **COMMON,
    **{op: f"(1.0 if {{0}} {sign} {{1}} else 0.0)" for op, sign in COMPARISONS.items()},
    ca.OP_NOT: "(0.0 if {0} else 1.0)",
    ca.OP_AND: "(1.0 if {0} and {1} else 0.0)",
    ca.OP_OR: "(1.0 if {0} or {1} else 0.0)",
    ca.OP_IF_ELSE_ZERO: "({1} if {0} else 0.0)",
    ca.OP_FMIN: "({0} if {0} < {1} else {1})",
    ca.OP_FMAX: "({0} if {0} > {1} else {1})",
    ca.OP_SIGN: "(1.0 if {0} > 0.0 else -1.0 if {0} < 0.0 else 0.0)",
}


class Statement(NamedTuple):
    target: str
    value: str
    is_local: bool


@dataclass(frozen=True)
class Function:
    name: str
    statements: list[Statement]
    operations: int


@dataclass(eq=False)
class _Node:
    op: int
    arguments: list["_Node"]
    cell: int = -1  # read or written
    text: str = ""
    depth: int = 0


def as_c(kernel: Kernel) -> str:
    return render("kernel.c", kernel=kernel, functions=_functions(kernel, C))


def as_python(kernel: Kernel) -> str:
    return render("kernel.py", kernel=kernel, functions=_functions(kernel, PYTHON))


def render(template: str, **values: Any) -> str:
    return _templates().get_template(f"{template}.jinja").render(values)


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def _functions(kernel: Kernel, forms: dict[int, str]) -> list[Function]:
    blocks = {block.name: block for blocks in kernel.procedures.values() for block in blocks}
    return [_function(block, kernel.memory, forms) for block in blocks.values()]


def _function(block: Block, memory: Memory, forms: dict[int, str]) -> Function:
    """Gives a name to each value that is used twice, and nests the others."""
    nodes = _nodes(block, memory)
    written = {node.cell for node in nodes if node.op == ca.OP_OUTPUT}
    uses: Counter[_Node] = Counter()
    for node in nodes:
        for position, argument in enumerate(node.arguments):
            uses[argument] += forms.get(node.op, "{0}").count(f"{{{position}}}")

    statements: list[Statement] = []
    # A cell that this block overwrites is read before anything else happens.
    for node in sorted(nodes, key=lambda node: node.op != ca.OP_INPUT or node.cell not in written):
        if node.op == ca.OP_OUTPUT:
            statements.append(Statement(f"v[{node.cell}]", node.arguments[0].text, False))
        elif node.op != ca.OP_CONST:
            if node.op == ca.OP_INPUT:
                node.text = f"v[{node.cell}]"
            else:
                node.text = forms[node.op].format(*(argument.text for argument in node.arguments))
                node.depth = 1 + max(argument.depth for argument in node.arguments)
            if uses[node] > 1 or node.depth > DEEPEST or node.cell in written:
                statements.append(Statement(f"t{len(statements)}", node.text, True))
                node.text, node.depth = statements[-1].target, 0
    return Function(block.name, statements, sum(node.op in forms for node in nodes))


def _nodes(block: Block, memory: Memory) -> list[_Node]:
    """The block's operations in an order in which they can run."""
    traced = ca.Function(block.name, [ca.vertcat(*memory.symbols)], [ca.vertcat(*block.values)])
    registers: dict[int, _Node] = {}
    nodes = []
    for k in range(traced.n_instructions()):
        op, sources = traced.instruction_id(k), traced.instruction_input(k)
        targets = traced.instruction_output(k)
        if op == ca.OP_INPUT:
            node = _Node(op, [], cell=sources[1])
        elif op == ca.OP_CONST:
            value = traced.instruction_constant(k)
            node = _Node(op, [], text=f"({value!r})" if value < 0 else repr(value))
        else:
            node = _Node(op, [registers[source] for source in sources])
        if op == ca.OP_OUTPUT:
            node.cell = memory.index(block.cells[targets[1]])
        else:
            registers[targets[0]] = node
        nodes.append(node)
    return nodes
