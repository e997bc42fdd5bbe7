/* Runs the tape. What happens only once a run is interpreted, which spares compiling it. */
#include "elementary.h"
#include "tables.h"
#include "tape.h"

VD_INTERNAL VdResult vd_evaluate(int op, const double x[4]) {
    const double a = x[0], b = x[1];
#define RESULT(...) return (VdResult){__VA_ARGS__}
    switch (op) {
    case VD_OP_ITEM: RESULT(row((int)a, b, x[2])[(int)x[3]], {0, 0});
    case VD_OP_INTERVAL: RESULT(interval((int)a, b, x[2], x[3]), {0, 0});
    case VD_OP_ADD: RESULT(a + b, {1, 1});
    case VD_OP_SUB: RESULT(a - b, {1, -1});
    case VD_OP_MUL: RESULT(a * b, {b, a});
    case VD_OP_DIV: RESULT(a / b, {1 / b, -a / b / b});
    case VD_OP_NEG: RESULT(-a, {-1, 0});
    case VD_OP_SQRT: RESULT(sqrt(a), {0.5 / sqrt(a), 0});
    case VD_OP_SIN: RESULT(vd_sin(a), {vd_cos(a), 0});
    case VD_OP_COS: RESULT(vd_cos(a), {-vd_sin(a), 0});
    case VD_OP_TAN: RESULT(vd_tan(a), {1 + vd_tan(a) * vd_tan(a), 0});
    case VD_OP_ATAN: RESULT(vd_atan(a), {1 / (1 + a * a), 0});
    case VD_OP_EXP: RESULT(vd_exp(a), {vd_exp(a), 0});
    case VD_OP_FABS: RESULT(fabs(a), {(a > 0) - (a < 0), 0});
    /* On a kink, the mean of the two sides. */
    case VD_OP_FMIN: RESULT(a < b ? a : b, {a == b ? 0.5 : a < b, a == b ? 0.5 : a > b});
    case VD_OP_FMAX: RESULT(a > b ? a : b, {a == b ? 0.5 : a > b, a == b ? 0.5 : a < b});
    case VD_OP_SELECT: RESULT(x[2] != 0 ? a : b, {x[2] != 0, x[2] == 0});
    case VD_OP_CEIL: RESULT(vd_ceil(a), {0, 0});
    case VD_OP_FLOOR: RESULT(vd_floor(a), {0, 0});
    case VD_OP_SIGN: RESULT((a > 0) - (a < 0), {0, 0});
    case VD_OP_LT: RESULT(a < b, {0, 0});
    case VD_OP_LE: RESULT(a <= b, {0, 0});
    case VD_OP_EQ: RESULT(a == b, {0, 0});
    case VD_OP_NE: RESULT(a != b, {0, 0});
    case VD_OP_NOT: RESULT(a == 0, {0, 0});
    case VD_OP_AND: RESULT(a != 0 && b != 0, {0, 0});
    case VD_OP_OR: RESULT(a != 0 || b != 0, {0, 0});
    default: RESULT(NAN, {NAN, NAN});
    }
#undef RESULT
}

VD_INTERNAL void vd_interpret(const VdInstruction *const *blocks, double *cells, double *values) {
    const double *constants = vd_tape()->constants;
    for (; *blocks; blocks++) {
        double *value = values;
        for (const VdInstruction *code = *blocks; code->op != VD_OP_END; code++, value++) {
            const unsigned short *at = code->operands;
            if (code->op == VD_OP_CONST) {
                *value = constants[at[0]];
            } else if (code->op == VD_OP_INPUT) {
                *value = cells[at[0]];
            } else if (code->op == VD_OP_OUTPUT) {
                cells[at[1]] = values[at[0]];
            } else {
                const double x[] = {values[at[0]], values[at[1]], values[at[2]], values[at[3]]};
                *value = vd_evaluate(code->op, x).value;
            }
        }
    }
}
