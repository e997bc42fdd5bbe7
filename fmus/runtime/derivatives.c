/* Exact derivatives. The tape is run once for each point, which gives every operation's slopes.
   The chain rule then goes forward or backward over that trace. */
#include <math.h>
#include <stdlib.h>

#include "core.h"
#include "tables.h"
#include "tape.h"

typedef struct {
    double value, slopes[2], derivative;
    size_t parents[2];
} Node;

/* The first nodes are the cells as they were before the trace. */
struct VdTrace {
    size_t n_nodes;
    size_t *node_of_cell;
    Node nodes[];
};

static Node evaluated(int op, const double x[4]) {
    const double a = x[0], b = x[1];
#define RESULT(value, by_a, by_b) return (Node){value, {by_a, by_b}, 0, {0, 0}}
    switch (op) {
    case VD_OP_ITEM: RESULT(row((int)a, b, x[2])[(int)x[3]], 0, 0);
    case VD_OP_INTERVAL: RESULT(interval((int)a, b, x[2], x[3]), 0, 0);
    case VD_OP_ADD: RESULT(a + b, 1, 1);
    case VD_OP_SUB: RESULT(a - b, 1, -1);
    case VD_OP_MUL: RESULT(a * b, b, a);
    case VD_OP_DIV: RESULT(a / b, 1 / b, -a / b / b);
    case VD_OP_NEG: RESULT(-a, -1, 0);
    case VD_OP_SQ: RESULT(a * a, 2 * a, 0);
    case VD_OP_TWICE: RESULT(2 * a, 2, 0);
    case VD_OP_INV: RESULT(1 / a, -1 / (a * a), 0);
    case VD_OP_SQRT: RESULT(sqrt(a), 0.5 / sqrt(a), 0);
    case VD_OP_SIN: RESULT(sin(a), cos(a), 0);
    case VD_OP_COS: RESULT(cos(a), -sin(a), 0);
    case VD_OP_TAN: RESULT(tan(a), 1 + tan(a) * tan(a), 0);
    case VD_OP_ATAN: RESULT(atan(a), 1 / (1 + a * a), 0);
    case VD_OP_EXP: RESULT(exp(a), exp(a), 0);
    case VD_OP_FABS: RESULT(fabs(a), (a > 0) - (a < 0), 0);
    /* On a kink, the mean of the two sides. */
    case VD_OP_FMIN: RESULT(a < b ? a : b, a == b ? 0.5 : a < b, a == b ? 0.5 : a > b);
    case VD_OP_FMAX: RESULT(a > b ? a : b, a == b ? 0.5 : a > b, a == b ? 0.5 : a < b);
    case VD_OP_IF_ELSE_ZERO: RESULT(a != 0 ? b : 0, 0, a != 0);
    case VD_OP_CEIL: RESULT(ceil(a), 0, 0);
    case VD_OP_FLOOR: RESULT(floor(a), 0, 0);
    case VD_OP_SIGN: RESULT((a > 0) - (a < 0), 0, 0);
    case VD_OP_LT: RESULT(a < b, 0, 0);
    case VD_OP_LE: RESULT(a <= b, 0, 0);
    case VD_OP_EQ: RESULT(a == b, 0, 0);
    case VD_OP_NE: RESULT(a != b, 0, 0);
    case VD_OP_NOT: RESULT(a == 0, 0, 0);
    case VD_OP_AND: RESULT(a != 0 && b != 0, 0, 0);
    default: RESULT(a != 0 || b != 0, 0, 0);
    }
#undef RESULT
}

static void trace_block(VdTrace *trace, const VdInstruction *code) {
    const size_t first = trace->n_nodes;
    for (Node *const block = &trace->nodes[first]; code->op != VD_OP_END; code++) {
        const unsigned short *operands = code->operands;
        Node node = {0, {0, 0}, 0, {0, 0}};
        if (code->op == VD_OP_CONST) {
            node.value = vd_tape()->constants[operands[0]];
        } else if (code->op == VD_OP_INPUT) {
            node.parents[0] = trace->node_of_cell[operands[0]];
            node.value = trace->nodes[node.parents[0]].value;
            node.slopes[0] = 1;
        } else if (code->op == VD_OP_OUTPUT) {
            trace->node_of_cell[operands[1]] = first + operands[0];
        } else {
            double x[4];
            for (int i = 0; i < 4; i++) x[i] = block[operands[i]].value;
            node = evaluated(code->op, x);
            for (int i = 0; i < 2; i++) node.parents[i] = first + operands[i];
        }
        trace->nodes[trace->n_nodes++] = node;
    }
}

static size_t length_of(const VdInstruction *const *blocks) {
    size_t n = 0;
    for (; *blocks; blocks++)
        for (const VdInstruction *code = *blocks; code->op != VD_OP_END; code++) n++;
    return n;
}

/* Traces the model at the present point, unless that is done. */
static int update_trace(VdInstance *self, VdTraced wanted) {
    const VdTape *tape = vd_tape();
    const VdInstruction *const *procedures[] = {tape->configure, tape->start, tape->observe};
    const size_t n_cells = self->model->n_cells;
    if (self->traced == wanted) return 1;
    if (!self->trace) {
        size_t n = n_cells;
        for (int i = 0; i < 3; i++) n += length_of(procedures[i]);
        self->trace = calloc(1, sizeof(VdTrace) + n * sizeof(Node) + n_cells * sizeof(size_t));
        if (!self->trace) return vd_fail(self, "out of memory.");
        self->trace->node_of_cell = (size_t *)&self->trace->nodes[n];
    }

    VdTrace *trace = self->trace;
    for (size_t i = 0; i < n_cells; i++) {
        trace->nodes[i].value = self->cells[i];
        trace->node_of_cell[i] = i;
    }
    trace->n_nodes = n_cells;
    for (int i = 0; i < 3; i++)
        if (procedures[i] != tape->start || wanted == VD_TRACED_FROM_START)
            for (const VdInstruction *const *block = procedures[i]; *block; block++)
                trace_block(trace, *block);
    self->traced = wanted;
    return 1;
}

/* Zero wins over infinity, which a branch that is not taken may hold. */
static double product(double slope, double derivative) {
    return slope == 0 || derivative == 0 ? 0 : slope * derivative;
}

/* Checks both lists, and traces the equations that lead from the one to the other. */
static int prepare(VdInstance *self, VdList unknowns, VdList knowns) {
    /* During initialization the states follow from the parameters, unless they are knowns. */
    int from_start = self->run.mode == VD_INITIALIZING;
    for (size_t i = 0; i < unknowns.n; i++)
        if (!vd_find(self, unknowns.references[i], 0)) return 0;
    for (size_t i = 0; i < knowns.n; i++) {
        const VdVariable *known = vd_find(self, knowns.references[i], 0);
        if (!known) return 0;
        if (vd_is_state(self, knowns.references[i]))
            from_start = 0;
        else if (!vd_is_settable(known))
            return vd_fail(self, "%s is not an input, a parameter or a state.", known->name);
    }
    return vd_observe(self) && update_trace(self, from_start ? VD_TRACED_FROM_START : VD_TRACED);
}

VD_INTERNAL int vd_differentiate(VdInstance *self, VdList unknowns, VdList knowns, int is_adjoint,
                                 const double *seed, double *result) {
    const VdList seeded = is_adjoint ? unknowns : knowns, asked = is_adjoint ? knowns : unknowns;
    if (!vd_access(self, VD_DIFFERENTIATE, seeded.n, seeded.references, seed) ||
        !vd_access(self, VD_DIFFERENTIATE, asked.n, asked.references, result) ||
        !prepare(self, unknowns, knowns))
        return 0;

    const size_t n_cells = self->model->n_cells, n_nodes = self->trace->n_nodes;
    const size_t *final = self->trace->node_of_cell;
    Node *nodes = self->trace->nodes;
    for (size_t i = 0; i < n_nodes; i++) nodes[i].derivative = 0;
    for (size_t i = 0; i < seeded.n; i++) {
        const unsigned cell = seeded.references[i];
        nodes[is_adjoint ? final[cell] : cell].derivative += seed[i];
    }
    for (size_t i = n_cells; i < n_nodes; i++) {
        Node *node = &nodes[is_adjoint ? n_nodes - 1 - (i - n_cells) : i];
        for (int k = 0; k < 2; k++) {
            Node *parent = &nodes[node->parents[k]];
            if (is_adjoint)
                parent->derivative += product(node->slopes[k], node->derivative);
            else
                node->derivative += product(node->slopes[k], parent->derivative);
        }
    }
    for (size_t i = 0; i < asked.n; i++) {
        const unsigned cell = asked.references[i];
        result[i] = nodes[is_adjoint ? cell : final[cell]].derivative;
        if (!vd_is_finite(result[i]))
            return vd_fail(self, "the derivative for %s is not finite.",
                           self->model->variables[cell].name);
    }
    return 1;
}
