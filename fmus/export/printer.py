"""Prints a kernel as C or as Python. The two differ only in a table and a template."""

from array import array
from base64 import b64encode
from collections import Counter
from typing import Literal, NamedTuple

from fmus.export.graph import Node, nodes
from fmus.export.templating import render
from vdmodels.kernel import Kernel

DEEPEST = 12  # nesting of one statement; compilers and readers both have their limits

FUNCTIONS = ("sqrt", "sin", "cos", "tan", "atan", "exp", "fabs", "ceil", "floor")
COMPARISONS = {"lt": "<", "le": "<=", "eq": "==", "ne": "!="}
COMMON = {
    "add": "({0} + {1})",
    "sub": "({0} - {1})",
    "mul": "({0} * {1})",
    "div": "({0} / {1})",
    "neg": "(-{0})",
    "sq": "({0} * {0})",
    "twice": "(2.0 * {0})",
    "inv": "(1.0 / {0})",
    "row": "row({0}, {1}, {2})",
    "item": "{0}[{1}]",
    "interval": "interval({0}, {1}, {2}, {3})",
    **{name: name + "({0})" for name in FUNCTIONS},
}
C = {
    **COMMON,
    **{op: f"(double)({{0}} {sign} {{1}})" for op, sign in COMPARISONS.items()},
    "not": "(double)({0} == 0.0)",
    "and": "(double)({0} != 0.0 && {1} != 0.0)",
    "or": "(double)({0} != 0.0 || {1} != 0.0)",
    "if_else_zero": "({0} != 0.0 ? {1} : 0.0)",
    "fmin": "({0} < {1} ? {0} : {1})",
    "fmax": "({0} > {1} ? {0} : {1})",
    "sign": "(double)(({0} > 0.0) - ({0} < 0.0))",
}
PYTHON = {
    **COMMON,
    **{op: f"(1.0 if {{0}} {sign} {{1}} else 0.0)" for op, sign in COMPARISONS.items()},
    "not": "(0.0 if {0} else 1.0)",
    "and": "(1.0 if {0} and {1} else 0.0)",
    "or": "(1.0 if {0} or {1} else 0.0)",
    "if_else_zero": "({1} if {0} else 0.0)",
    "fmin": "({0} if {0} < {1} else {1})",
    "fmax": "({0} if {0} > {1} else {1})",
    "sign": "(1.0 if {0} > 0.0 else -1.0 if {0} < 0.0 else 0.0)",
}


class Statement(NamedTuple):
    target: str
    value: str
    kind: Literal["cell", "number", "row"]


class Function(NamedTuple):
    name: str
    statements: list[Statement]
    operations: int


def as_c(kernel: Kernel) -> str:
    return render("kernel.c", kernel=kernel, functions=_functions(kernel, C))


def as_python(kernel: Kernel) -> str:
    tables = [b64encode(array("d", table)).decode() for table in kernel.model.tables]
    return render("kernel.py", kernel=kernel, tables=tables, functions=_functions(kernel, PYTHON))


def _functions(kernel: Kernel, forms: dict[str, str]) -> list[Function]:
    return [_function(name, nodes(block, kernel), forms) for name, block in kernel.blocks.items()]


def _function(name: str, nodes: list[Node], forms: dict[str, str]) -> Function:
    """Gives a name to each value that is used twice, and nests the others."""
    written = {node.cell for node in nodes if node.op == "output"}
    uses: Counter[Node] = Counter()
    for node in nodes:
        for position, argument in enumerate(node.arguments):
            uses[argument] += forms.get(node.op, "{0}").count(f"{{{position}}}")

    statements: list[Statement] = []
    texts: dict[Node, str] = {}
    depths: Counter[Node] = Counter()
    # A cell that this block overwrites is read before anything else happens.
    for node in sorted(nodes, key=lambda node: node.op != "input" or node.cell not in written):
        arguments = [texts[argument] for argument in node.arguments]
        if node.op == "output":
            statements.append(Statement(f"v[{node.cell}]", arguments[0], "cell"))
        elif node.op == "const":
            texts[node] = f"({node.value!r})" if node.value < 0 else repr(node.value)
        else:
            text = f"v[{node.cell}]" if node.op == "input" else forms[node.op].format(*arguments)
            depth = 1 + max((depths[argument] for argument in node.arguments), default=0)
            if uses[node] > 1 or depth > DEEPEST or node.cell in written:
                texts[node] = f"t{len(statements)}"
                statements.append(
                    Statement(texts[node], text, "row" if node.op == "row" else "number")
                )
            else:
                texts[node], depths[node] = text, depth
    return Function(name, statements, sum(node.op in forms for node in nodes))
