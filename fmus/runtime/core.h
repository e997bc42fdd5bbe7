/* One instance of a model, for any FMI version and any vehicle.

   A function that returns int gives 1 for success. On failure it has logged the reason, and the
   instance stays failed until it is reset or given a saved state. */
#ifndef VD_CORE_H
#define VD_CORE_H

#include "model.h"

typedef enum {
    VD_INSTANTIATED = 1,
    VD_INITIALIZING = 2,
    VD_STEPPING = 4,   /* co-simulation */
    VD_EVENT = 8,      /* model exchange */
    VD_CONTINUOUS = 16,
    VD_TERMINATED = 32,
    VD_FAILED = 64
} VdMode;

typedef enum {
    VD_SET_UP,
    VD_ENTER_INITIALIZATION,
    VD_EXIT_INITIALIZATION,
    VD_TERMINATE,
    VD_GET,
    VD_SET,
    VD_DO_STEP,
    VD_ASK_STATUS
} VdCall;

/* Everything that a saved state holds, apart from the cells. */
typedef struct {
    double time, stop_time;
    int mode;
    int stale;        /* which of the kernel's procedures are due */
    int has_advanced; /* time has left its start */
} VdRun;

typedef struct VdInstance VdInstance;
typedef void VdLog(const VdInstance *self, const char *message);

struct VdInstance {
    const VdModel *model;
    double *cells;
    VdRun run;
    VdLog *log;
    const char *caller; /* the FMI function in progress, for messages */
};

/* `self` is the start of a face's own structure of `size` bytes. Free the result with free(). */
VD_INTERNAL VdInstance *vd_new(size_t size, VdLog *log, const char *name, const char **name_copy);
VD_INTERNAL void vd_reset(VdInstance *self);
VD_INTERNAL int vd_fail(VdInstance *self, const char *format, ...);

/* Checks that the call is legal in the present mode, and enters the mode that it leads to. */
VD_INTERNAL int vd_call(VdInstance *self, VdCall call);

VD_INTERNAL int vd_set_up(VdInstance *self, double start_time, int has_stop, double stop_time);
VD_INTERNAL int vd_exit_initialization(VdInstance *self);
VD_INTERNAL int vd_get(VdInstance *self, unsigned reference, int is_boolean, double *value);
VD_INTERNAL int vd_set(VdInstance *self, unsigned reference, int is_boolean, double value);
VD_INTERNAL int vd_do_step(VdInstance *self, double time, double step);

/* Checks the call and the two arrays of a getter or a setter. */
VD_INTERNAL int vd_access(VdInstance *self, VdCall call, size_t n, const void *a, const void *b);

#endif
