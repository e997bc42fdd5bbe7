"""Prints a kernel as C or as Python. The two differ only in a table and a template."""

from array import array
from base64 import b64encode
from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

import casadi as ca
import jinja2

from vdmodels.kernel import Kernel
from vdmodels.program import Block
from vdmodels.symbolic import Expr

DEEPEST = 12  # nesting of one statement; compilers and readers both have their limits

# Readings of a table, as operations beside CasADi's
ROW, INTERVAL, ITEM = -1, -2, -3

COMMON = {
    ROW: "row({0}, {1}, {2})",
    INTERVAL: "interval({0}, {1}, {2}, {3})",
    ITEM: "{0}[{1}]",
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
    kind: Literal["cell", "number", "row"]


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
    tables = [b64encode(array("d", table)).decode() for table in kernel.model.tables]
    return render("kernel.py", kernel=kernel, tables=tables, functions=_functions(kernel, PYTHON))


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
    return [_function(block, kernel, forms) for block in blocks.values()]


def _function(block: Block, kernel: Kernel, forms: dict[int, str]) -> Function:
    """Gives a name to each value that is used twice, and nests the others."""
    nodes = _nodes(block, kernel)
    written = {node.cell for node in nodes if node.op == ca.OP_OUTPUT}
    uses: Counter[_Node] = Counter()
    for node in nodes:
        for position, argument in enumerate(node.arguments):
            uses[argument] += forms.get(node.op, "{0}").count(f"{{{position}}}")

    statements: list[Statement] = []
    # A cell that this block overwrites is read before anything else happens.
    for node in sorted(nodes, key=lambda node: node.op != ca.OP_INPUT or node.cell not in written):
        if node.op == ca.OP_OUTPUT:
            statements.append(Statement(f"v[{node.cell}]", node.arguments[0].text, "cell"))
        elif node.op != ca.OP_CONST:
            if node.op == ca.OP_INPUT:
                node.text = f"v[{node.cell}]"
            else:
                node.text = forms[node.op].format(*(argument.text for argument in node.arguments))
                node.depth = 1 + max(argument.depth for argument in node.arguments)
            if uses[node] > 1 or node.depth > DEEPEST or node.cell in written:
                kind: Literal["number", "row"] = "row" if node.op == ROW else "number"
                statements.append(Statement(f"t{len(statements)}", node.text, kind))
                node.text, node.depth = statements[-1].target, 0
    return Function(block.name, statements, sum(node.op in forms for node in nodes))


def _nodes(block: Block, kernel: Kernel) -> list[_Node]:
    """The block's operations in an order in which they can run."""
    memory, lookups = kernel.memory, kernel.model.lookups
    readings = [symbol for lookup in lookups for symbol in lookup.symbols]
    arguments = [argument for lookup in lookups for argument in lookup.arguments]
    sources, results = _traced([*memory.symbols, *readings], [*block.values, *arguments])

    # What was traced as one more source is really the result of a lookup.
    reading, argument = iter(sources[len(memory.symbols) :]), iter(results[len(block.values) :])
    for lookup in lookups:
        given = [_literal(lookup.table), *(next(argument) for _ in lookup.arguments)]
        row = _Node(ROW, [*given, _literal(len(lookup.symbols))])
        for i, node in enumerate(next(reading) for _ in lookup.symbols):
            is_row = lookup.kind == "row"
            node.op, node.arguments = (ITEM, [row, _literal(i)]) if is_row else (INTERVAL, given)

    stores = zip(block.cells, results, strict=False)
    return _in_order([_Node(ca.OP_OUTPUT, [value], memory.index(cell)) for cell, value in stores])


def _traced(symbols: list[Expr], values: list[Expr]) -> tuple[list[_Node], list[_Node]]:
    """A node for each symbol and for each value, linked as CasADi would evaluate them."""
    traced = ca.Function("traced", [ca.vertcat(*symbols)], [ca.cse(ca.vertcat(*values))])
    sources = [_Node(ca.OP_INPUT, [], cell) for cell in range(len(symbols))]
    registers: dict[int, _Node] = {}
    results: dict[int, _Node] = {}
    for k in range(traced.n_instructions()):
        op, read = traced.instruction_id(k), traced.instruction_input(k)
        target = traced.instruction_output(k)
        if op == ca.OP_OUTPUT:
            results[target[1]] = registers[read[0]]
        elif op == ca.OP_INPUT:
            registers[target[0]] = sources[read[1]]
        elif op == ca.OP_CONST:
            registers[target[0]] = _literal(traced.instruction_constant(k))
        else:
            registers[target[0]] = _Node(op, [registers[register] for register in read])
    return sources, [results[i] for i in range(len(values))]


def _literal(value: float) -> _Node:
    return _Node(ca.OP_CONST, [], text=f"({value!r})" if value < 0 else repr(value))


def _in_order(roots: list[_Node]) -> list[_Node]:
    """What the roots need, each node after its arguments. Graphs are too deep for recursion."""
    done: dict[_Node, None] = {}
    stack = roots[::-1]
    while stack:
        if waiting := [node for node in stack[-1].arguments if node not in done]:
            stack += waiting[::-1]
        else:
            done[stack.pop()] = None
    return list(done)
