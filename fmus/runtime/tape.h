/* The kernel as data. An operand is an earlier instruction of the same block, unless noted. */
#ifndef VD_TAPE_H
#define VD_TAPE_H

#include "model.h"

enum {
    VD_OP_END,
    VD_OP_CONST,  /* index of the constant */
    VD_OP_INPUT,  /* cell */
    VD_OP_OUTPUT, /* operand, cell */
    VD_OP_ITEM, VD_OP_INTERVAL,
    VD_OP_ADD, VD_OP_SUB, VD_OP_MUL, VD_OP_DIV, VD_OP_NEG,
    VD_OP_SQRT, VD_OP_SIN, VD_OP_COS, VD_OP_TAN, VD_OP_ATAN, VD_OP_EXP,
    VD_OP_FABS, VD_OP_FMIN, VD_OP_FMAX,
    VD_OP_SELECT, /* if true, if false, condition */
    VD_OP_CEIL, VD_OP_FLOOR, VD_OP_SIGN,
    VD_OP_LT, VD_OP_LE, VD_OP_EQ, VD_OP_NE, VD_OP_NOT, VD_OP_AND, VD_OP_OR
};

typedef struct {
    unsigned short op, operands[4];
} VdInstruction;

/* Each procedure is a list of blocks that ends with NULL. */
typedef struct {
    const double *constants;
    size_t longest; /* of the blocks */
    const VdInstruction *const *configure, *const *start, *const *prepare, *const *observe;
} VdTape;

VD_INTERNAL const VdTape *vd_tape(void);

typedef struct {
    double value, slopes[2]; /* against the first two operands */
} VdResult;

VD_INTERNAL VdResult vd_evaluate(int op, const double operands[4]);
/* `values` has room for the longest block. */
VD_INTERNAL void vd_interpret(const VdInstruction *const *blocks, double *cells, double *values);

#endif
